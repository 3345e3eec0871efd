// Words of | leading bits of a key | its position | lack the key's last bits. A table keeps each key's low 16 bits,
// to order the words that tie and to make the keys whole again. Whole keys would leave room for fewer workgroups.
//
// Shared memory: VKS_LOW_HALVES_WORDS from `at`, as | two items of an invocation in each word | vote |.
// The tile is padded, and VKS_ITEMS is a power of two, from 2.
#ifndef VKS_LOW_HALVES_GLSL
#define VKS_LOW_HALVES_GLSL
#include "tile.glsl"

const uint VKS_LOW_HALVES_WORDS = VKS_TILE / 2 + 1;
const uint VKS_POSITION_BITS = VKS_LOG2(VKS_TILE);
// A round costs a fraction of one counting pass, and orders chains of two more ties.
const uint VKS_MOST_TIE_ROUNDS = 4;

uint vksTieVoteAt(uint at) { return at + VKS_TILE / 2; }

// The keys are striped. Needs a barrier before, and after.
void vksKeepLowHalves(uint at, uint keys[VKS_ITEMS]) {
    uint first = at + vksSubgroup() * (VKS_LANES * VKS_ITEMS / 2) + vksLane();
    VKS_UNROLL(i, VKS_ITEMS / 2) vksStore(first + i * VKS_LANES, bitfieldInsert(keys[2 * i], keys[2 * i + 1], 16, 16));
    if (vksInvocation() == 0) vksStore(vksTieVoteAt(at), 0);
}

// That of the key whose position the word ends in.
uint vksLowHalf(uint at, uint word) {
    uint pair = vksLoad(at + word % VKS_TILE / (2 * VKS_LANES) * VKS_LANES + word % VKS_LANES);
    return (word & VKS_LANES) != 0 ? pair >> 16 : pair & 0xFFFF;
}

// A bit for each blocked item whose leading bits are those of the next slot.
uint vksFindTies(VksTile tile) {
    uint first = vksInvocation() * VKS_ITEMS;
    uint ties = 0;
    VKS_FOR_ITEMS(i) {
        uint next = i + 1 < VKS_ITEMS ? vksBlockedCell(tile, i + 1) : vksCell(tile, first + VKS_ITEMS);
        ties |= uint((vksLoad(vksBlockedCell(tile, i)) ^ vksLoad(next)) < VKS_TILE) << i;
    }
    return ties & ((1u << clamp(int(tile.size - 1 - first), 0, int(VKS_ITEMS))) - 1);
}

// Returns whether any of these ties is out of order.
bool vksVisitTies(VksTile tile, uint at, uint ties, bool swaps) {
    bool found = false;
    for (; ties != 0; ties &= ties - 1) {
        uint slot = vksInvocation() * VKS_ITEMS + findLSB(ties);
        uint first = vksLoad(vksCell(tile, slot)), second = vksLoad(vksCell(tile, slot + 1));
        if (vksLowHalf(at, second) < vksLowHalf(at, first)) {
            found = true;
            if (swaps) vksStore(vksCell(tile, slot), second);
            if (swaps) vksStore(vksCell(tile, slot + 1), first);
        }
    }
    return found;
}

// Orders the sorted words in the cells by whole keys, or returns false if their ties are too long. Either way equal
// keys keep their order. Call it once after vksKeepLowHalves. Needs a barrier before. Ends with one.
bool vksRepairTies(VksTile tile, uint at) {
    uint ties = vksFindTies(tile);
    bool is_sorted;
    [[dont_unroll]] for (uint round = 1;; ++round) {
        if (vksVisitTies(tile, at, ties, false)) vksAtomicMax(vksTieVoteAt(at), round);
        barrier();
        is_sorted = vksLoad(vksTieVoteAt(at)) != round;
        if (is_sorted || round > VKS_MOST_TIE_ROUNDS) break;
        [[dont_unroll]] for (uint parity = 0; parity < 2; ++parity) {
            vksVisitTies(tile, at, ties & 0x55555555u << parity, true);
            barrier();
        }
    }
    return is_sorted;
}
#endif
