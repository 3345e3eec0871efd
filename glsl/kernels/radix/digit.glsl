// One pass of the least-significant-digit radix sort. Its table has a column for each digit value, holding
// the count in each tile and then, after the scan, the count in the tiles before. The totals follow.
// A workgroup has an invocation for each of up to MAX_FANOUT digit values.
#ifndef RADIX_DIGIT_GLSL
#define RADIX_DIGIT_GLSL
#include "io/counts.glsl"
#include "io/key_order.glsl"
#include "io/work.glsl"

RadixParams radix() { return PUSHED(RadixParams); }

uint digitValues() { return 1u << radix().bits; }

void findDigits(uvec2 keys[VKS_ITEMS], inout uint digits[VKS_ITEMS]) {
    toSortKeys(keys);
    VKS_FOR_ITEMS(i) digits[i] = keyBitsFrom(keys[i], radix().shift) & (digitValues() - 1);
}

uint tileCount() { return vksDivideUp(keyCount(), push.range.chunk_length); }

// Whoever reads the table gets consecutive words: the scan a column, or else the scatter each row.
uint tableEntry(uint digit, uint tile) {
    return radix().table + (hasFlag(SKIPS_SCAN) ? tile * digitValues() + digit : digit * push.range.chunks + tile);
}

uint totalEntry(uint digit) { return tableEntry(digitValues(), digit); }
#endif
