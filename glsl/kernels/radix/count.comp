#version 450
// Counts the digits of one tile. Before an odd number of passes in place, it also moves the tile out of their way.
#include "digit.glsl"
#include "io/elements.glsl"

VKS_SHARED_MEMORY(MAX_FANOUT)

void main() {
    Span span = chunkSpan(workgroupIndex());
    if (span.size == 0) return;
    trace(TRACE_RADIX);
    VksTile tile = vksPaddedTile(0, span.size);
    uvec2 elements[VKS_ITEMS];
    loadStriped(KEYS, tile, span.begin, elements);
    uint digit = vksInvocation();
    if (digit < digitValues()) vksStore(digit, 0);
    barrier();
    uint digits[VKS_ITEMS];
    findDigits(elements, digits);
    VKS_FOR_ITEMS(i) if (vksInUse(tile, i)) vksAtomicAdd(digits[i], 1);
    barrier();
    if (digit < digitValues()) WORK(tableEntry(digit, workgroupIndex())) = vksLoad(digit);

    if (!hasFlag(COPIES_INPUT)) return;
    storeStriped(KEYS, tile, span, elements);
    if (VALUE_WORDS == 0 || hasFlag(GENERATES_INDICES)) return;
    loadStriped(VALUES, tile, span.begin, elements);
    storeStriped(VALUES, tile, span, elements);
}
