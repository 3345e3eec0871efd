// What the dispatches of a split leave for each other in the work range.
//
// A node is a run that is being split. Its tiles are stored one after another, each grouped by bucket. Its table has a
// row for each tile, which says where each bucket ends in that tile. So a bucket is a column of the table: one stretch
// of keys in each tile. The table is stored by columns, two buckets to a word.
#ifndef IO_SPLIT_RECORDS_GLSL
#define IO_SPLIT_RECORDS_GLSL
#include "key_order.glsl"
#include "queues.glsl"

StageParams stage() { return PUSHED(StageParams); }

// A partition's tile holds 2 to this power keys. It is no constant, so that one pipeline finishes any partition.
uint splitTileBits() { return findMSB(push.range.output_length); }

struct Node {
    Span span;
    uint first_tile;
    uint first_bucket;
    uint fanout;
    // Where its splitters start in the work range. Its table follows them.
    uint splitters;
};

Node loadNode(uint number) {
    uint entry = stage().nodes + number * NODE_WORDS;
    uvec4 first = loadQuad(entry), second = loadQuad(entry + 4);
    return Node(Span(first.x, first.y), first.z, first.w, second.x, second.y);
}

void storeNode(uint number, Node node) {
    uint entry = stage().nodes + number * NODE_WORDS;
    storeQuad(entry, uvec4(node.span.begin, node.span.size, node.first_tile, node.first_bucket));
    storeQuad(entry + 4, uvec4(node.fanout, node.splitters, 0, 0));
}

// A bucket starts at this key. Equal keys from before this position of the node belong to the bucket before.
struct Splitter {
    uvec2 key;
    uint position;
};

const uint SPLITTER_WORDS = SORT_WORDS + 1;

Splitter loadSplitter(uint splitters, uint bucket) {
    uint entry = splitters + bucket * SPLITTER_WORDS;
    return Splitter(uvec2(loadSettled(entry), WIDE_KEYS ? loadSettled(entry + 1) : 0), loadSettled(entry + SORT_WORDS));
}

void storeSplitter(uint splitters, uint bucket, Splitter splitter) {
    uint entry = splitters + bucket * SPLITTER_WORDS;
    WORK(entry) = splitter.key.x;
    if (WIDE_KEYS) WORK(entry + 1) = splitter.key.y;
    WORK(entry + SORT_WORDS) = splitter.position;
}

uint tableOf(Node node) { return node.splitters + node.fanout * SPLITTER_WORDS; }
uint tilesOf(uint keys) { return (keys + push.range.output_length - 1) >> splitTileBits(); }

// A tile to partition. If its node is a bucket of the level before, it starts `skip` keys into that bucket's `row`.
struct TileEntry {
    uint node;
    uint row;
    uint skip;
};

TileEntry loadTileEntry(uint tile) {
    uvec4 quad = loadQuad(stage().tiles + tile * TILE_ENTRY_WORDS);
    return TileEntry(quad.x, quad.y, quad.z);
}

void storeTileEntry(uint tile, TileEntry entry) {
    storeQuad(stage().tiles + tile * TILE_ENTRY_WORDS, uvec4(entry.node, entry.row, entry.skip, 0));
}

struct Column {
    // The index of the node's first key.
    uint begin;
    uint rows;
    uint table;
    uint bucket;
    // Where each piece of a long bucket has its own workgroup: which one this is.
    uint piece;
};

Column sourceColumn(uint item) {
    uvec4 quad = loadQuad(stage().sources + item * BUCKET_WORDS);
    return Column(quad.x, quad.y, quad.z, quad.w & ((1u << BUCKET_BITS) - 1), quad.w >> BUCKET_BITS);
}

void storeColumn(uint item, Column column) {
    uint bucket_and_piece = column.piece << BUCKET_BITS | column.bucket;
    storeQuad(stage().buckets + item * BUCKET_WORDS, uvec4(column.begin, column.rows, column.table, bucket_and_piece));
}

// Stores where buckets 2 * pair and 2 * pair + 1 end in a row's tile.
void storeBucketEnds(Node node, uint row, uint pair, uvec2 ends) {
    WORK(tableOf(node) + pair * tilesOf(node.span.size) + row) = ends.y << 16 | ends.x;
}

uint bucketEnd(Column column, uint bucket, uint row) {
    return loadSettled(column.table + bucket / 2 * column.rows + row) >> (bucket % 2 * 16) & 0xFFFF;
}

// The bucket's keys within the row's tile.
Span stretchOf(Column column, uint row) {
    // Unconditional loads run side by side.
    uint end_before = bucketEnd(column, max(column.bucket, 1) - 1, row);
    uint end = bucketEnd(column, column.bucket, row);
    uint begin = column.bucket == 0 ? 0 : end_before;
    return Span(begin, end - begin);
}

uint firstKeyOfRow(Column column, uint row) { return column.begin + row * push.range.output_length; }

// A bucket whose sorted pieces wait to be merged, and the part of it that one workgroup is to move.
struct MergeEntry {
    Span bucket;
    Span part;
};

MergeEntry loadMergeEntry(uint entries, uint item) {
    uvec4 quad = loadQuad(entries + item * MERGE_ENTRY_WORDS);
    return MergeEntry(Span(quad.x, quad.y), Span(quad.z, quad.w));
}

void storeMergeEntry(uint item, MergeEntry entry) {
    uvec4 quad = uvec4(entry.bucket.begin, entry.bucket.size, entry.part.begin, entry.part.size);
    storeQuad(stage().buckets + item * MERGE_ENTRY_WORDS, quad);
}
#endif
