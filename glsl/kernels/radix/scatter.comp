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
const bool LOADS_VALUES_EARLY = KEY_WORDS + VALUE_WORDS < 4;

const uint TILES_AT_ONCE = 2 * VKS_ITEMS;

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
    VKS_FOR_ITEMS(i) storeInRun(part, outputs[i], vksItemOffset(i), elements[i], vksInUse(tile, i), digits[i]);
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
    if (LOADS_VALUES_EARLY && loads_values) loadStriped(VALUES, tile, span.begin, values);
    vksClearCounters(counters);
    uint first_output = vksExclusiveAdd(vksOtherScanAt(tile), counts.x, digitValues()) + counts.y;

    findDigits(keys, digits);
    vksRankByDigit(tile, counters, digits, slots);
    if (own_digit < digitValues()) {
        vksStore(OFFSETS_AT + own_digit, first_output - vksItemsBelowDigit(tile, counters, own_digit));
    }
    findStableOrigins(tile, digits, slots);
    VKS_FOR_ITEMS(i) outputs[i] = vksLoad(OFFSETS_AT + digits[i]) + tile.own_slot;

    if (!hasFlag(SKIPS_KEYS)) {
        vksGather(tile, keys, KEY_WORDS, slots);
        storeGrouped(KEYS, tile, digits, outputs, keys);
    }
    if (VALUE_WORDS == 0) return;
    if (loads_values) {
        if (!LOADS_VALUES_EARLY) loadStriped(VALUES, tile, span.begin, values);
        vksGather(tile, values, VALUE_WORDS, slots);
    } else {
        VKS_FOR_ITEMS(i) values[i] = uvec2(span.begin + slots[i], 0);
    }
    storeGrouped(VALUES, tile, digits, outputs, values);
}
