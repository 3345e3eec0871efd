#version 450
// Groups one tile of a node by bucket and stores it in one piece, with its row of the node's table.
// Nothing is scattered and no workgroup needs another: the next kernel gathers each bucket from the tiles.
#define PARAMS RangeParams range; StageParams stage;
#define USES_WORK
#include "include/layers.glsl"
#include "include/rank.glsl"
#include "split/records.glsl"
#include "split/classify.glsl"
#define STRETCH_OFFSETS cells
const bool COUNTS_LOWER_KEYS = false;
#include "split/gather.glsl"

uint input_indices[ITEMS];

// Slots past the end read some other key, which spares every load a condition.
void findInputs(Column source, uint first_row, uint end_row, uint skip, Span tile) {
    trace(TRACE_GATHERED_SPLIT);
    mapColumn(source, first_row, end_row, skip);
    FOR_ITEMS(i) input_indices[i] = gatheredIndex(ownSlot(), itemOffset(i));
    if (tile.size < TILE) FOR_ITEMS(i) input_indices[i] = itemIsBelow(i, tile.size) ? input_indices[i] : tile.begin;
}

void loadPart(bool part, Span tile, out uvec2 loaded[ITEMS]) {
    if (GATHERS != 0) {
        FOR_ITEMS(i) loaded[i] = loadElement(part, input_indices[i], 0);
    } else if (tile.size == TILE) {
        FOR_ITEMS(i) loaded[i] = loadElement(part, tile.begin + ownSlot(), itemOffset(i));
    } else {
        FOR_ITEMS(i) loaded[i] = loadElement(part, tile.begin, itemIsBelow(i, tile.size) ? stripedSlot(i) : 0);
    }
}

// Where there are registers for them, the values arrive while the keys are ranked.
bool loadsEarly() { return VALUE_WORDS > 0 && KEY_WORDS + VALUE_WORDS < 4; }

uvec2 values[ITEMS];

void loadValues(Span tile) {
    FOR_ITEMS(i) values[i] = uvec2(0);
    if (!hasFlag(GENERATES_INDICES)) loadPart(VALUES, tile, values);
}

// Each invocation stores the ends of two buckets.
uint ownTableEntry(Node node, uint row) {
    return node.table + invocationIndex() * divideRoundingUp(node.span.size, TILE) + row;
}

void storeBucketEnds(uint table_entry, uint fanout) {
    uint bucket = 2 * invocationIndex();
    if (bucket < fanout) WORK(table_entry) = firstSlotOf(min(bucket + 2, fanout)) << 16 | firstSlotOf(bucket + 1);
}

void main() {
    if (workgroupIndex() >= queueLength(push.stage.tile_queue)) return;
    uvec4 entry = hasFlag(ONLY_NODE) ? uvec4(0) : loadQuad(tileEntry(workgroupIndex()));
    // The next tile starts in this one's last row, or just after.
    uint last_row = GATHERS != 0 ? loadWord(tileEntry(workgroupIndex() + 1) + 1) : 0;
    Node node = loadNode(entry.x);
    Column source = GATHERS != 0 ? sourceColumn(entry.x) : Column(0, 0, 0, 0);
    uint row = workgroupIndex() - node.first_tile;
    uint first_position = row * TILE;
    Span tile = Span(node.span.begin + first_position, min(node.span.size - first_position, TILE));
    uint table_entry = ownTableEntry(node, row);

    if (GATHERS != 0) {
        loadTree(node, row);
        bool is_last = first_position + TILE >= node.span.size;
        findInputs(source, entry.y, is_last ? source.rows : last_row + 1, entry.z, tile);
    }
    loadPart(KEYS, tile, elements);
    // The counters take the cells from the stretches.
    if (GATHERS != 0) barrier(); else loadTree(node, row);
    prepareRanking(node.fanout);
    barrier();
    classify(node, tile.size);
    if (loadsEarly()) loadValues(tile);
    rankByAtomics(node.fanout, tile.size);
    storeBucketEnds(table_entry, node.fanout);
    settleRanks();

    groupElements(KEY_WORDS);
    storeStriped(KEYS, tile.begin, tile.size);
    if (VALUE_WORDS == 0) return;
    if (hasFlag(GENERATES_INDICES)) {
        FOR_ITEMS(i) elements[i] = uvec2(first_position + permutation[i], 0);
    } else {
        if (!loadsEarly()) loadValues(tile);
        FOR_ITEMS(i) elements[i] = values[i];
        groupElements(VALUE_WORDS);
    }
    storeStriped(VALUES, tile.begin, tile.size);
}
