// Finds any key of a column by its position, through sums over groups of rows that are kept in the cells.
// A band's items go together, because each step waits for memory.

uint rowsPerCell(Column column) { return divideRoundingUp(column.rows, TILE); }
uint cellsInUse(Column column) { return divideRoundingUp(column.rows, rowsPerCell(column)); }

#define FOR_TOGETHER(i) [[unroll]] for (uint i = 0; i < BAND_ITEMS; ++i)

// Returns where the column's keys lie once they are together.
Span indexColumn(Column column) {
    uint rows_per_cell = rowsPerCell(column);
    uint blocks = divideRoundingUp(cellsInUse(column), ITEMS);
    uint keys_before = 0;
    [[dont_unroll]] for (uint first = ownSlot(); first < blocks * ITEMS; first += BAND_ITEMS * GROUP_SIZE) {
        uint keys[BAND_ITEMS];
        FOR_TOGETHER(i) keys[i] = 0;
        [[dont_unroll]] for (uint in_cell = 0; in_cell < rows_per_cell; ++in_cell) FOR_TOGETHER(i) {
            uint row = (first + i * LANES) * rows_per_cell + in_cell;
            Span stretch = stretchOf(column, min(row, column.rows - 1));
            uint exists = uint(row < column.rows);
            keys_before += exists * stretch.begin;
            keys[i] += exists * stretch.size;
        }
        FOR_TOGETHER(i) cells[cellOf(first + i * LANES)] = keys[i];
    }
    keys_before = workgroupSum(keys_before);
    scanCells(blocks);
    barrier();
    return Span(column.begin + keys_before, scannedTotal());
}

// On entry x is a position below the column's length. It becomes the row, and y the offset within its stretch.
uvec2 located[BAND_ITEMS];

void locate(Column column) {
    uint last_slot = cellsInUse(column) - 1;
    uint slots[BAND_ITEMS];
    FOR_TOGETHER(i) slots[i] = 0;
    [[dont_unroll]] for (uint step = 1u << bitWidth(last_slot) >> 1; step > 0; step /= 2) FOR_TOGETHER(i) {
        uint probe = min(slots[i] + step, last_slot);
        if (cells[cellOf(probe)] <= located[i].x) slots[i] = probe;
    }
    FOR_TOGETHER(i) located[i] = uvec2(slots[i] * rowsPerCell(column), located[i].x - cells[cellOf(slots[i])]);
    [[dont_unroll]] for (uint left = rowsPerCell(column) - 1; left > 0; --left) FOR_TOGETHER(i) {
        uint length = stretchOf(column, located[i].x).size;
        located[i] += uint(located[i].y >= length) * uvec2(1, -length);
    }
}
