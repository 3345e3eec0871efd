// Finds any key of a column by its position, through sums over groups of rows that are kept in a tile's cells.
#ifndef SPLIT_LOCATE_GLSL
#define SPLIT_LOCATE_GLSL
#include "io/split_records.glsl"
#include "lib/tile_scan.glsl"

// Each step waits for memory, so an invocation works on a band of numbers at once.
#define FOR_BATCHES(first, count)                                                          \
    [[dont_unroll]] for (uint first = vksSubgroup() * (VKS_BAND_ITEMS * VKS_LANES) + vksLane(); first < (count); \
                         first += VKS_BAND_ITEMS * VKS_GROUP_SIZE)
#define FOR_BATCH(i) VKS_UNROLL(i, VKS_BAND_ITEMS)

uint rowsPerCell(Column column) { return vksDivideUp(column.rows, VKS_TILE); }
uint cellsInUse(Column column) { return vksDivideUp(column.rows, rowsPerCell(column)); }

// Fills the cells. Needs a barrier before. Ends with one.
void indexColumn(VksTile tile, Column column) {
    uint rows_per_cell = rowsPerCell(column);
    uint blocks = vksDivideUp(cellsInUse(column), VKS_ITEMS);
    FOR_BATCHES(first, blocks * VKS_ITEMS) {
        uint keys[VKS_BAND_ITEMS];
        FOR_BATCH(i) keys[i] = 0;
        [[dont_unroll]] for (uint in_cell = 0; in_cell < rows_per_cell; ++in_cell) FOR_BATCH(i) {
            uint row = (first + vksItemOffset(i)) * rows_per_cell + in_cell;
            keys[i] += uint(row < column.rows) * stretchOf(column, min(row, column.rows - 1)).size;
        }
        FOR_BATCH(i) vksStore(vksCell(tile, first + vksItemOffset(i)), keys[i]);
    }
    barrier();
    vksScanCells(tile, blocks);
}

// On entry each x is a position below the column's length. It becomes the row, and y the offset within its stretch.
void locate(VksTile tile, Column column, inout uvec2 places[VKS_BAND_ITEMS]) {
    uint last_slot = cellsInUse(column) - 1;
    uint slots[VKS_BAND_ITEMS];
    FOR_BATCH(i) slots[i] = 0;
    [[dont_unroll]] for (uint step = 1u << vksBitWidth(last_slot) >> 1; step > 0; step /= 2) FOR_BATCH(i) {
        uint probe = min(slots[i] + step, last_slot);
        if (vksLoad(vksCell(tile, probe)) <= places[i].x) slots[i] = probe;
    }
    FOR_BATCH(i) places[i] = uvec2(slots[i] * rowsPerCell(column), places[i].x - vksLoad(vksCell(tile, slots[i])));
    [[dont_unroll]] for (uint left = rowsPerCell(column) - 1; left > 0; --left) FOR_BATCH(i) {
        uint length = stretchOf(column, places[i].x).size;
        places[i] += uint(places[i].y >= length) * uvec2(1, -length);
    }
}
#endif
