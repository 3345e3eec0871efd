// The table of a node that has been partitioned. The node's tiles are stored one after another, each grouped by bucket.
// The table has a row for each tile, which says where each bucket ends in that tile. So a bucket is a column of the
// table: one stretch of keys in each tile.
//
//   | sum of each column, from the last | block 0: all rows of its columns | block 1 | ...
//                                       ^ the table's address
//
// An entry has 16 bits. A block is as wide as a memory transaction, so that a row is cheap to write and a column is
// cheap to read. The sum of a column is where its bucket ends in the node.
#ifndef IO_SPLIT_TABLE_GLSL
#define IO_SPLIT_TABLE_GLSL
#include "lib/stretch_map.glsl"
#include "work.glsl"

const uint BLOCK_WORDS = TABLE_BLOCK_COLUMNS / 2;

struct Column {
    // The index of the node's first key.
    uint begin;
    uint rows;
    uint table;
    uint bucket;
    // Where each piece of a long bucket has its own workgroup: which one this is.
    uint piece;
};

// In a long table, an invocation reads 2 to this power consecutive rows. Those are stored far apart, so that
// neighbouring invocations read neighbouring words.
uint ownRowBits(uint rows) { return rows > SHORT_TABLE_ROWS ? VKS_LOG2(VKS_OWN_STRETCHES) : 0; }
uint rowGroups(uint rows) { return ((rows - 1) >> ownRowBits(rows)) + 1; }
uint storedRows(uint rows) { return rowGroups(rows) << ownRowBits(rows); }

uint tableWords(uint rows, uint columns) {
    return (columns + TABLE_BLOCK_COLUMNS - 1) / TABLE_BLOCK_COLUMNS * storedRows(rows) * BLOCK_WORDS;
}

// The word with columns 2 * pair and 2 * pair + 1 of the `member`-th row of a group.
uint tableWord(uint table, uint rows, uint pair, uint group, uint member) {
    uint first = table + pair / BLOCK_WORDS * storedRows(rows) * BLOCK_WORDS + pair % BLOCK_WORDS;
    return (first + member * rowGroups(rows) * BLOCK_WORDS) + group * BLOCK_WORDS;
}

uint memberOf(uint rows, uint row) { return row & ((1u << ownRowBits(rows)) - 1); }

void storeBucketEnds(uint table, uint rows, uint row, uint pair, uvec2 ends) {
    WORK(tableWord(table, rows, pair, row >> ownRowBits(rows), memberOf(rows, row))) = ends.y << 16 | ends.x;
}

void clearColumnSum(uint table, uint bucket) { WORK(table - 1 - bucket) = 0; }
void addToColumnSum(uint table, uint bucket, uint end) { atomicAdd(WORK(table - 1 - bucket), end); }

// Where the bucket belongs once its keys are together.
Span bucketSpan(Column column) {
    // Unconditional loads run side by side.
    uint end_before = loadSettled(column.table - max(column.bucket, 1));
    uint end = loadSettled(column.table - 1 - column.bucket);
    uint begin = column.bucket == 0 ? 0 : end_before;
    return Span(column.begin + begin, end - begin);
}

uint loadBucketEnds(Column column, uint pair, uint group, uint member) {
    return loadSettled(tableWord(column.table, column.rows, pair, group, member));
}

// The bucket's keys within one row's tile. An odd bucket finds both of its bounds in one word.
Span stretchOf(Column column, uint group, uint member) {
    uint pair = column.bucket / 2, ends = loadBucketEnds(column, pair, group, member), ends_before = 0;
    if (column.bucket % 2 == 0 && pair > 0) ends_before = loadBucketEnds(column, pair - 1, group, member);
    uint bounds = column.bucket % 2 == 0 ? ends << 16 | ends_before >> 16 : ends;
    return Span(bounds & 0xFFFF, (bounds >> 16) - (bounds & 0xFFFF));
}

Span stretchOf(Column column, uint row) {
    return stretchOf(column, row >> ownRowBits(column.rows), memberOf(column.rows, row));
}

// The length of a partition's tile is no constant, so that one pipeline finishes any partition.
uint splitTileLength() { return push.range.output_length; }
uint tilesOf(uint keys) { return vksDivideUp(keys, splitTileLength()); }
uint firstKeyOfRow(Column column, uint row) { return column.begin + row * splitTileLength(); }
#endif
