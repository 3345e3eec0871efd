// Stores a tile of 16-bit keys that is grouped by digit. Two keys of one digit that share a word of the output take one
// plain store. Only the first and the last key of a digit can be left over, and the digit's own invocation stores those.
#ifndef RADIX_HALF_RUNS_GLSL
#define RADIX_HALF_RUNS_GLSL
#include "io/elements.glsl"

// Of the slots 2n and 2n + 1, only one can start a word that two keys fill, and the key of the odd slot is in it.
// `offsets_at` holds for each digit the way from a slot to its index.
void storeWordAround(VksTile tile, uint offsets_at, uint odd_slot) {
    uint own = vksLoad(vksCell(tile, odd_slot));
    uint place = firstOutputKey() + vksLoad(offsets_at + (own & ~KEY_HALF)) + odd_slot;
    bool is_first = place % 2 == 0;
    uint other_slot = is_first ? odd_slot + 1 : odd_slot - 1, other = vksLoad(vksCell(tile, other_slot));
    uint word = is_first ? other & KEY_HALF | own >> 16 : own & KEY_HALF | other >> 16;
    if (all(bvec2(((own ^ other) & ~KEY_HALF) == 0, other_slot < tile.size))) OutputKey_narrow[place / 2] = word;
}

void storeLeftOver(VksTile tile, Span slots, uint first_index) {
    uint last = slots.size - 1, first_place = firstOutputKey() + first_index;
    if (first_place % 2 == 1) storeKey(first_index, uvec2(vksLoad(vksCell(tile, slots.begin)), 0));
    if ((first_place + last) % 2 == 0) storeKey(first_index + last, uvec2(vksLoad(vksCell(tile, slots.begin + last)), 0));
}

// The keys of this invocation's own digit have `own_slots`, and go to `first_index`. Starts with a barrier.
void storeHalfRuns(VksTile tile, uint offsets_at, uint digits[VKS_ITEMS], uvec2 keys[VKS_ITEMS], Span own_slots,
                   uint first_index) {
    barrier();
    VKS_FOR_ITEMS(i) vksStore(vksStripedCell(tile, i), keys[i].x & KEY_HALF | digits[i]);
    barrier();
    VKS_UNROLL(i, (VKS_ITEMS + 1) / 2) {
        uint odd_slot = 2 * (i * VKS_GROUP_SIZE + vksInvocation()) + 1;
        if (odd_slot < tile.size) storeWordAround(tile, offsets_at, odd_slot);
    }
    if (own_slots.size > 0) storeLeftOver(tile, own_slots, first_index);
}
#endif
