#version 450
// Reads one more digit of the threshold off the last histogram, and makes the next.
// After the last digit it counts the slice's keys below and at the threshold.
#include "threshold.glsl"

const uint HISTOGRAM_AT = 0;
const uint SCANS_AT = HISTOGRAM_AT + VKS_TILE;
// The digit that holds the k-th key, and how many of its keys are wanted.
const uint FOUND_AT = SCANS_AT + 2 * VKS_SCAN_WORDS;
VKS_SHARED_MEMORY(FOUND_AT + 2)

// Every slice of a row finds the same, which costs less than a dispatch to find it once. Ends with a barrier.
Threshold thresholdAfter(uint pass, Slice slice) {
    Threshold threshold = Threshold(uvec2(0), min(push.range.output_length, slice.row_span.size));
    if (pass > 0) threshold = loadThreshold(slice.row, pass - 1);
    uint counts[VKS_ITEMS];
    uint sum = 0;
    VKS_FOR_ITEMS(i) {
        counts[i] = WORK(histogramOf(slice.row, pass) + vksInvocation() * VKS_ITEMS + i);
        sum += counts[i];
    }
    uint before = vksExclusiveAdd(SCANS_AT, sum, VKS_GROUP_SIZE);
    VKS_FOR_ITEMS(i) {
        if (before < threshold.wanted && threshold.wanted <= before + counts[i]) {
            vksStore(FOUND_AT, vksInvocation() * VKS_ITEMS + i);
            vksStore(FOUND_AT + 1, threshold.wanted - before);
        }
        before += counts[i];
    }
    barrier();
    uvec2 digit = shiftedLeft(uvec2(vksLoad(FOUND_AT), 0), digitShift(pass));
    threshold = Threshold(threshold.key | digit, vksLoad(FOUND_AT + 1));
    if (slice.number == 0 && vksInvocation() == 0) storeThreshold(slice.row, pass, threshold);
    return threshold;
}

void makeHistogram(uint pass, Slice slice, uvec2 prefix) {
    uvec2 prefix_mask = pass == 0 ? uvec2(0) : shiftedLeft(uvec2(VKS_ALL_ONES), digitShift(pass - 1));
    VKS_FOR_ITEMS(i) vksStore(HISTOGRAM_AT + slicePosition(0, i, false), 0);
    barrier();
    for (uint first = slice.begin; first < slice.end; first += VKS_TILE) {
        uvec2 keys[VKS_ITEMS];
        loadSortKeys(slice, first, false, keys);
        VKS_FOR_ITEMS(i) if (slicePosition(first, i, false) < slice.end && keyEqual(keys[i] & prefix_mask, prefix)) {
            vksAtomicAdd(HISTOGRAM_AT + keyBitsFrom(keys[i], digitShift(pass)) % VKS_TILE, 1);
        }
    }
    barrier();
    VKS_FOR_ITEMS(i) {
        uint digit = slicePosition(0, i, false);
        uint count = vksLoad(HISTOGRAM_AT + digit);
        if (count > 0) atomicAdd(WORK(histogramOf(slice.row, pass) + digit), count);
    }
}

void countSelected(Slice slice, uvec2 threshold) {
    uvec2 counts = uvec2(0);
    for (uint first = slice.begin; first < slice.end; first += VKS_TILE) {
        uvec2 keys[VKS_ITEMS];
        loadSortKeys(slice, first, false, keys);
        VKS_FOR_ITEMS(i) if (slicePosition(first, i, false) < slice.end) {
            counts += uvec2(keyLess(keys[i], threshold), keyEqual(keys[i], threshold));
        }
    }
    counts = uvec2(vksSum(SCANS_AT, counts.x), vksSum(SCANS_AT + VKS_SCAN_WORDS, counts.y));
    uint which = vksInvocation();
    if (which < 2) WORK(sliceCounts(slice.row, slice.number) + which) = which == 0 ? counts.x : counts.y;
}

void main() {
    Slice slice = ownSlice();
    if (slice.begin == slice.end) return;
    uint pass = selection().pass;
    uvec2 prefix = uvec2(0);
    if (pass > 0) prefix = thresholdAfter(pass - 1, slice).key;
    if (pass < selection().passes) makeHistogram(pass, slice, prefix); else countSelected(slice, prefix);
}
