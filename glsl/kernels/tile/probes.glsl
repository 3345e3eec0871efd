// Keys that crowd the bins are often few distinct ones, which their leading bits tell apart. These probes find that out
// for a fraction of a counting pass. Each key leaves its word in a cell, and looks at the word that stayed there.
#ifndef TILE_PROBES_GLSL
#define TILE_PROBES_GLSL
#include "ties.glsl"

// Looks at the first `items` of each invocation, a constant. The verdict must start as 0. Ends with a barrier.
bool topDigitDecidesAmong(VksTile tile, uint words[VKS_ITEMS], uint items, uint low_bit, uint shift) {
    uint differing = 0;
    VKS_FOR_HELD(i, tile) if (i < items) vksAtomicStore(tile.at + (words[i] >> shift), words[i]);
    barrier();
    VKS_FOR_HELD(i, tile) if (i < items) differing |= words[i] ^ vksLoad(tile.at + (words[i] >> shift));
    if (differing >> low_bit != 0) vksAtomicStore(vksOtherScanAt(tile), 1);
    barrier();
    return vksLoad(vksOtherScanAt(tile)) == 0;
}

// Whether all words that agree from `shift` up also agree from `low_bit` up. Each such digit must have a cell.
// Where they do not, one item usually shows it. Needs a barrier before. Ends with one.
bool topDigitDecides(VksTile tile, uint words[VKS_ITEMS], uint low_bit, uint shift) {
    if (vksInvocation() == 0) vksStore(vksOtherScanAt(tile), 0);
    return topDigitDecidesAmong(tile, words, 1, low_bit, shift) &&
           topDigitDecidesAmong(tile, words, VKS_ITEMS, low_bit, shift);
}

uint hashedCell(Source source, VksTile tile, uint word) {
    return tile.at + vksHighProduct((word >> positionBits(source)) * 0x9E3779B1u, VKS_TILE);
}

// Whether nearly all keys whose words tie are equal. It is a guess from one key of each invocation.
// Needs a barrier before. Holds another after its last use of the cells.
bool tiesSeemEqual(Source source, VksTile tile, uint words[VKS_ITEMS]) {
    VKS_UNROLL(i, VKS_MIN(VKS_ITEMS, 4)) {
        if (vksInUse(tile, i)) vksAtomicStore(hashedCell(source, tile, words[i]), words[i]);
    }
    // Other invocations have parked the keys.
    if (isParked(source)) groupMemoryBarrier();
    barrier();
    uint other = vksInUse(tile, 0) ? vksLoad(hashedCell(source, tile, words[0])) : words[0];
    bool differs = false;
    if (areTied(source, words[0], other)) {
        uvec2 other_key = loadSourceKey(source, positionOf(source, other));
        differs = !keyEqual(sortKey(loadSourceKey(source, tile.own_slot)), sortKey(other_key));
    }
    return vksSum(vksScanAt(tile), uint(differs)) <= tile.size / (16 * VKS_ITEMS);
}
#endif
