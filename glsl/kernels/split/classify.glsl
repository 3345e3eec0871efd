// Finds each key's bucket: the last whose splitter it reaches, by key and then by tile.
// Within one tile, a splitter is just a threshold on the key.
#ifndef SPLIT_CLASSIFY_GLSL
#define SPLIT_CLASSIFY_GLSL
#include "io/split_records.glsl"
#include "lib/search.glsl"
#include "lib/tile.glsl"

const uint THRESHOLD_WORDS = VKS_SEARCH_WORDS(MAX_FANOUT, SORT_WORDS);
const uint OWN_SPLITTERS = VKS_MAX(MAX_FANOUT / VKS_GROUP_SIZE, 1);

void loadOwnSplitters(Node node, inout Splitter splitters[OWN_SPLITTERS]) {
    VKS_UNROLL(i, OWN_SPLITTERS) {
        splitters[i] = loadSplitter(node.splitters, min(i * VKS_GROUP_SIZE + vksInvocation(), node.fanout - 1));
    }
}

// In a tile before its own, only a greater key reaches a splitter. Returns false if there is none.
bool findThreshold(Splitter splitter, uint row, out uvec2 threshold) {
    uint carry;
    threshold = uvec2(uaddCarry(splitter.key.x, uint(row < splitter.tile), carry), 0);
    if (WIDE_KEYS) threshold.y = uaddCarry(splitter.key.y, carry, carry);
    return carry == 0;
}

// The word at `last_at` gets the last bucket that any key can reach. Needs a barrier after.
void storeThresholds(VksSearch search, uint last_at, Node node, uint row, Splitter splitters[OWN_SPLITTERS]) {
    uint first_unreached = node.fanout;
    VKS_UNROLL(i, OWN_SPLITTERS) {
        uint bucket = i * VKS_GROUP_SIZE + vksInvocation();
        uvec2 threshold;
        bool is_reached = findThreshold(splitters[i], row, threshold);
        // Bucket 0 has no splitter.
        is_reached = all(bvec2(any(bvec2(is_reached, bucket == 0)), bucket < node.fanout));
        first_unreached = mix(min(first_unreached, bucket), first_unreached, is_reached);
        if (bucket < vksSearchedEntries(search)) vksStoreThreshold(search, bucket, is_reached ? threshold : uvec2(~0u));
    }
    if (first_unreached < node.fanout) {
        traceAlone(TRACE_UNREACHED_SPLITTER);
        uvec2 unused;
        uint last = first_unreached - 1;
        if (last == 0 || findThreshold(loadSplitter(node.splitters, last), row, unused)) vksStore(last_at, last);
    } else if (vksInvocation() == (node.fanout - 1) % VKS_GROUP_SIZE) {
        vksStore(last_at, node.fanout - 1);
    }
}

// Gives each stored key the search's place for its bucket. Sort keys are made a batch at a time, to take few registers.
void classify(VksSearch search, uint last_at, uvec2 keys[VKS_ITEMS], inout uint places[VKS_ITEMS]) {
    VKS_UNROLL(batch, vksSearchBatches(WIDE_KEYS)) {
        if (usesNumpyOrder()) {
            VKS_FOR_BATCH_ITEMS(i, batch, WIDE_KEYS) keys[i] = numpyOrderKey(keys[i]);
        } else {
            VKS_FOR_BATCH_ITEMS(i, batch, WIDE_KEYS) keys[i] = totalOrderKey(keys[i]);
        }
        vksSearch(search, keys, places, batch);
    }
    uint last_place = vksPlaceOfEntry(search, vksLoad(last_at));
    VKS_FOR_ITEMS(i) places[i] = min(places[i], last_place);
}
#endif
