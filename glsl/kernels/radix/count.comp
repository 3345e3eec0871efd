#version 450
// Counts the digits of one tile. Before an odd number of passes in place, it also moves the tile out of their way.
#include "digit.glsl"
#include "io/elements.glsl"

// Lanes that hit one counter wait for each other, and most keys often share a few digits. So each digit value has
// several counters, in different banks.
const uint COPIES = VKS_MIN(VKS_LANES, 8);
const uint COPY_WORDS = MAX_FANOUT + 1;
VKS_SHARED_MEMORY(COPIES * COPY_WORDS)

// Returns the count of `digit`. Needs cleared counters and a barrier before. Holds one.
uint countDigits(VksTile tile, uvec2 keys[VKS_ITEMS], uint digit) {
    uint digits[VKS_ITEMS], earlier = 0;
    findDigits(keys, digits);
    uint copy_at = vksLane() % COPIES * COPY_WORDS, one = vksUnlikeInLanes(1, digits[0]);
    VKS_FOR_ITEMS(i) earlier |= vksAtomicAdd(copy_at + digits[i], mix(0u, one, vksInUse(tile, i)));
    barrier();
    // An atomic whose result is not used gets a vote and a branch around it.
    uint count = vksHiddenZero(earlier);
    if (digit < digitValues()) VKS_UNROLL(copy, COPIES) count += vksLoad(copy * COPY_WORDS + digit);
    return count;
}

void main() {
    Span span = chunkSpan(workgroupIndex());
    if (span.size == 0) return;
    trace(TRACE_RADIX);
    VksTile tile = vksPaddedTile(0, span.size);
    uvec2 elements[VKS_ITEMS];
    loadStriped(KEYS, tile, span.begin, elements);
    uint digit = vksInvocation();
    if (digit < digitValues()) VKS_UNROLL(copy, COPIES) vksStore(copy * COPY_WORDS + digit, 0);
    barrier();
    uint count = countDigits(tile, elements, digit);
    if (digit < digitValues()) WORK(tableEntry(digit, workgroupIndex())) = count;

    if (!hasFlag(COPIES_INPUT)) return;
    storeStriped(KEYS, tile, span, elements);
    if (VALUE_WORDS == 0 || hasFlag(GENERATES_INDICES)) return;
    loadStriped(VALUES, tile, span.begin, elements);
    storeStriped(VALUES, tile, span, elements);
}
