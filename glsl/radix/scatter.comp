#version 450
// Groups one tile by digit and writes each group to its place.
#define PARAMS RangeParams range; RadixParams radix;
#define USES_WORK
#define COUNTED
#include "include/layers.glsl"
#include "include/rank.glsl"
#include "radix/digit.glsl"

// From a grouped slot to the output index, for each digit value.
shared uint digit_offsets[GROUP_SIZE];

uint outputIndex(uint item) { return digit_offsets[bucketOf(item)] + stripedSlot(item); }

void main() {
    Span tile = chunkSpan(workgroupIndex());
    if (tile.size == 0) return;
    FOR_ITEMS(i) elements[i] = loadKey(tile.begin + min(stripedSlot(i), tile.size - 1));
    FOR_ITEMS(i) tags[i] = digitOf(elements[i]);

    uint digit = invocationIndex();
    bool has_digit = digit < digitValues();
    prepareRanking(digitValues());
    uint first_output = leadingExclusiveAdd(has_digit ? WORK(totalEntry(digit)) : 0, digitValues());
    if (has_digit) first_output += WORK(tableEntry(digit, workgroupIndex()));
    rankByAtomics(digitValues(), tile.size);
    if (has_digit) digit_offsets[digit] = first_output - firstSlotOf(digit);
    settleRanks();

    groupElements(KEY_WORDS);
    if (!hasFlag(SKIPS_KEYS)) FOR_ITEMS(i) if (itemIsBelow(i, tile.size)) storeKey(outputIndex(i), elements[i]);
    if (VALUE_WORDS == 0) return;
    if (hasFlag(GENERATES_INDICES)) {
        FOR_ITEMS(i) elements[i] = uvec2(tile.begin + permutation[i], 0);
    } else {
        FOR_ITEMS(i) elements[i] = loadValue(tile.begin + min(stripedSlot(i), tile.size - 1));
        groupElements(VALUE_WORDS);
    }
    FOR_ITEMS(i) if (itemIsBelow(i, tile.size)) storeValue(outputIndex(i), elements[i]);
}
