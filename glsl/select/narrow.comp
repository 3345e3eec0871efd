#version 450
// Reads one more digit of the threshold off the last histogram, and makes the next.
// After the last digit it counts the slice's keys below and at the threshold.
#define PARAMS RangeParams range; SelectParams select;
#define USES_WORK
#define COUNTED
#include "include/layers.glsl"
#include "select/threshold.glsl"

shared uvec2 found_digit;

// Every slice of a row finds the same, which costs less than a dispatch to find it once.
Threshold thresholdAfter(uint pass, Slice slice) {
    Threshold threshold = Threshold(uvec2(0), min(push.range.output_length, slice.row_span.size));
    if (pass > 0) threshold = loadThreshold(slice.row, pass - 1);
    uint sum = 0;
    FOR_ITEMS(i) {
        words[i] = WORK(histogramOf(slice.row, pass) + invocationIndex() * ITEMS + i);
        sum += words[i];
    }
    uint before = workgroupExclusiveAdd(sum);
    FOR_ITEMS(i) {
        if (before < threshold.wanted && threshold.wanted <= before + words[i]) {
            found_digit = uvec2(invocationIndex() * ITEMS + i, threshold.wanted - before);
        }
        before += words[i];
    }
    barrier();
    threshold = Threshold(threshold.key | shiftedLeft(uvec2(found_digit.x, 0), digitShift(pass)), found_digit.y);
    if (slice.number == 0 && invocationIndex() == 0) {
        uint entry = histogramOf(slice.row, pass) + TILE;
        WORK(entry) = threshold.key.x;
        WORK(entry + 1) = threshold.key.y;
        WORK(entry + 2) = threshold.wanted;
    }
    return threshold;
}

void makeHistogram(uint pass, Slice slice, uvec2 prefix) {
    uvec2 prefix_mask = pass == 0 ? uvec2(0) : shiftedLeft(uvec2(ALL_ONES), digitShift(pass - 1));
    FOR_ITEMS(i) cells[stripedSlot(i)] = 0;
    barrier();
    for (uint first = slice.begin; first < slice.end; first += TILE) {
        loadSliceKeys(slice, first, false);
        FOR_ITEMS(i) if (slicePosition(first, i, false) < slice.end && keyEqual(slice_keys[i] & prefix_mask, prefix)) {
            atomicAdd(cells[keyBitsFrom(slice_keys[i], digitShift(pass)) % TILE], 1);
        }
    }
    barrier();
    FOR_ITEMS(i) {
        uint count = cells[stripedSlot(i)];
        if (count > 0) atomicAdd(WORK(histogramOf(slice.row, pass) + stripedSlot(i)), count);
    }
}

void countSelected(Slice slice, uvec2 threshold) {
    uvec2 counts = uvec2(0);
    for (uint first = slice.begin; first < slice.end; first += TILE) {
        loadSliceKeys(slice, first, false);
        FOR_ITEMS(i) if (slicePosition(first, i, false) < slice.end) {
            counts += uvec2(keyLess(slice_keys[i], threshold), keyEqual(slice_keys[i], threshold));
        }
    }
    counts = uvec2(workgroupSum(counts.x), workgroupSum(counts.y));
    uint which = invocationIndex();
    if (which < 2) WORK(sliceCounts(slice.row, slice.number) + which) = counts[which];
}

void main() {
    Slice slice = ownSlice();
    if (slice.begin == slice.end) return;
    uint pass = push.select.pass;
    uvec2 prefix = uvec2(0);
    if (pass > 0) prefix = thresholdAfter(pass - 1, slice).key;
    if (pass < push.select.passes) {
        makeHistogram(pass, slice, prefix);
    } else {
        countSelected(slice, prefix);
    }
}
