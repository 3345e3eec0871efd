// Finds the bits in which the keys of a tile differ, so that a sort can ignore the others.
#ifndef VKS_SPREAD_GLSL
#define VKS_SPREAD_GLSL
#include "tile.glsl"

// A key is reduced by taking `base` from each word, and joining the `low_word_bits` of the low word to the high word.
// So two packed fields lose the gap between them. Bits low_bit to high_bit - 1 of the reduced keys are all that differ.
// If all keys are equal, the two are equal.
struct VksSpread {
    uvec2 base;
    // No key - base is greater in either word.
    uvec2 extent;
    uint low_word_bits;
    uint low_bit;
    uint high_bit;
};

// Above this, the high words alone tell most keys apart, and the low words are not worth measuring.
const uint VKS_MOST_JOINED_EXTENT = 1u << 18;

// 32 bits of a reduced key from `shift`, which is below `low_word_bits` + 32. `offset` is the key minus the base.
uint vksReducedBits(VksSpread spread, uvec2 offset, uint shift, bool wide) {
    uint low = offset.x >> (shift & 31), gap = spread.low_word_bits - shift;
    bool takes_low = shift < spread.low_word_bits;
    uint high = offset.y * (takes_low ? 2u << (gap - 1 & 31) : 1) >> (takes_low ? 0 : -gap & 31);
    return wide ? low & (takes_low ? VKS_ALL_ONES : 0) | high : low;
}

// Undoes vksReducedBits from low_bit, for wide keys that differ in at most 32 bits. Lower bits are those of the base.
uvec2 vksExpandedKey(VksSpread spread, uint bits) {
    int low_bits = int(spread.low_word_bits - spread.low_bit);
    uint low_mask = low_bits <= 0 ? 0 : VKS_ALL_ONES >> (-low_bits & 31);
    uint high_factor = low_bits == 32 ? 0 : 1u << max(-low_bits, 0);
    uint high = (bits >> clamp(low_bits, 0, 31)) * high_factor;
    return spread.base + uvec2((bits & low_mask) << (spread.low_bit & 31), high);
}

// All ones if there is none.
uint vksLowestSetBit(uvec2 bits) { return uint(mix(findLSB(bits.y) | 32, findLSB(bits.x), bits.x != 0)); }

// The least of one word of the held keys, and the inverse of the greatest.
uvec2 vksOwnBounds(VksTile tile, uvec2 keys[VKS_ITEMS], uint word) {
    uint least = VKS_ALL_ONES, greatest = 0;
    VKS_FOR_HELD(i, tile) {
        least = min(least, keys[i][word]);
        greatest = max(greatest, keys[i][word]);
    }
    return uvec2(least, ~greatest);
}

// The keys are striped, and held items that are not in use repeat one of them.
// Without `finds_low_bit` that is 0, and no gap is closed.
// Uses both of the tile's places for scans, and holds a barrier.
VksSpread vksMeasureSpread(VksTile tile, uvec2 keys[VKS_ITEMS], bool wide, bool finds_low_bit) {
    // Rounded and quantised numbers end in zeroes, or in ones once they are inverted.
    uvec2 ones = uvec2(0), zeroes = uvec2(0);
    VKS_FOR_HELD(i, tile) {
        ones |= uvec2(keys[i].x, wide ? keys[i].y : 0);
        zeroes |= uvec2(~keys[i].x, wide ? ~keys[i].y : 0);
    }
    uvec2 top = wide ? vksOwnBounds(tile, keys, 1) : vksOwnBounds(tile, keys, 0);
    uvec2 low_bits = finds_low_bit ? uvec2(vksLowestSetBit(ones), vksLowestSetBit(zeroes)) : top;
    uvec4 least = vksMin(vksOtherScanAt(tile), uvec4(top, low_bits));
    uvec2 low = least.xy, high = uvec2(0, VKS_ALL_ONES);
    if (wide) {
        high = least.xy;
        low = uvec2(0);
        bool measures_low = ~high.y - high.x <= (finds_low_bit ? VKS_MOST_JOINED_EXTENT : 0);
        if (measures_low) low = vksMin(vksScanAt(tile), vksOwnBounds(tile, keys, 0).xyxy).xy;
    }
    uvec2 extent = uvec2(~low.y - low.x, ~high.y - high.x);
    uint low_word_bits = finds_low_bit ? vksBitWidth(extent.x) : 32;
    uint high_bit = extent.y != 0 ? low_word_bits + vksBitWidth(extent.y) : vksBitWidth(extent.x);
    uint low_bit = finds_low_bit ? max(least.z, least.w) : 0;
    if (low_word_bits == 0) low_bit = max(low_bit, 32) - 32;
    return VksSpread(uvec2(low.x, high.x), extent, low_word_bits, min(low_bit, high_bit), high_bit);
}
#endif
