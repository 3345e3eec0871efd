// Finds each key's bucket: the last whose splitter it reaches, by key and then by position in the node.
//
// For a whole tile, a splitter is just a threshold on the key, unless its position lies inside the tile. Those few
// are searched as if they lay after it, and then the equal keys that do reach them are moved on.
#ifndef SPLIT_CLASSIFY_GLSL
#define SPLIT_CLASSIFY_GLSL
#include "io/split_records.glsl"
#include "lib/search.glsl"
#include "lib/tile.glsl"

// The thresholds, and then the buckets whose splitters lie inside the tile.
const uint THRESHOLD_WORDS = VKS_SEARCH_WORDS(MAX_FANOUT, SORT_WORDS);
const uint CLASSIFIER_WORDS = THRESHOLD_WORDS + MAX_FANOUT;
const uint CLASSIFIER_COUNT_WORDS = 2;

struct Classifier {
    VksSearch search;
    uint inside_at;
    // | how many splitters lie inside | the last bucket that a key reaches by its threshold |
    uint counts_at;
    uint splitters;
    // Of the tile, within the node.
    uint first_position;
};

// Needs a barrier between it and loadThresholds.
Classifier startClassifier(uint at, uint counts_at, Node node, uint first_position) {
    if (vksInvocation() < 2) vksStore(counts_at + vksInvocation(), vksInvocation() == 0 ? 0 : node.fanout - 1);
    VksSearch search = VksSearch(at, MAX_FANOUT, WIDE_KEYS, node.fanout);
    return Classifier(search, at + THRESHOLD_WORDS, counts_at, node.splitters, first_position);
}

// Needs a barrier after.
void loadThresholds(Classifier classifier) {
    VKS_UNROLL(i, VKS_MAX(MAX_FANOUT / VKS_GROUP_SIZE, 1)) {
        uint bucket = i * VKS_GROUP_SIZE + vksInvocation();
        if (bucket == 0 || bucket >= vksSearchedEntries(classifier.search)) continue;
        uvec2 threshold = uvec2(VKS_ALL_ONES);
        if (bucket < classifier.search.entries) {
            Splitter splitter = loadSplitter(classifier.splitters, bucket);
            int slot = int(splitter.position - classifier.first_position);
            uint carry;
            threshold.x = uaddCarry(splitter.key.x, uint(slot > 0), carry);
            if (WIDE_KEYS) threshold.y = uaddCarry(splitter.key.y, carry, carry);
            // Nothing is greater than a key of all ones.
            if (carry != 0) vksAtomicMin(classifier.counts_at + 1, bucket - 1);
            threshold |= -carry;
            if (slot > 0 && slot < int(VKS_TILE)) {
                vksStore(classifier.inside_at + vksAtomicAdd(classifier.counts_at, 1), bucket);
            }
        }
        vksStoreThreshold(classifier.search, bucket, threshold);
    }
}

// Sort keys are made a batch at a time, so that they take few registers. Bare keys are encoded where they lie.
void searchBatch(Classifier classifier, uvec2 keys[VKS_ITEMS], inout uint buckets[VKS_ITEMS], uint first_item) {
    if (!BARE_KEYS && usesNumpyOrder()) {
        VKS_UNROLL(n, vksSearchBatch(WIDE_KEYS)) keys[first_item + n] = numpyOrderKey(keys[first_item + n]);
    } else if (!BARE_KEYS) {
        VKS_UNROLL(n, vksSearchBatch(WIDE_KEYS)) keys[first_item + n] = totalOrderKey(keys[first_item + n]);
    }
    vksSearch(classifier.search, keys, buckets, first_item);
}

void divideTies(Classifier classifier, VksTile tile, uvec2 keys[VKS_ITEMS], inout uint buckets[VKS_ITEMS]) {
    trace(TRACE_DIVIDED_TIES);
    if (!BARE_KEYS) toSortKeys(keys);
    uint inside = vksLoad(classifier.counts_at);
    [[dont_unroll]] for (uint entry = 0; entry < inside; ++entry) {
        uint bucket = vksLoad(classifier.inside_at + entry);
        Splitter splitter = loadSplitter(classifier.splitters, bucket);
        VKS_FOR_ITEMS(i) {
            bvec2 reaches = bvec2(keyEqual(keys[i], splitter.key),
                                  !vksIsBelow(tile, i, splitter.position - classifier.first_position));
            buckets[i] = mix(buckets[i], max(buckets[i], bucket), all(reaches));
        }
    }
}

// Takes the stored keys of a padded tile. Its shared memory needs a barrier before it is written again.
void classify(Classifier classifier, VksTile tile, inout uvec2 keys[VKS_ITEMS], inout uint buckets[VKS_ITEMS]) {
    if (BARE_KEYS && encodesWords()) VKS_FOR_ITEMS(i) keys[i].x = encodeWord(keys[i].x);
    VKS_FOR_ITEMS(i) buckets[i] = 0;
    VKS_UNROLL(batch, VKS_ITEMS / vksSearchBatch(WIDE_KEYS)) {
        uint first_item = batch * vksSearchBatch(WIDE_KEYS);
        if (vksInUse(tile, first_item)) searchBatch(classifier, keys, buckets, first_item);
    }
    uint last_bucket = vksLoad(classifier.counts_at + 1);
    VKS_FOR_ITEMS(i) buckets[i] = min(buckets[i], last_bucket);
    if (vksLoad(classifier.counts_at) > 0) divideTies(classifier, tile, keys, buckets);
    if (BARE_KEYS && encodesWords()) VKS_FOR_ITEMS(i) keys[i].x = decodeWord(keys[i].x);
}
#endif
