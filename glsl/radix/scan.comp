#version 450
// Scans the column of one digit value.
#define PARAMS RangeParams range; RadixParams radix;
#define USES_WORK
#define COUNTED
#include "include/layers.glsl"
#include "radix/digit.glsl"

void main() {
    uint digit = workgroupIndex();
    if (digit >= digitValues()) return;
    uint tiles = divideRoundingUp(keyCount(), push.range.chunk_length);
    uint carried = 0;
    for (uint first = 0; first < tiles; first += TILE) {
        FOR_ITEMS(i) words[i] = first + stripedSlot(i) < tiles ? WORK(tableEntry(digit, first + stripedSlot(i))) : 0;
        writeStriped();
        barrier();
        scanCells(GROUP_SIZE);
        barrier();
        readStriped();
        FOR_ITEMS(i) if (first + stripedSlot(i) < tiles) {
            WORK(tableEntry(digit, first + stripedSlot(i))) = carried + words[i];
        }
        carried += scannedTotal();
    }
    if (invocationIndex() == 0) WORK(totalEntry(digit)) = carried;
}
