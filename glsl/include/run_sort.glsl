// Finds the stable order of each run in a tile, for keys of any width, by sorting 32-bit words:
//
//   | leading bits of (key - least key) | position in the run: positionBits() |
//
// The includer describes the tile, as one_run.glsl does, and defines inputIndex(slot, offset): where the element
// of slot + offset lies, for an offset of 0 or from itemOffset(). It may be asked about any slot of the tile.

uint positionOf(uint word) { return word & ((1u << positionBits()) - 1); }

// The slot that the key came from whose word is now at `slot`.
uint sourceSlot(uint word, uint slot) { return runStart(slot) + positionOf(word); }

uvec2 sortKeyAt(uint slot) { return sortKey(loadKey(inputIndex(slot, 0))); }

uint item_inputs[ITEMS];

// Unused items repeat the tile's first element. Loads under a condition would wait for each other.
void findInputs() {
    uint first_input = inputIndex(0, 0);
    FOR_ITEMS(i) item_inputs[i] = 0;
    FOR_HELD_ITEMS(i) {
        uint index = inputIndex(ownSlot(), itemOffset(i));
        item_inputs[i] = itemInUse(i) ? index : first_input;
    }
}

void loadElements(bool part) {
    FOR_ITEMS(i) elements[i] = uvec2(0);
    FOR_HELD_ITEMS(i) elements[i] = loadElement(part, item_inputs[i], 0);
}

#include "include/ties.glsl"

// Bits low_bit..high_bit of (key - base) are all that differ within the tile.
struct KeySpread {
    uvec2 base;
    uvec2 extent;
    uint low_bit;
    uint high_bit;
};

uvec2 boundsOfElements(uint word) {
    uvec2 bounds = NO_BOUNDS;
    FOR_HELD_ITEMS(i) bounds = widen(bounds, elements[i][word]);
    bounds = workgroupBounds(bounds);
    return uvec2(bounds.x, max(bounds.x, bounds.y));
}

KeySpread measureKeys() {
    uvec2 high = SORT_WORDS == 2 ? boundsOfElements(1) : uvec2(0);
    uvec2 low = uvec2(0, ALL_ONES);
    if (SORT_WORDS == 1 || high.x == high.y) low = boundsOfElements(0);
    uvec2 extent = uvec2(low.y - low.x, high.y - high.x);
    uint high_bit = extent.y != 0 ? 32 + bitWidth(extent.y) : bitWidth(extent.x);
    return KeySpread(uvec2(low.x, high.x), extent, lowestKeyBit(), high_bit);
}

// No real word is all ones unless its run is full, so padding sorts last.
uint wordOf(uvec2 key, uint position, KeySpread spread, uint shift) {
    return (keyBitsFrom(key - spread.base, shift) << positionBits()) + position;
}

uint itemPosition(uint item) { return stripedSlot(item) - runStart(stripedSlot(item)); }

#ifdef ONE_RUN
#include "include/crowded.glsl"
#else
#include "chunk/digits.glsl"
#endif

// Where words hold whole keys, this turns them back into the stored ones.
uvec2 keyOfWord(uint word, uint least_key) { return uvec2(decodeWord(least_key + (word >> positionBits())), 0); }

// Leaves in each used slot's cell a word whose position names the key that belongs there.
// Returns whether the words hold whole keys.
bool sortPositions(out uint least_key) {
    findInputs();
    loadElements(KEYS);
    prepareCells();
    if (usesNumpyOrder()) {
        FOR_HELD_ITEMS(i) elements[i] = numpyOrderKey(elements[i]);
    } else {
        FOR_HELD_ITEMS(i) elements[i] = totalOrderKey(elements[i]);
    }
    KeySpread spread = measureKeys();
    uint prefix_bits = 32 - positionBits();
    uint shift = max(spread.high_bit, spread.low_bit + prefix_bits) - prefix_bits;
    FOR_ITEMS(i) words[i] = 0;
    FOR_HELD_ITEMS(i) words[i] = wordOf(elements[i], itemInUse(i) ? itemPosition(i) : 0, spread, shift);
    uvec2 bounds = uvec2(0, keyBitsFrom(spread.extent, shift) << positionBits() | positionOf(ALL_ONES));
    bool drops_bits = shift > spread.low_bit;
    bool is_sorted = sortWords(bounds, spread.high_bit == 0);
    if (is_sorted && drops_bits) is_sorted = repairTies();
    if (!is_sorted) sortWholeKeys(spread);
    least_key = spread.base.x;
    return KEY_WORDS == 1 && is_sorted && !drops_bits && push.key.mask_high == ALL_ONES && !usesNumpyOrder();
}
