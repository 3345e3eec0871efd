// One pass of the least-significant-digit radix sort. Neighbouring tiles form a batch, which one workgroup counts.
// So the scan is short for any number of keys. Each row of the table has a word for each digit value:
//
//   | one row of totals | a row for each batch | a row for each tile |
//
// A batch's row holds its counts, and after the scan those of the batches before it. A tile's row holds the counts of
// the tiles before it in its batch. Batches of one tile need no such rows.
// A workgroup has an invocation for each of the MAX_FANOUT digit values.
#ifndef RADIX_DIGIT_GLSL
#define RADIX_DIGIT_GLSL
#include "io/counts.glsl"
#include "io/key_order.glsl"
#include "io/work.glsl"

RadixParams radix() { return PUSHED(RadixParams); }

uint digitValues() { return 1u << radix().bits; }

// Integers need no sort keys, as the same bits of each are inverted. That halves the work on a digit.
void findDigits(uvec2 keys[VKS_ITEMS], inout uint digits[VKS_ITEMS]) {
    uint inverted = 0;
    if (WIDE_KEYS || usesNumpyOrder() || push.key.negative_flip != 0) {
        toSortKeys(keys);
    } else {
        VKS_FOR_ITEMS(i) keys[i] = keyPart(keys[i]);
        inverted = push.key.flip_high >> radix().shift;
    }
    VKS_FOR_ITEMS(i) digits[i] = (keyBitsFrom(keys[i], radix().shift) ^ inverted) & (digitValues() - 1);
}

uint tileCount() { return vksDivideUp(keyCount(), push.range.chunk_length); }
uint tilesPerBatch() { return max(vksDivideUp(tileCount(), radix().most_batches), 1); }
uint batchCount() { return vksDivideUp(tileCount(), tilesPerBatch()); }

uint totalEntry(uint digit) { return radix().table + digit; }
uint batchEntry(uint digit, uint batch) { return totalEntry(digit) + (1 + batch) * digitValues(); }
uint tileEntry(uint digit, uint tile) { return batchEntry(digit, radix().most_batches + tile); }
#endif
