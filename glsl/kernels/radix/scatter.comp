#version 450
// Groups one tile by digit and writes each group to its place.
#include "digit.glsl"
#include "io/elements.glsl"
#include "kernels/tile/grouping.glsl"

const uint TILE_AT = 0;
// For each digit value, from a grouped slot to its index in the output.
const uint OFFSETS_AT = TILE_AT + VKS_TILE_WORDS;
VKS_SHARED_MEMORY(OFFSETS_AT + MAX_FANOUT)

// Where there are registers for them, the values arrive while the keys are ranked.
bool loadsValuesEarly() { return (KEY_WORDS + VALUE_WORDS) * VKS_ITEMS <= 24; }

const uint TILES_AT_ONCE = VKS_MIN(2 * VKS_ITEMS, 16);

// The keys with this digit in all tiles, and in those before this one.
uvec2 digitCounts(uint digit) {
    if (!hasFlag(SKIPS_SCAN)) return uvec2(WORK(totalEntry(digit)), WORK(tableEntry(digit, workgroupIndex())));
    uvec2 counts = uvec2(0);
    uint tiles = tileCount();
    for (uint first = 0; first < tiles; first += TILES_AT_ONCE) VKS_UNROLL(i, TILES_AT_ONCE) {
        uint count = WORK(tableEntry(digit, min(first + i, tiles - 1)));
        counts += count * uvec2(first + i < tiles, first + i < workgroupIndex());
    }
    return counts;
}

void storeGrouped(bool part, VksTile tile, uint digits[VKS_ITEMS], uint outputs[VKS_ITEMS], uvec2 elements[VKS_ITEMS]) {
    // A store under a condition takes three times the instructions.
    if (tile.size == VKS_TILE) {
        VKS_FOR_ITEMS(i) storeInRun(part, outputs[i], vksItemOffset(i), elements[i], true, digits[i]);
    } else {
        VKS_FOR_ITEMS(i) storeInRun(part, outputs[i], vksItemOffset(i), elements[i], vksInUse(tile, i), digits[i]);
    }
}

// Where only the order is wanted, the first of two passes writes one word for each key: | second digit | index |.
// To the second pass those words are the keys.
void packSecondDigits(VksTile tile, uint first_index, uvec2 keys[VKS_ITEMS], inout uvec2 words[VKS_ITEMS]) {
    trace(TRACE_PACKED_INDICES);
    toSortKeys(keys);
    VKS_FOR_ITEMS(i) {
        uint second_digit = keyBitsFrom(keys[i], radix().shift + radix().bits);
        words[i] = uvec2(second_digit << radix().index_bits | first_index + vksSlot(tile, i), 0);
    }
}

void main() {
    Span span = chunkSpan(workgroupIndex());
    if (span.size == 0) return;
    VksTile tile = vksPaddedTile(TILE_AT, span.size);
    VksCounters counters = vksCounters(tile, digitValues(), true);
    bool loads_values = VALUE_WORDS > 0 && !hasFlag(GENERATES_INDICES);
    uint digits[VKS_ITEMS], slots[VKS_ITEMS], outputs[VKS_ITEMS];
    uvec2 keys[VKS_ITEMS], values[VKS_ITEMS];

    uint own_digit = vksInvocation();
    uvec2 counts = own_digit < digitValues() ? digitCounts(own_digit) : uvec2(0);
    loadStriped(KEYS, tile, span.begin, keys);
    VKS_FOR_ITEMS(i) values[i] = uvec2(0);
    if (loadsValuesEarly() && loads_values) loadStriped(VALUES, tile, span.begin, values);
    vksClearCounters(counters);
    uint first_output = vksExclusiveAdd(vksOtherScanAt(tile), counts.x, digitValues()) + counts.y;

    findDigits(keys, digits);
    bool packs = VALUE_WORDS == 1 && radix().index_bits != 0;
    if (packs) packSecondDigits(tile, span.begin, keys, values);
    vksRankByDigit(tile, counters, digits, slots);
    if (own_digit < digitValues()) {
        vksStore(OFFSETS_AT + own_digit, first_output - vksItemsBelowDigit(tile, counters, own_digit));
    }
    findStableOrigins(tile, digits, slots);
    VKS_FOR_ITEMS(i) outputs[i] = vksLoad(OFFSETS_AT + digits[i]) + tile.own_slot;

    if (!hasFlag(SKIPS_KEYS)) {
        vksGather(tile, keys, KEY_WORDS, slots);
        if (VALUE_WORDS == 0 && radix().index_bits != 0) {
            VKS_FOR_ITEMS(i) keys[i] = uvec2(keys[i].x & (1u << radix().index_bits) - 1, 0);
        }
        storeGrouped(KEYS, tile, digits, outputs, keys);
    }
    if (VALUE_WORDS == 0) return;
    if (loads_values || packs) {
        if (!loadsValuesEarly() && loads_values) loadStriped(VALUES, tile, span.begin, values);
        vksGather(tile, values, VALUE_WORDS, slots);
    } else {
        VKS_FOR_ITEMS(i) values[i] = uvec2(span.begin + slots[i], 0);
    }
    storeGrouped(VALUES, tile, digits, outputs, values);
}
