#version 450
// Groups one tile of a node by bucket and stores it in one piece, with its row of the node's table.
// Nothing is scattered and no workgroup needs another: the next kernel gathers each bucket from the tiles.
#include "classify.glsl"
#include "fanout.glsl"
#include "gather.glsl"
#include "kernels/tile/grouping.glsl"
#include "kernels/tile/source.glsl"

// The tile's cells first hold the offsets of the stretches. Then the counters take their start, and the classifier
// their end. With many buckets those two overlap, and the counters have to wait.
const uint TILE_AT = 0;
const uint CLASSIFIER_AT = TILE_AT + (VKS_CELL_WORDS - CLASSIFIER_WORDS) / 2 * 2;
const uint CLASSIFIER_COUNTS_AT = TILE_AT + VKS_TILE_WORDS;
const uint MAP_AT = CLASSIFIER_COUNTS_AT + CLASSIFIER_COUNT_WORDS;
VKS_SHARED_MEMORY(MAP_AT + (GATHERS != 0 ? VKS_MAP_WORDS : 0))

// Where there are registers for them, the values arrive while the keys are ranked.
const bool LOADS_VALUES_EARLY = KEY_WORDS + VALUE_WORDS < 4;

// For a node that is a bucket of the level before.
void findGatheredInputs(VksTile tile, TileEntry entry, bool is_last, inout uint inputs[VKS_ITEMS]) {
    trace(TRACE_GATHERED_SPLIT);
    Column column = sourceColumn(entry.node);
    // The next tile starts in this one's last row, or just after.
    uint end_row = mix(loadTileEntry(workgroupIndex() + 1).row + 1, column.rows, is_last);
    VksStretchMap map = VksStretchMap(MAP_AT, TILE_AT);
    mapColumn(map, vksScanAt(tile), column, entry.row, end_row, entry.skip, false, 0);
    findInputs(gatheredSource(map, tile.size), tile, inputs);
}

void loadPart(bool part, VksTile tile, uint begin, uint inputs[VKS_ITEMS], inout uvec2 elements[VKS_ITEMS]) {
    if (GATHERS != 0) loadIndexed(part, tile, inputs, elements); else loadStriped(part, tile, begin, elements);
}

// Where it is cheap, the first level keeps the order without need: sorted keys stay so, and count fastest in the next.
VksCounters chooseCounters() {
    VksCounters stable = vksStableCounters(MAX_FANOUT);
    return STABLE != 0 || (GATHERS == 0 && stable.turns == 1) ? stable : vksUnstableCounters(MAX_FANOUT);
}

// Also clears the counters. Starts and ends with a barrier.
void findBuckets(Classifier classifier, VksTile tile, VksCounters counters, inout uvec2 keys[VKS_ITEMS],
                 inout uint buckets[VKS_ITEMS]) {
    bool counters_wait = TILE_AT + vksCounterRows(counters) * MAX_FANOUT > CLASSIFIER_AT;
    barrier();
    loadThresholds(classifier);
    if (!counters_wait) vksClearCounters(tile, counters, classifier.search.entries);
    barrier();
    classify(classifier, tile, keys, buckets);
    if (counters_wait) {
        barrier();
        vksClearCounters(tile, counters, classifier.search.entries);
        barrier();
    }
}

void storeTableRow(VksTile tile, Node node, uint row) {
    VKS_UNROLL(i, VKS_MAX(MAX_FANOUT / (2 * VKS_GROUP_SIZE), 1)) {
        uint pair = i * VKS_GROUP_SIZE + vksInvocation();
        if (2 * pair >= node.fanout) continue;
        uint first_end = vksItemsBelowDigit(tile, node.fanout, 2 * pair + 1);
        storeBucketEnds(node, row, pair, uvec2(first_end, vksItemsBelowDigit(tile, node.fanout, 2 * pair + 2)));
    }
}

void main() {
    bool is_known = GATHERS == 0 && hasFlag(KNOWN_NODE);
    if (workgroupIndex() >= (is_known ? tilesOf(push.range.count) : queueLength(stage().tile_queue))) return;
    TileEntry entry = GATHERS == 0 && hasFlag(ONLY_NODE) ? TileEntry(0, 0, 0) : loadTileEntry(workgroupIndex());
    Node node = is_known ? knownNode() : loadNode(entry.node);
    uint row = workgroupIndex() - node.first_tile;
    uint first_position = row * VKS_TILE;
    Span span = Span(node.span.begin + first_position, min(node.span.size - first_position, VKS_TILE));
    VksTile tile = vksPaddedTile(TILE_AT, span.size);
    VksCounters counters = chooseCounters();
    Classifier classifier = startClassifier(CLASSIFIER_AT, CLASSIFIER_COUNTS_AT, node, first_position);
    bool loads_values = VALUE_WORDS > 0 && !hasFlag(GENERATES_INDICES);
    uint inputs[VKS_ITEMS], buckets[VKS_ITEMS], slots[VKS_ITEMS];
    uvec2 keys[VKS_ITEMS], values[VKS_ITEMS];

    if (GATHERS != 0) findGatheredInputs(tile, entry, first_position + VKS_TILE >= node.span.size, inputs);
    loadPart(KEYS, tile, span.begin, inputs, keys);
    findBuckets(classifier, tile, counters, keys, buckets);
    VKS_FOR_ITEMS(i) values[i] = uvec2(0);
    if (LOADS_VALUES_EARLY && loads_values) loadPart(VALUES, tile, span.begin, inputs, values);
    vksRankByDigit(tile, counters, node.fanout, buckets, slots);
    storeTableRow(tile, node, row);

    if (STABLE != 0) {
        findStableOrigins(tile, buckets, slots);
        vksGather(tile, keys, KEY_WORDS, slots);
    } else {
        vksScatter(tile, keys, KEY_WORDS, slots);
    }
    storeStriped(KEYS, tile, span, keys);
    if (VALUE_WORDS == 0) return;
    if (loads_values) {
        if (!LOADS_VALUES_EARLY) loadPart(VALUES, tile, span.begin, inputs, values);
        vksGather(tile, values, VALUE_WORDS, slots);
    } else {
        VKS_FOR_ITEMS(i) values[i] = uvec2(first_position + slots[i], 0);
    }
    storeStriped(VALUES, tile, span, values);
}
