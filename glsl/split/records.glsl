// What the dispatches of a split leave for each other in the work range.
//
// A node is a run that is being split. Its tiles are stored one after another, each grouped by bucket.
// Its table has a row for each tile, holding where each bucket ends in that tile. The table is stored by
// columns, two buckets to a word. A bucket is thus a column: one stretch of keys in each of the node's tiles.

struct Column {
    // Index of the node's first key.
    uint begin;
    uint rows;
    // Index of the node's table in the work range.
    uint table;
    uint bucket;
};

struct Node {
    Span span;
    uint first_tile;
    uint first_bucket;
    uint fanout;
    uint table;
};

// A bucket's entry is its column, and then the least | key: 2 words | row | that belongs to it.
const uint SPLITTER = 4;

// A tile's entry is its node, and in a gathered node the row and the offset at which it starts.
uint tileEntry(uint tile) { return push.stage.tiles + tile * TILE_WORDS; }
uint bucketEntry(uint bucket) { return push.stage.buckets + bucket * BUCKET_WORDS; }

Column sourceColumn(uint item) {
    uvec4 quad = loadQuad(push.stage.sources + item * BUCKET_WORDS);
    return Column(quad.x, quad.y, quad.z, quad.w);
}

void storeColumn(uint bucket, Column column) {
    storeQuad(bucketEntry(bucket), uvec4(column.begin, column.rows, column.table, column.bucket));
}

Node loadNode(uint item) {
    uint entry = push.stage.nodes + item * NODE_WORDS;
    uvec4 first = loadQuad(entry);
    uvec4 second = loadQuad(entry + 4);
    return Node(Span(first.x, first.y), first.z, first.w, second.x, second.y);
}

void storeNode(uint item, Node node) {
    uint entry = push.stage.nodes + item * NODE_WORDS;
    storeQuad(entry, uvec4(node.span.begin, node.span.size, node.first_tile, node.first_bucket));
    storeQuad(entry + 4, uvec4(node.fanout, node.table, 0, 0));
}

uint bucketEnd(Column column, uint bucket, uint row) {
    return loadWord(column.table + bucket / 2 * column.rows + row) >> (bucket % 2 * 16) & 0xFFFF;
}

// The bucket's keys within the row's tile.
Span stretchOf(Column column, uint row) {
    // Unconditional loads run side by side.
    uint end_before = bucketEnd(column, max(column.bucket, 1) - 1, row);
    uint end = bucketEnd(column, column.bucket, row);
    uint begin = column.bucket == 0 ? 0 : end_before;
    return Span(begin, end - begin);
}

uint firstKeyOfRow(Column column, uint row) { return column.begin + row * SPLIT_TILE; }
