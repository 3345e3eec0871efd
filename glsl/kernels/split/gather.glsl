// Maps the slots of a tile to the stretches of a column.
#ifndef SPLIT_GATHER_GLSL
#define SPLIT_GATHER_GLSL
#include "io/split_table.glsl"
#include "lib/tile.glsl"

// A row that is not among the `wanted` ones gives an empty stretch.
void loadStretch(Column column, uint group, uint member, Span wanted, out uint first_index, out uint length) {
    uint row = (group << ownRowBits(column.rows)) + member;
    Span stretch = stretchOf(column, group, member);
    first_index = firstKeyOfRow(column, row) + stretch.begin;
    length = mix(0u, stretch.size, row - wanted.begin < wanted.size);
}

// Maps the keys of the rows from `first_row` to before `end_row`, leaving out the first `skip`, as far as a tile holds
// them. Needs a barrier before. Ends with one.
void mapColumn(VksStretchMap map, uint scan_at, Column column, uint first_row, uint end_row, uint skip) {
    uint row_bits = ownRowBits(column.rows), end_group = ((end_row - 1) >> row_bits) + 1;
    int first_slot = -int(skip);
    if (row_bits != 0) trace(TRACE_LONG_TABLE);
    vksClearMap(map);
    uint first_group = first_row >> row_bits;
    [[dont_unroll]] do {
        uint group = first_group + vksInvocation();
        uint begins[VKS_OWN_STRETCHES], lengths[VKS_OWN_STRETCHES];
        VKS_UNROLL(i, VKS_OWN_STRETCHES) begins[i] = lengths[i] = 0;
        if (group < end_group && row_bits == 0) {
            loadStretch(column, group, 0, Span(first_row, end_row - first_row), begins[0], lengths[0]);
        } else if (group < end_group) {
            VKS_UNROLL(i, VKS_OWN_STRETCHES) {
                loadStretch(column, group, i, Span(first_row, end_row - first_row), begins[i], lengths[i]);
            }
        }
        vksMapStretches(map, scan_at, min(end_group - first_group, VKS_GROUP_SIZE), begins, lengths, first_slot);
        first_group += VKS_GROUP_SIZE;
        first_slot = first_group < end_group ? first_slot + int(vksScanTotal(scan_at)) : int(VKS_TILE);
        barrier();
    } while (first_slot < int(VKS_TILE));
}
#endif
