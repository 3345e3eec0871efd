#version 450
// Groups one tile by digit and writes each group to its place.
#include "digit.glsl"
#include "half_runs.glsl"
#include "kernels/tile/grouping.glsl"

const uint TILE_AT = 0;
// For each digit value, from a grouped slot to its index in the output.
const uint OFFSETS_AT = TILE_AT + VKS_TILE_WORDS;
VKS_SHARED_MEMORY(OFFSETS_AT + MAX_FANOUT)

const uint TILES_AT_ONCE = VKS_MIN(2 * VKS_ITEMS, 16);

// Without a scan, each batch is one tile.
uvec2 addUpTiles(uint digit) {
    uvec2 counts = uvec2(0);
    uint tiles = tileCount();
    for (uint first = 0; first < tiles; first += TILES_AT_ONCE) VKS_UNROLL(i, TILES_AT_ONCE) {
        uint count = loadSettled(batchEntry(digit, min(first + i, tiles - 1)));
        counts += count * uvec2(first + i < tiles, first + i < workgroupIndex());
    }
    return counts;
}

// The keys with this digit in all tiles, and in those before this one.
uvec2 digitCounts(uint digit) {
    if (hasFlag(SKIPS_SCAN)) return addUpTiles(digit);
    uint tile = workgroupIndex(), in_batch = tilesPerBatch() > 1 ? loadSettled(tileEntry(digit, tile)) : 0;
    return uvec2(loadSettled(totalEntry(digit)), loadSettled(batchEntry(digit, tile / tilesPerBatch())) + in_batch);
}

void storeGrouped(bool part, VksTile tile, uint digits[VKS_ITEMS], uvec2 elements[VKS_ITEMS]) {
    uint outputs[VKS_ITEMS];
    VKS_FOR_ITEMS(i) outputs[i] = vksLoad(OFFSETS_AT + digits[i]) + tile.own_slot;
    // A store under a condition takes three times the instructions.
    if (tile.size == VKS_TILE) {
        VKS_FOR_ITEMS(i) storeElement(part, outputs[i], vksItemOffset(i), elements[i]);
    } else {
        VKS_FOR_ITEMS(i) if (vksInUse(tile, i)) storeElement(part, outputs[i], vksItemOffset(i), elements[i]);
    }
}

// Where only the order is wanted, the first of two passes writes one word for each key: | second digit | index |.
void storePacked(VksTile tile, Span span, uint digits[VKS_ITEMS], uint origins[VKS_ITEMS], uvec2 keys[VKS_ITEMS]) {
    trace(TRACE_PACKED_INDICES);
    toSortKeys(keys);
    VKS_FOR_ITEMS(i) {
        uint second_digit = keyBitsFrom(keys[i], radix().shift + radix().bits);
        keys[i] = uvec2(second_digit * (1u << radix().index_bits) + span.begin + origins[i], 0);
    }
    storeGrouped(VALUES, tile, digits, keys);
}

// To the second of those passes the words are the keys, of which it stores only the indices.
void storeKeys(VksTile tile, uint digits[VKS_ITEMS], uvec2 keys[VKS_ITEMS]) {
    if (VALUE_WORDS == 0 && radix().index_bits != 0) {
        VKS_FOR_ITEMS(i) keys[i] = uvec2(keys[i].x & (1u << radix().index_bits) - 1, 0);
    }
    storeGrouped(KEYS, tile, digits, keys);
}

void loadValues(VksTile tile, Span span, inout uvec2 values[VKS_ITEMS]) {
    VKS_FOR_ITEMS(i) values[i] = uvec2(0);
    if (VALUE_WORDS > 0 && !hasFlag(GENERATES_INDICES)) loadStriped(VALUES, tile, span.begin, values);
}

void storeValues(VksTile tile, Span span, uint digits[VKS_ITEMS], uint origins[VKS_ITEMS], uvec2 values[VKS_ITEMS]) {
    if (VALUE_WORDS == 0) return;
    if (hasFlag(GENERATES_INDICES)) VKS_FOR_ITEMS(i) values[i] = uvec2(span.begin + origins[i], 0);
    else vksGather(tile, values, VALUE_WORDS, origins);
    storeGrouped(VALUES, tile, digits, values);
}

void main() {
    Span span = chunkSpan(workgroupIndex());
    if (span.size == 0) return;
    VksTile tile = vksPaddedTile(TILE_AT, span.size);
    // With a constant number of values, the layout of the counters costs nothing to work out.
    VksCounters counters = vksCounters(tile, MAX_FANOUT, true);
    counters.finds_crowds = false;
    bool packs = VALUE_WORDS == 1 && radix().index_bits != 0;
    uint digits[VKS_ITEMS], slots[VKS_ITEMS];
    uvec2 keys[VKS_ITEMS], values[VKS_ITEMS];

    uint own_digit = vksInvocation();
    loadStriped(KEYS, tile, span.begin, keys);
    uvec2 counts = own_digit < digitValues() ? digitCounts(own_digit) : uvec2(0);
    vksClearCounters(counters);
    uint first_output = vksExclusiveAdd(vksOtherScanAt(tile), counts.x, digitValues()) + counts.y;

    findDigits(keys, digits);
    vksRankByDigit(tile, counters, digits, slots);
    uint first_slot = vksItemsBelowDigit(tile, counters, own_digit);
    Span own_slots = Span(first_slot, vksItemsBelowDigit(tile, counters, own_digit + 1) - first_slot);
    if (own_digit < digitValues()) vksStore(OFFSETS_AT + own_digit, first_output - first_slot);

    // The values arrive while the keys move. If the two ways shared their end, they would take too many registers.
    if (HALF_KEYS != 0 && !hasFlag(SKIPS_KEYS)) {
        loadValues(tile, span, values);
        groupAndStoreHalves(tile, OFFSETS_AT, keys, digits, slots);
        storeLeftOver(tile, own_slots, first_output);
        storeValues(tile, span, digits, slots, values);
        return;
    }
    findStableOrigins(tile, digits, slots);
    loadValues(tile, span, values);
    if (!hasFlag(SKIPS_KEYS) || packs) vksGather(tile, keys, KEY_WORDS, slots);
    if (HALF_KEYS == 0 && !hasFlag(SKIPS_KEYS)) storeKeys(tile, digits, keys);
    if (packs) storePacked(tile, span, digits, slots, keys); else storeValues(tile, span, digits, slots, values);
}
