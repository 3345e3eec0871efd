// Sorts the runs of a tile from the input into the output, which may be the same.
#ifndef TILE_SORT_GLSL
#define TILE_SORT_GLSL
#include "order.glsl"

// With few items there are registers to keep their indices, and to load the values while the keys move.
const bool HAS_SPARE_REGISTERS = VKS_ITEMS <= 8;

void loadValues(VksTile tile, uint inputs[VKS_ITEMS], inout uvec2 values[VKS_ITEMS]) {
    VKS_FOR_ITEMS(i) values[i] = uvec2(0);
    if (VALUE_WORDS > 0 && !hasFlag(GENERATES_INDICES)) loadIndexed(VALUES, tile, inputs, values);
}

// Uses the whole tile of shared memory, which needs a barrier before and after.
void sortTile(Source source, VksTile tile, Span target, bool writes_keys) {
    if (BARE_KEYS) {
        sortBareKeys(source, tile, target);
        return;
    }
    uint inputs[VKS_ITEMS], words[VKS_ITEMS], origins[VKS_ITEMS];
    uvec2 keys[VKS_ITEMS], values[VKS_ITEMS];
    // Listed runs are the slowest to load again, and their network leaves the most registers.
    bool keeps_keys = source.kind == LISTED_RUNS && HAS_SPARE_REGISTERS && KEY_WORDS + VALUE_WORDS <= 2;
    findInputs(source, tile, inputs);
    loadIndexed(KEYS, tile, inputs, keys);
    uvec2 sort_keys[VKS_ITEMS];
    VksSpread spread = measureKeys(source, tile, keys, sort_keys);
    findOrder(source, tile, sort_keys, spread, inputs);
    bool words_hold_keys = wordsHoldAllBits(source, spread) && sortKeysDecode() && comparesAllBits();
    if (!HAS_SPARE_REGISTERS || keeps_keys) findInputs(source, tile, inputs);
    if (HAS_SPARE_REGISTERS) loadValues(tile, inputs, values);
    vksReadStriped(tile, words);
    findSourceSlots(source, tile, words, origins);

    if (writes_keys) {
        if (words_hold_keys) {
            VKS_FOR_ITEMS(i) keys[i] = uvec2(decodeWord(sortKeyIn(source, spread, words[i]).x), 0);
        } else {
            if (!keeps_keys) loadIndexed(KEYS, tile, inputs, keys);
            vksGather(tile, keys, KEY_WORDS, origins);
        }
        storeRuns(source, tile, KEYS, target, keys);
    }

    if (VALUE_WORDS == 0) return;
    if (hasFlag(GENERATES_INDICES)) {
        VKS_FOR_ITEMS(i) values[i] = uvec2(origins[i] - runStart(source, vksSlot(tile, i)), 0);
    } else {
        if (!HAS_SPARE_REGISTERS) loadValues(tile, inputs, values);
        vksGather(tile, values, VALUE_WORDS, origins);
    }
    storeRuns(source, tile, VALUES, target, values);
}
#endif
