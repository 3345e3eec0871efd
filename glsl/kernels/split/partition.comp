#version 450
// Groups one tile of a node by bucket and stores it in one piece, with its row of the node's table.
// Nothing is scattered and no workgroup needs another: the next kernel gathers each bucket from the tiles.
#include "classify.glsl"
#include "gather.glsl"
#include "io/pairs.glsl"
#include "kernels/tile/grouping.glsl"
#include "kernels/tile/source.glsl"
#include "root.glsl"

// The tile's cells first hold the offsets of the stretches. Then the counters take their start, and the thresholds
// their end. With many buckets those two overlap, and the counters have to wait.
const uint TILE_AT = 0;
const uint THRESHOLDS_AT = TILE_AT + (VKS_CELL_WORDS - THRESHOLD_WORDS) / 2 * 2;
const bool COUNTERS_WAIT = TILE_AT + VKS_COUNTER_WORDS + VKS_LANES > THRESHOLDS_AT;
const uint LAST_BUCKET_AT = TILE_AT + VKS_TILE_WORDS;
const uint MAP_AT = LAST_BUCKET_AT + 1;
VKS_SHARED_MEMORY(MAP_AT + (GATHERS != 0 ? VKS_MAP_WORDS : 0))

// The values arrive as soon as there are registers for them: while the keys are ranked, while they move, or after.
const uint WITH_RANKING = 0, WITH_KEYS = 1, AFTER_KEYS = 2;

uint valuesArrive() {
    uint registers = (KEY_WORDS + VALUE_WORDS + GATHERS) * VKS_ITEMS;
    return registers <= 24 ? WITH_RANKING : registers <= 36 + GATHERS * VKS_ITEMS ? WITH_KEYS : AFTER_KEYS;
}

// For a node that is a bucket of the level before. Ends with a barrier.
void findGatheredInputs(VksTile tile, TileEntry entry, bool is_last, inout uint inputs[VKS_ITEMS]) {
    trace(TRACE_GATHERED_SPLIT);
    Column column = loadColumn(stage().sources, entry.node);
    // The next tile starts in this one's last row, or just after.
    uint end_row = mix(loadTileEntry(workgroupIndex() + 1).row + 1, column.rows, is_last);
    VksStretchMap map = VksStretchMap(MAP_AT, TILE_AT);
    mapColumn(map, vksScanAt(tile), column, entry.row, end_row, entry.skip);
    findInputs(gatheredSource(map, tile.size), tile, inputs);
    barrier();
}

void loadPart(bool part, VksTile tile, uint begin, uint inputs[VKS_ITEMS], inout uvec2 elements[VKS_ITEMS]) {
    if (GATHERS != 0) loadIndexed(part, tile, inputs, elements); else loadStriped(part, tile, begin, elements);
}

VksSearch searchOf(Node node) { return vksSearchAmong(THRESHOLDS_AT, MAX_FANOUT, WIDE_KEYS, node.fanout); }

// The digit by which the keys of a bucket are grouped.
uint digitOf(Node node, uint bucket) { return vksPlaceOfEntry(searchOf(node), bucket); }

// Also clears the counters, and holds the barrier that they need.
void findDigits(Node node, uint row, Splitter splitters[OWN_SPLITTERS], VksCounters counters, uvec2 keys[VKS_ITEMS],
                inout uint digits[VKS_ITEMS]) {
    VksSearch search = searchOf(node);
    storeThresholds(search, LAST_BUCKET_AT, node, row, splitters);
    if (!COUNTERS_WAIT) vksClearCounters(counters);
    barrier();
    classify(search, LAST_BUCKET_AT, keys, digits);
    if (COUNTERS_WAIT) {
        barrier();
        vksClearCounters(counters);
        barrier();
    }
}

uint endOfBucket(VksTile tile, VksCounters counters, Node node, uint bucket) {
    return vksItemsBelowDigit(tile, counters, digitOf(node, bucket + 1));
}

// The sums have a loop of their own, in which neighbouring lanes add to neighbouring words. That is far faster.
void storeTableRow(VksTile tile, VksCounters counters, Node node, uint row) {
    VKS_UNROLL(i, OWN_SPLITTERS) {
        uint bucket = i * VKS_GROUP_SIZE + vksInvocation();
        if (bucket < node.fanout) addToColumnSum(node.table, bucket, endOfBucket(tile, counters, node, bucket));
    }
    VKS_UNROLL(i, (OWN_SPLITTERS + 1) / 2) {
        uint pair = i * VKS_GROUP_SIZE + vksInvocation();
        if (2 * pair >= node.fanout) continue;
        uvec2 ends;
        VKS_UNROLL(member, 2) ends[member] = endOfBucket(tile, counters, node, 2 * pair + member);
        storeBucketEnds(node.table, node.rows, row, pair, ends);
    }
}

void main() {
    bool is_root = GATHERS == 0 && hasFlag(SPLITS_ROOT);
    if (!is_root && workgroupIndex() >= queueLength(stage().tile_queue)) return;
    TileEntry entry = is_root ? TileEntry(0, 0, 0) : loadTileEntry(workgroupIndex());
    Node node = is_root ? openedRoot() : loadNode(stage().nodes, entry.node);
    uint row = workgroupIndex() - node.first_tile;
    if (row >= node.rows) return;
    uint first_position = row * VKS_TILE;
    Span span = Span(node.span.begin + first_position, min(node.span.size - first_position, VKS_TILE));
    VksTile tile = vksPaddedTile(TILE_AT, span.size);
    VksCounters counters = vksCounters(tile, digitOf(node, node.fanout - 1) + 1, STABLE != 0);
    bool loads_values = VALUE_WORDS > 0 && PAIRED_INPUT == 0 && !hasFlag(GENERATES_INDICES);
    uint inputs[VKS_ITEMS], digits[VKS_ITEMS], slots[VKS_ITEMS];
    uvec2 keys[VKS_ITEMS], values[VKS_ITEMS];
    Splitter splitters[OWN_SPLITTERS];

    loadOwnSplitters(node, splitters);
    if (GATHERS != 0) findGatheredInputs(tile, entry, row + 1 == node.rows, inputs);
    VKS_FOR_ITEMS(i) values[i] = uvec2(0);
    if (PAIRED_INPUT != 0) loadPairs(tile, inputs, keys, values); else loadPart(KEYS, tile, span.begin, inputs, keys);
    findDigits(node, row, splitters, counters, keys, digits);
    if (valuesArrive() == WITH_RANKING && loads_values) loadPart(VALUES, tile, span.begin, inputs, values);
    vksRankByDigit(tile, counters, digits, slots);
    storeTableRow(tile, counters, node, row);

    if (STABLE != 0) {
        findStableOrigins(tile, digits, slots);
        if (valuesArrive() == WITH_KEYS && loads_values) loadPart(VALUES, tile, span.begin, inputs, values);
        vksGather(tile, keys, KEY_WORDS, slots);
    } else {
        vksScatter(tile, keys, KEY_WORDS, slots);
    }
    if (PAIRED_OUTPUT == 0) storeStriped(KEYS, tile, span, keys);
    if (VALUE_WORDS == 0) return;
    if (hasFlag(GENERATES_INDICES)) {
        VKS_FOR_ITEMS(i) values[i] = uvec2(first_position + slots[i], 0);
    } else {
        if (valuesArrive() == AFTER_KEYS && loads_values) loadPart(VALUES, tile, span.begin, inputs, values);
        vksGather(tile, values, VALUE_WORDS, slots);
    }
    if (PAIRED_OUTPUT != 0) storePairs(tile, span.begin, keys, values); else storeStriped(VALUES, tile, span, values);
}
