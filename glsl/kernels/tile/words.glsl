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

// If the words hold all bits.
uvec2 sortKeyIn(Source source, VksSpread spread, uint word) {
    uint bits = word >> positionBits(source);
    return WIDE_KEYS ? vksExpandedKey(spread, bits) : uvec2(spread.base.x + bits * (1u << (spread.low_bit & 31)), 0);
}
#endif
