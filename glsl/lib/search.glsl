// A binary search in shared memory, for many keys at once: how many of some ascending thresholds does each reach?
//
// Shared memory: VKS_SEARCH_WORDS from `at`, as 32 parts with a spare entry after each. So the first five steps, which
// choose a part, meet in no bank. Fewer thresholds are spread over all parts. Nothing here holds a barrier.
#ifndef VKS_SEARCH_GLSL
#define VKS_SEARCH_GLSL
#include "math.glsl"
#include "shared.glsl"

#define VKS_SEARCH_WORDS(capacity, key_words) (((capacity) + 32) * (key_words))

// A step that always runs costs half as much as one under a condition, so only this many depend on the thresholds.
const uint VKS_OPTIONAL_STEPS = 3;

// All but `skipped_steps` are constants.
struct VksSearch {
    uint at;
    // A power of two, from 8 to 2^13.
    uint capacity;
    bool wide;
    uint skipped_steps;
};

// Entries 1 to `entries` - 1 will hold the thresholds.
VksSearch vksSearchAmong(uint at, uint capacity, bool wide, uint entries) {
    return VksSearch(at, capacity, wide, min(VKS_LOG2(capacity) - vksBitWidth(entries - 1), VKS_OPTIONAL_STEPS));
}

// The search looks at the entries below this. Those past the thresholds must hold all ones.
uint vksSearchedEntries(VksSearch search) { return search.capacity >> search.skipped_steps; }

uint vksPartEntries(VksSearch search) { return max(search.capacity / 32, 2); }
uint vksPadded(VksSearch search, uint entry) { return entry + entry / vksPartEntries(search); }

void vksStoreThreshold(VksSearch search, uint entry, uvec2 threshold) {
    uint word = search.at + vksPadded(search, entry << search.skipped_steps) * (search.wide ? 2 : 1);
    vksStore(word, threshold.x);
    if (search.wide) vksStore(word + 1, threshold.y);
}

// Keys that search together, to hide each other's latency. Wide ones would take too many registers all at once.
uint vksSearchBatch(bool wide) { return wide && VKS_ITEMS > 4 ? 4 : VKS_ITEMS > 11 ? 8 : VKS_ITEMS; }
uint vksSearchBatches(bool wide) { return (VKS_ITEMS - 1) / vksSearchBatch(wide) + 1; }

// The last batch may be short.
#define VKS_FOR_BATCH_ITEMS(i, batch, wide)                                                                   \
    [[unroll]] for (uint vks_n = 0, i = batch * vksSearchBatch(wide); vks_n < vksSearchBatch(wide); ++vks_n, ++i) \
        if (i < VKS_ITEMS)

// A step's padding is a constant, because the steps taken so far share no bit with it.
void vksSearchStep(VksSearch search, uvec2 keys[VKS_ITEMS], inout uint found[VKS_ITEMS], uint batch, uint step) {
    VKS_FOR_BATCH_ITEMS(i, batch, search.wide) {
        uint word = (found[i] + vksPadded(search, step)) * (search.wide ? 2 : 1) + search.at;
        uvec2 threshold = uvec2(vksLoad(word), search.wide ? vksLoad(word + 1) : 0);
        if (!vksLess(keys[i], threshold, search.wide)) found[i] += vksPadded(search, step);
    }
}

// An entry's place grows with it, and is at most 32 more. Turning places back into entries would take as long as a step.
uint vksPlaceOfEntry(VksSearch search, uint entry) {
    return vksPadded(search, entry << search.skipped_steps) >> search.skipped_steps;
}

// Gives the items of one batch the place of the last entry that their keys reach, or 0. A key of all ones reaches every
// entry.
void vksSearch(VksSearch search, uvec2 keys[VKS_ITEMS], inout uint found[VKS_ITEMS], uint batch) {
    VKS_FOR_BATCH_ITEMS(i, batch, search.wide) found[i] = 0;
    VKS_UNROLL(level, VKS_LOG2(search.capacity) - VKS_OPTIONAL_STEPS) {
        vksSearchStep(search, keys, found, batch, search.capacity / 2 >> level);
    }
    if (search.skipped_steps < 3) vksSearchStep(search, keys, found, batch, 4);
    if (search.skipped_steps < 2) vksSearchStep(search, keys, found, batch, 2);
    if (search.skipped_steps < 1) vksSearchStep(search, keys, found, batch, 1);
    VKS_FOR_BATCH_ITEMS(i, batch, search.wide) found[i] >>= search.skipped_steps;
}
#endif
