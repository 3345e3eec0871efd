// Finds the stable order of each run of a tile, for keys of any width. The leading bits usually decide.
// If the tile holds many runs, the module defines MANY_RUNS.
#ifndef TILE_ORDER_GLSL
#define TILE_ORDER_GLSL
#ifdef MANY_RUNS
#include "many_runs.glsl"
#else
#include "one_run.glsl"
#endif

// Makes sort keys of the striped `stored` keys, and finds the bits that differ. The cells need a barrier before.
VksSpread measureKeys(Source source, VksTile tile, uvec2 stored[VKS_ITEMS], inout uvec2 keys[VKS_ITEMS]) {
    prepareSort(tile);
    VKS_FOR_ITEMS(i) keys[i] = stored[i];
    toSortKeys(keys);
    // The network takes as long for any number of bits.
    VksSpread spread = vksMeasureSpread(tile, keys, WIDE_KEYS, !hasManyRuns(source));
    if (hasManyRuns(source)) spread.low_bit = min(lowestKeyBit(), spread.high_bit);
    return spread;
}

// Follows measureKeys. Leaves in each used slot's cell a word whose position names the key that belongs there, and ends
// with a barrier. `kept` is what the caller keeps meanwhile: the values of a parked tile, or the indices of any other.
void findOrder(Source source, VksTile tile, uvec2 keys[VKS_ITEMS], VksSpread spread, inout uint kept[VKS_ITEMS]) {
    uint shift = wordsHoldAllBits(source, spread) ? spread.low_bit : spread.high_bit - prefixBits(source);
    uint words[VKS_ITEMS];
    VKS_FOR_ITEMS(i) words[i] = reducedBits(spread, keys[i], shift);
    [[dont_flatten]] if (source.needs_positions) VKS_FOR_ITEMS(i) words[i] = wordOf(source, tile, i, words[i]);
    sortFromLeadingBits(source, tile, spread, shift, words, kept);
}
#endif
