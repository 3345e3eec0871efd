#version 450
// Copies the first k keys of each row to the output, still in input order, and notes how many there are.
#define PARAMS RangeParams range; SelectParams select;
#define USES_WORK
#define COUNTED
#include "include/layers.glsl"
#include "select/threshold.glsl"

layout(binding = BINDING_SELECTED_COUNTS) writeonly buffer SelectedCounts { uint selected_counts[]; };

// Keys below and at the threshold in the row's earlier slices.
uvec2 countsBefore(Slice slice) {
    uvec2 counts = uvec2(0);
    for (uint earlier = invocationIndex(); earlier < slice.number; earlier += GROUP_SIZE) {
        counts += uvec2(WORK(sliceCounts(slice.row, earlier)), WORK(sliceCounts(slice.row, earlier) + 1));
    }
    return uvec2(workgroupSum(counts.x), workgroupSum(counts.y));
}

void copyElement(Slice slice, uint position, uint rank) {
    uint from = slice.row_span.begin + position;
    uint to = slice.row * push.range.output_length + rank;
    storeKey(to, loadKey(from));
    if (VALUE_WORDS > 0) storeValue(to, hasFlag(GENERATES_INDICES) ? uvec2(position, 0) : loadValue(from));
}

// Returns the tile's keys below and at the threshold.
uvec2 compactTile(Slice slice, uint first, Threshold threshold, uvec2 before) {
    loadSliceKeys(slice, first, true);
    uint below = 0;
    uint equal = 0;
    FOR_ITEMS(i) if (slicePosition(first, i, true) < slice.end) {
        below |= uint(keyLess(slice_keys[i], threshold.key)) << i;
        equal |= uint(keyEqual(slice_keys[i], threshold.key)) << i;
    }
    uint scanned = workgroupExclusiveAdd(bitCount(equal) << 16 | bitCount(below));
    uint total = scannedTotal();
    before += uvec2(scanned & 0xFFFF, scanned >> 16);
    for (uint left = below | equal; left != 0; left &= left - 1) {
        uint item = findLSB(left);
        bool is_below = (below >> item & 1) != 0;
        if (is_below || before.y < threshold.wanted) {
            copyElement(slice, slicePosition(first, item, true), before.x + min(before.y, threshold.wanted));
        }
        before += uvec2(is_below, !is_below);
    }
    return uvec2(total & 0xFFFF, total >> 16);
}

void main() {
    Slice slice = ownSlice();
    if (slice.row < push.range.chunks && slice.number == 0 && invocationIndex() == 0) {
        uint selected = min(push.range.output_length, slice.row_span.size);
        selected_counts[push.first_word[BINDING_SELECTED_COUNTS] + slice.row] = selected;
    }
    if (slice.begin == slice.end) return;
    uint own_counts = sliceCounts(slice.row, slice.number);
    if (WORK(own_counts) + WORK(own_counts + 1) == 0) return;

    Threshold threshold = loadThreshold(slice.row, push.select.passes - 1);
    uvec2 before = countsBefore(slice);
    for (uint first = slice.begin; first < slice.end; first += TILE) {
        before += compactTile(slice, first, threshold, before);
    }
}
