// One pass of the least-significant-digit radix sort. Its table holds each digit value's count in each tile and then,
// after the scan, its count in the tiles before. A last row has the totals.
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

// A column has four digit values, so that neither a tile's row nor a column is spread too thinly over memory.
// Without a scan, only rows are read.
uint tableEntry(uint digit, uint tile) {
    uint in_column = (digit / 4 * (push.range.chunks + 1) + tile) * 4 + digit % 4;
    return radix().table + (hasFlag(SKIPS_SCAN) ? tile * digitValues() + digit : in_column);
}

uint totalEntry(uint digit) { return tableEntry(digit, push.range.chunks); }
#endif
