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
// To the second pass those words are the keys.
void packSecondDigits(uint first_index, uint origins[VKS_ITEMS], uvec2 keys[VKS_ITEMS], inout uvec2 words[VKS_ITEMS]) {
    trace(TRACE_PACKED_INDICES);
    toSortKeys(keys);
    VKS_FOR_ITEMS(i) {
        uint second_digit = keyBitsFrom(keys[i], radix().shift + radix().bits);
        words[i] = uvec2(second_digit * (1u << radix().index_bits) + first_index + origins[i], 0);
    }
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
    findStableOrigins(tile, digits, slots);

    // The values arrive while the keys move.
    VKS_FOR_ITEMS(i) values[i] = uvec2(0);
    if (VALUE_WORDS > 0 && !hasFlag(GENERATES_INDICES)) loadStriped(VALUES, tile, span.begin, values);
    if (!hasFlag(SKIPS_KEYS) || packs) vksGather(tile, keys, KEY_WORDS, slots);
    if (!hasFlag(SKIPS_KEYS)) {
        if (VALUE_WORDS == 0 && HALF_KEYS == 0 && radix().index_bits != 0) {
            VKS_FOR_ITEMS(i) keys[i] = uvec2(keys[i].x & (1u << radix().index_bits) - 1, 0);
        }
        if (HALF_KEYS != 0) storeHalfRuns(tile, OFFSETS_AT, digits, keys, own_slots, first_output);
        else storeGrouped(KEYS, tile, digits, keys);
    }
    if (VALUE_WORDS == 0) return;
    if (packs) packSecondDigits(span.begin, slots, keys, values);
    else if (hasFlag(GENERATES_INDICES)) VKS_FOR_ITEMS(i) values[i] = uvec2(span.begin + slots[i], 0);
    else vksGather(tile, values, VALUE_WORDS, slots);
    storeGrouped(VALUES, tile, digits, values);
}
