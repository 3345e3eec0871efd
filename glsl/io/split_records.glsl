// What the dispatches of a split leave for each other in the work range, apart from the tables.
#ifndef IO_SPLIT_RECORDS_GLSL
#define IO_SPLIT_RECORDS_GLSL
#include "key_order.glsl"
#include "queues.glsl"
#include "split_table.glsl"

StageParams stage() { return PUSHED(StageParams); }

// A run that is being split.
struct Node {
    Span span;
    uint first_tile;
    uint rows;
    uint fanout;
    // Words of the work range.
    uint splitters;
    uint table;
};

Node loadNode(uint nodes, uint number) {
    uint entry = nodes + number * NODE_WORDS;
    uvec4 first = loadQuad(entry), second = loadQuad(entry + 4);
    return Node(Span(first.x, first.y), first.z, first.w, second.x, second.y, second.z);
}

void storeNode(uint number, Node node) {
    uint entry = stage().nodes + number * NODE_WORDS;
    storeQuad(entry, uvec4(node.span.begin, node.span.size, node.first_tile, node.rows));
    storeQuad(entry + 4, uvec4(node.fanout, node.splitters, node.table, 0));
}

// A bucket starts at this key. Equal keys in the node's tiles before this one belong to the bucket before.
struct Splitter {
    uvec2 key;
    uint tile;
};

const uint SPLITTER_WORDS = 2 * SORT_WORDS;

// The words of a node that come before its table's address. They keep the table's blocks aligned.
uint wordsBeforeTable(uint fanout) {
    return (fanout + BLOCK_WORDS - 1) / BLOCK_WORDS * BLOCK_WORDS * (SPLITTER_WORDS + 1);
}

Splitter loadSplitter(uint splitters, uint bucket) {
    uint entry = splitters + bucket * SPLITTER_WORDS;
    if (WIDE_KEYS) {
        uvec4 quad = loadQuad(entry);
        return Splitter(quad.xy, quad.z);
    }
    uvec2 words = loadTwoWords(entry);
    return Splitter(uvec2(words.x, 0), words.y);
}

// `position` is the sample's within the node. It is rounded to the nearest start of a tile.
void storeSplitter(Node node, uint bucket, uvec2 key, uint position) {
    uint entry = node.splitters + bucket * SPLITTER_WORDS;
    WORK(entry) = key.x;
    if (WIDE_KEYS) WORK(entry + 1) = key.y;
    WORK(entry + SORT_WORDS) = (position / (splitTileLength() / 2) + 1) / 2;
}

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

Column columnOf(Node node, uint bucket) { return Column(node.span.begin, node.rows, node.table, bucket, 0); }

Column loadColumn(uint entries, uint item) {
    uvec4 quad = loadQuad(entries + item * BUCKET_WORDS);
    return Column(quad.x, quad.y, quad.z, quad.w % (1u << BUCKET_BITS), quad.w >> BUCKET_BITS);
}

uvec4 entryOf(Column column) {
    return uvec4(column.begin, column.rows, column.table, column.piece << BUCKET_BITS | column.bucket);
}

void storeColumn(uint entries, uint item, Column column) { storeQuad(entries + item * BUCKET_WORDS, entryOf(column)); }
#endif
