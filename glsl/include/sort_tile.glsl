// Sorts the runs of a tile from the input bindings into the output bindings, which may be the same.
// The includer defines what run_sort.glsl needs, and storeElements(part).
#include "include/run_sort.glsl"
#include "include/permute.glsl"

#ifdef ONE_RUN
// Equal words are equal keys here, so the keys themselves are sorted and stability cannot show.
void sortBareKeys() {
    findInputs();
    loadElements(KEYS);
    prepareCells();
    if (encodesWords()) FOR_HELD_ITEMS(i) elements[i].x = encodeWord(elements[i].x);
    FOR_ITEMS(i) words[i] = elements[i].x;
    uvec2 bounds = boundsOfElements(0);
    if (!sortWords(bounds, bounds.x == bounds.y)) sortCells();
    FOR_ITEMS(i) elements[i] = uvec2(0);
    FOR_HELD_ITEMS(i) elements[i].x = cells[stripedCell(i)];
    if (encodesWords()) FOR_ITEMS(i) elements[i].x = decodeWord(elements[i].x);
    storeElements(KEYS);
}
#else
#include "chunk/bare_runs.glsl"
#endif

// With few items there are registers to keep their indices, and to load the values while the keys move.
const bool HAS_REGISTERS = ITEMS <= 8;
uvec2 early_values[ITEMS];

void loadValuesEarly() {
    FOR_ITEMS(i) early_values[i] = uvec2(0);
    if (!hasFlag(GENERATES_INDICES)) FOR_HELD_ITEMS(i) early_values[i] = loadValue(item_inputs[i]);
}

void moveKeys(bool words_hold_keys, uint least_key) {
    if (words_hold_keys) {
        FOR_ITEMS(i) elements[i] = uvec2(0);
        FOR_HELD_ITEMS(i) elements[i] = keyOfWord(cells[stripedCell(i)], least_key);
    } else {
        loadElements(KEYS);
        permuteElements(KEY_WORDS, false);
    }
    storeElements(KEYS);
}

void moveValues() {
    if (hasFlag(GENERATES_INDICES)) {
        FOR_ITEMS(i) elements[i] = uvec2(permutation[i] - runStart(stripedSlot(i)), 0);
    } else {
        if (HAS_REGISTERS) FOR_ITEMS(i) elements[i] = early_values[i];
        if (!HAS_REGISTERS) loadElements(VALUES);
        permuteElements(VALUE_WORDS, false);
    }
    storeElements(VALUES);
}

void sortTile(bool writes_keys) {
    if (STABLE == 0 && KEY_WORDS == 1) {
        sortBareKeys();
        return;
    }
    uint least_key;
    bool words_hold_keys = sortPositions(least_key);
    FOR_ITEMS(i) permutation[i] = 0;
    // Padding names an arbitrary slot, whose element is never stored.
    FOR_HELD_ITEMS(i) permutation[i] = min(sourceSlot(cells[stripedCell(i)], stripedSlot(i)), TILE - 1);
    if (!HAS_REGISTERS) findInputs();
    if (HAS_REGISTERS && VALUE_WORDS > 0) loadValuesEarly();
    if (writes_keys) moveKeys(words_hold_keys, least_key);
    if (VALUE_WORDS > 0) moveValues();
}
