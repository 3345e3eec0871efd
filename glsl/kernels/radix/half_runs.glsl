// Groups a tile of 16-bit keys by digit, and stores it. A key fits one word with the slot that it comes from, so the two
// move together. Two keys of one digit that share a word of the output take one plain store. Only the first and the last
// key of a digit can be left over, and the digit's own invocation stores those.
#ifndef RADIX_HALF_RUNS_GLSL
#define RADIX_HALF_RUNS_GLSL
#include "digit.glsl"
#include "io/elements.glsl"
#include "lib/counting_sort.glsl"

uint digitIn(uint word) { return sortKey(uvec2(word & KEY_HALF, 0)).x >> radix().shift & (digitValues() - 1); }

// Stores the keys in the cells that share a word, and reads the striped `words` and their `digits`.
// Returns a bit for each item that belongs after the next slot's.
uint storePairsOfHalves(VksTile tile, uint offsets_at, inout uint words[VKS_ITEMS], inout uint digits[VKS_ITEMS]) {
    uint next[VKS_ITEMS], places[VKS_ITEMS], paired = 0, inverted = 0;
    vksReadStriped(tile, words);
    VKS_FOR_ITEMS(i) next[i] = vksLoad(vksCell(tile, tile.own_slot + 1, vksItemOffset(i)));
    VKS_FOR_ITEMS(i) {
        digits[i] = digitIn(words[i]);
        bool is_paired = all(bvec2(digits[i] == digitIn(next[i]), vksIsBelow(tile, i, tile.size - 1)));
        if (all(bvec2(is_paired, words[i] << 16 > next[i] << 16))) inverted |= 1u << i;
        if (is_paired) paired |= 1u << i;
    }
    VKS_FOR_ITEMS(i) places[i] = firstOutputKey() + tile.own_slot + vksLoad(offsets_at + digits[i]);
    VKS_FOR_ITEMS(i) if ((paired >> i & ~places[i] & 1) != 0) {
        OutputKey_narrow[places[i] / 2 + vksItemOffset(i) / 2] = next[i] & KEY_HALF | words[i] >> 16;
    }
    return inverted;
}

void swapWithNextSlots(VksTile tile, uint items) {
    for (; items != 0; items &= items - 1) {
        uint slot = vksSlot(tile, findLSB(items)), own = vksLoad(vksCell(tile, slot));
        vksStore(vksCell(tile, slot), vksLoad(vksCell(tile, slot + 1)));
        vksStore(vksCell(tile, slot + 1), own);
    }
}

// Does what findStableOrigins does, and stores all keys but those left over. `offsets_at` holds for each digit the way
// from a slot to its index. Starts and ends with a barrier.
void groupAndStoreHalves(VksTile tile, uint offsets_at, uvec2 keys[VKS_ITEMS], inout uint digits[VKS_ITEMS],
                         inout uint slots[VKS_ITEMS]) {
    uint words[VKS_ITEMS];
    VKS_FOR_ITEMS(i) words[i] = (keys[i].x + tile.own_slot) + vksItemOffset(i);
    vksPlace(tile, words, slots);
    // As in vksSettle. A later round stores to the same places, from the same invocations.
    [[dont_unroll]] for (uint round = 1;; ++round) {
        uint inverted = storePairsOfHalves(vksTileInLoop(tile, round), offsets_at, words, digits);
        if (inverted != 0) vksAtomicMax(vksVoteAt(tile), round);
        barrier();
        if (vksLoad(vksVoteAt(tile)) != round) break;
        trace(TRACE_SETTLED_RANKS);
        if (vksLane() % 2 == round % 2) swapWithNextSlots(tile, inverted);
        barrier();
    }
    VKS_FOR_ITEMS(i) slots[i] = words[i] & ~KEY_HALF;
}

// The keys of this invocation's own digit have `slots`, and go to `first_index`.
void storeLeftOver(VksTile tile, Span slots, uint first_index) {
    if (slots.size == 0) return;
    uint last = slots.size - 1, first_place = firstOutputKey() + first_index;
    if (first_place % 2 == 1) storeKey(first_index, uvec2(vksLoad(vksCell(tile, slots.begin)), 0));
    if ((first_place + last) % 2 == 0) storeKey(first_index + last, uvec2(vksLoad(vksCell(tile, slots.begin + last)), 0));
}
#endif
