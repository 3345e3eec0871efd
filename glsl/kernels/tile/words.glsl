// A tile of stable runs is sorted as words of
//
//   | bits of (sort key - least sort key) | position in the run |
#ifndef TILE_WORDS_GLSL
#define TILE_WORDS_GLSL
#include "io/key_order.glsl"
#include "lib/spread.glsl"
#include "source.glsl"

uint prefixBits(Source source) { return 32 - positionBits(source); }

uint wordOf(Source source, VksTile tile, uint item, uint key_bits) {
    uint slot = vksSlot(tile, item);
    return key_bits * (1u << positionBits(source)) + (slot - runStart(source, slot));
}

uint reducedBits(VksSpread spread, uvec2 key, uint shift) {
    return vksReducedBits(spread, key - spread.base, shift, WIDE_KEYS);
}

bool wordsHoldAllBits(Source source, VksSpread spread) {
    return spread.high_bit - spread.low_bit <= prefixBits(source);
}

// For keys of one word, if the words hold all their bits.
uint sortKeyIn(Source source, VksSpread spread, uint word) {
    return spread.base.x + (word >> positionBits(source)) * (1u << (spread.low_bit & 31));
}
#endif
