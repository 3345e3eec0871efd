// Radix select: each pass fixes one more digit of the k-th key of every row, from the top.
// A workgroup takes one slice of a row. For each row the work range holds
//
//   | for each pass, a histogram of VKS_TILE words and the Threshold after it | for each slice, two counts |
#ifndef TOP_K_THRESHOLD_GLSL
#define TOP_K_THRESHOLD_GLSL
#include "io/counts.glsl"
#include "io/elements.glsl"
#include "io/key_order.glsl"
#include "io/work.glsl"

SelectParams selection() { return PUSHED(SelectParams); }

struct Threshold {
    // The digits fixed so far, with zeroes below.
    uvec2 key;
    // How many of the keys that start with those digits belong to the first k.
    uint wanted;
};

struct Slice {
    uint row;
    uint number;
    Span row_span;
    // Positions within the row.
    uint begin;
    uint end;
};

Slice ownSlice() {
    uint row = workgroupIndex() / selection().slices;
    uint number = workgroupIndex() % selection().slices;
    Span span = chunkSpan(row);
    uint begin = min(number * selection().slice_length, span.size);
    return Slice(row, number, span, begin, min(begin + selection().slice_length, span.size));
}

uint histogramOf(uint row, uint pass) {
    return row * selection().row_words + pass * (VKS_TILE + SELECT_THRESHOLD_WORDS);
}

uint sliceCounts(uint row, uint slice) { return histogramOf(row, selection().passes) + 2 * slice; }

// The lowest digit starts at the lowest bit of the range, so the highest may reach past the key.
uint digitShift(uint pass) { return lowestKeyBit() + (selection().passes - 1 - pass) * VKS_LOG2(VKS_TILE); }

uvec2 shiftedLeft(uvec2 key, uint shift) {
    if (shift >= 32) return uvec2(0, key.x << (shift & 31));
    return uvec2(key.x << shift, key.y << shift | key.x >> 1 >> (31 - shift));
}

Threshold loadThreshold(uint row, uint pass) {
    uint entry = histogramOf(row, pass) + VKS_TILE;
    return Threshold(uvec2(WORK(entry), WORK(entry + 1)), WORK(entry + 2));
}

void storeThreshold(uint row, uint pass, Threshold threshold) {
    uint entry = histogramOf(row, pass) + VKS_TILE;
    WORK(entry) = threshold.key.x;
    WORK(entry + 1) = threshold.key.y;
    WORK(entry + 2) = threshold.wanted;
}

// The position of an item of the tile from `first`, blocked or striped.
uint slicePosition(uint first, uint item, bool blocked) {
    return first + (blocked ? vksInvocation() * VKS_ITEMS + item : vksSlot(vksPaddedTile(0, VKS_TILE), item));
}

// Positions past the slice's end repeat its last key.
void loadSortKeys(Slice slice, uint first, bool blocked, inout uvec2 keys[VKS_ITEMS]) {
    VKS_FOR_ITEMS(i) keys[i] = loadKey(slice.row_span.begin + min(slicePosition(first, i, blocked), slice.end - 1));
    toSortKeys(keys);
}
#endif
