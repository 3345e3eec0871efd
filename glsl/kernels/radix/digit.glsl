// One pass of the least-significant-digit radix sort. Its table has a row for each tile, which holds the count of each
// digit value in that tile and then, after the scan, in the tiles before. A row of totals follows.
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

uint tableEntry(uint digit, uint tile) { return radix().table + (tile << radix().bits) + digit; }
uint totalEntry(uint digit) { return tableEntry(digit, push.range.chunks); }
#endif
