// Maps the slots of a tile to the stretches of a column.
#ifndef SPLIT_GATHER_GLSL
#define SPLIT_GATHER_GLSL
#include "io/split_records.glsl"
#include "lib/stretch_map.glsl"
#include "lib/tile.glsl"

Span ownStretch(Column column, uint first_row, uint end_row) {
    bool has_row = vksInvocation() < VKS_STRETCHES_AT_ONCE && first_row + vksInvocation() < end_row;
    return has_row ? stretchOf(column, first_row + vksInvocation()) : Span(0, 0);
}

// Maps the keys of the rows from `first_row` to before `end_row`, leaving out the first `skip`, and returns how many
// the rest are. With `sums_lower_keys`, the word at `sum_at` gets the keys of lower buckets in those rows.
// Starts and ends with a barrier.
uint mapColumn(VksStretchMap map, uint scan_at, Column column, uint first_row, uint end_row, uint skip,
               bool sums_lower_keys, uint sum_at) {
    Span next = ownStretch(column, first_row, end_row);
    if (sums_lower_keys && vksInvocation() == 0) vksStore(sum_at, 0);
    barrier();
    vksClearMap(map);
    uvec2 mapped = uvec2(-skip, 0);
    [[dont_unroll]] do {
        Span stretch = next;
        uint first_key = firstKeyOfRow(column, first_row + vksInvocation()) + stretch.begin;
        uint rows = min(end_row - first_row, VKS_STRETCHES_AT_ONCE);
        first_row += VKS_STRETCHES_AT_ONCE;
        next = ownStretch(column, first_row, end_row);
        uint lower_keys = 0;
        if (sums_lower_keys) if (vksSubgroupIsNeeded(rows)) lower_keys = vksSubgroupSum(stretch.begin);
        if (lower_keys != 0 && vksLane() == VKS_LANES - 1) vksAtomicAdd(sum_at, lower_keys);
        vksMapStretches(map, scan_at, rows, first_key, stretch.size, mapped);
    } while (first_row < end_row);
    return mapped.x;
}
#endif
