#version 450
// Copies the first k keys of each row to the output, still in input order, and notes how many there are.
#include "candidate.glsl"
#include "io/selected_counts.glsl"
#include "threshold.glsl"

// Scans take two places in turn, which spares a barrier between them.
VKS_SHARED_MEMORY(2 * VKS_SCAN_WORDS)

// Keys below and at the threshold in the row's earlier slices.
uvec2 countsBefore(Slice slice) {
    uvec2 counts = uvec2(0);
    for (uint earlier = vksInvocation(); earlier < slice.number; earlier += VKS_GROUP_SIZE) {
        counts += uvec2(WORK(sliceCounts(slice.row, earlier)), WORK(sliceCounts(slice.row, earlier) + 1));
    }
    return uvec2(vksSum(0, counts.x), vksSum(VKS_SCAN_WORDS, counts.y));
}

// Returns the tile's keys below and at the threshold.
uvec2 compactTile(uint scan_at, Slice slice, uint first, Threshold threshold, uvec2 before) {
    uvec2 keys[VKS_ITEMS];
    loadSortKeys(slice, first, true, keys);
    uint below = 0, equal = 0;
    VKS_FOR_ITEMS(i) if (slicePosition(first, i, true) < slice.end) {
        below |= uint(keyLess(keys[i], threshold.key)) << i;
        equal |= uint(keyEqual(keys[i], threshold.key)) << i;
    }
    uint scanned = vksExclusiveAdd(scan_at, bitCount(equal) << 16 | bitCount(below), VKS_GROUP_SIZE);
    uint total = vksScanTotal(scan_at);
    before += uvec2(scanned & 0xFFFF, scanned >> 16);
    for (uint left = below | equal; left != 0; left &= left - 1) {
        uint item = findLSB(left);
        bool is_below = (below >> item & 1) != 0;
        if (is_below || before.y < threshold.wanted) {
            uint to = slice.row * push.range.output_length + before.x + min(before.y, threshold.wanted);
            copyElement(slice.row_span.begin, slicePosition(first, item, true), to);
        }
        before += uvec2(is_below, !is_below);
    }
    return uvec2(total & 0xFFFF, total >> 16);
}

void main() {
    Slice slice = ownSlice();
    if (slice.row < push.range.chunks && slice.number == 0 && vksInvocation() == 0) {
        storeSelectedCount(slice.row, min(push.range.output_length, slice.row_span.size));
    }
    if (slice.begin == slice.end) return;
    uint own_counts = sliceCounts(slice.row, slice.number);
    if (WORK(own_counts) + WORK(own_counts + 1) == 0) return;

    Threshold threshold = loadThreshold(slice.row, selection().passes - 1);
    uvec2 before = countsBefore(slice);
    uint scan_at = 0;
    for (uint first = slice.begin; first < slice.end; first += VKS_TILE) {
        before += compactTile(scan_at, slice, first, threshold, before);
        scan_at ^= VKS_SCAN_WORDS;
    }
}
