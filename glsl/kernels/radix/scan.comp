#version 450
// Scans the columns of a few neighbouring digit values. Each invocation takes consecutive rows of one column.
#include "digit.glsl"
#include "lib/shared.glsl"

VKS_SHARED_MEMORY(2 * VKS_GROUP_SIZE)

const uint ROW_SHARERS = VKS_GROUP_SIZE / SCANNED_COLUMNS;

// Rows past the end count nothing.
void loadCounts(uint digit, uint first_row, uint end_row, inout uint counts[VKS_ITEMS]) {
    VKS_FOR_ITEMS(i) counts[i] = WORK(tableEntry(digit, min(first_row + i, end_row - 1)));
    VKS_FOR_ITEMS(i) counts[i] = mix(0u, counts[i], first_row + i < end_row);
}

// Adds the sums of the invocations that have earlier rows of the same column.
uint addEarlierRows(uint sum) {
    uint own = gl_LocalInvocationIndex, side = 0;
    [[dont_unroll]] for (uint distance = SCANNED_COLUMNS; distance < VKS_GROUP_SIZE; distance *= 2) {
        side ^= VKS_GROUP_SIZE;
        vksStore(side + own, sum);
        barrier();
        if (own >= distance) sum += vksLoad(side + own - distance);
    }
    return sum;
}

void main() {
    uint digit = workgroupIndex() * SCANNED_COLUMNS + gl_LocalInvocationIndex % SCANNED_COLUMNS;
    uint rows = digit < digitValues() ? tileCount() : 0, sharer = gl_LocalInvocationIndex / SCANNED_COLUMNS;
    uint own_rows = vksDivideUp(rows, ROW_SHARERS), first_row = sharer * own_rows;
    uint end_row = min(first_row + own_rows, rows), sum = 0, counts[VKS_ITEMS];
    [[dont_unroll]] for (uint row = first_row; row < end_row; row += VKS_ITEMS) {
        loadCounts(digit, row, end_row, counts);
        VKS_FOR_ITEMS(i) sum += counts[i];
    }
    uint before = addEarlierRows(sum) - sum;
    [[dont_unroll]] for (uint row = first_row; row < end_row; row += VKS_ITEMS) {
        // A short table is still in the registers.
        if (own_rows > VKS_ITEMS) loadCounts(digit, row, end_row, counts);
        VKS_FOR_ITEMS(i) {
            if (row + i < end_row) WORK(tableEntry(digit, row + i)) = before;
            before += counts[i];
        }
    }
    if (sharer == ROW_SHARERS - 1 && digit < digitValues()) WORK(totalEntry(digit)) = before;
}
