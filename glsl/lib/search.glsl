// A binary search in shared memory, for many keys at once: how many of some ascending thresholds does each reach?
//
// Shared memory: VKS_SEARCH_WORDS from `at`. A spare entry follows every 32, so that the first steps, which all lanes
// take among a few entries, meet in no bank. Nothing here holds a barrier.
#ifndef VKS_SEARCH_GLSL
#define VKS_SEARCH_GLSL
#include "math.glsl"
#include "shared.glsl"

#define VKS_SEARCH_WORDS(capacity, key_words) (((capacity) + (capacity) / 32) * (key_words))

// All but `entries` must be constants.
struct VksSearch {
    uint at;
    // A power of two, from 4 to 2^13.
    uint capacity;
    bool wide;
    // Entries 1 to `entries` - 1 hold the thresholds.
    uint entries;
};

// The search looks at the entries below this. Those past the thresholds must hold all ones.
// A step that always runs costs half as much as one under a condition, so only the first two depend on the count.
uint vksSearchedEntries(VksSearch search) { return max(1u << vksBitWidth(search.entries - 1), search.capacity / 4); }

uint vksPadded(uint entry) { return entry + entry / 32; }

void vksStoreThreshold(VksSearch search, uint entry, uvec2 threshold) {
    uint word = search.at + vksPadded(entry) * (search.wide ? 2 : 1);
    vksStore(word, threshold.x);
    if (search.wide) vksStore(word + 1, threshold.y);
}

uvec2 vksThreshold(VksSearch search, uint entry) {
    uint word = search.at + vksPadded(entry) * (search.wide ? 2 : 1);
    return uvec2(vksLoad(word), search.wide ? vksLoad(word + 1) : 0);
}

// Keys that search together, to hide each other's latency. Wide ones would take too many registers all at once.
uint vksSearchBatch(bool wide) { return wide && VKS_ITEMS > 4 ? 4 : VKS_MIN(VKS_ITEMS, 8); }

// A step's padding is a constant, because the steps taken so far share no bit with it.
void vksSearchStep(VksSearch search, uvec2 keys[VKS_ITEMS], inout uint found[VKS_ITEMS], uint first_item, uint step) {
    VKS_UNROLL(n, vksSearchBatch(search.wide)) {
        uint i = first_item + n;
        uint word = (found[i] + vksPadded(step)) * (search.wide ? 2 : 1) + search.at;
        uvec2 threshold = uvec2(vksLoad(word), search.wide ? vksLoad(word + 1) : 0);
        if (!vksLess(keys[i], threshold, search.wide)) found[i] += vksPadded(step);
    }
}

// Gives the items of one batch the last entry that their keys reach, or 0. A key of all ones reaches every entry.
void vksSearch(VksSearch search, uvec2 keys[VKS_ITEMS], inout uint found[VKS_ITEMS], uint first_item) {
    VKS_UNROLL(n, vksSearchBatch(search.wide)) found[first_item + n] = 0;
    if (search.entries > search.capacity / 2) vksSearchStep(search, keys, found, first_item, search.capacity / 2);
    if (search.entries > search.capacity / 4) vksSearchStep(search, keys, found, first_item, search.capacity / 4);
    VKS_UNROLL(level, VKS_LOG2(search.capacity) - 2) {
        vksSearchStep(search, keys, found, first_item, search.capacity / 8 >> level);
    }
    // This product and shift divide by 33.
    VKS_UNROLL(n, vksSearchBatch(search.wide)) found[first_item + n] -= found[first_item + n] * 31776 >> 20;
}
#endif
