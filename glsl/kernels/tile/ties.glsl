// Orders neighbours whose words tie on some bits of their keys, by odd-even rounds on the whole keys.
// Such ties are rare, so each invocation keeps a mask of its blocked items and visits only those.
#ifndef TILE_TIES_GLSL
#define TILE_TIES_GLSL
#include "io/key_order.glsl"
#include "io/work.glsl"
#include "source.glsl"

const uint MOST_TIE_ROUNDS = 8;

bool hasSuccessor(Source source, uint slot) {
    return slot + 1 < VKS_TILE && runStart(source, slot + 1) <= slot && slotInUse(source, slot + 1);
}

// Padding ties with itself on the whole word, which no two words of a run do.
bool areTied(Source source, uint a, uint b) { return (a ^ b) - 1 < positionOf(source, VKS_ALL_ONES); }

bool tiesWithNext(Source source, VksTile tile, uint slot) {
    if (!hasSuccessor(source, slot)) return false;
    return areTied(source, vksLoad(vksCell(tile, slot)), vksLoad(vksCell(tile, slot + 1)));
}

uint findTies(Source source, VksTile tile) {
    uint ties = 0;
    uint first = vksInvocation() * VKS_ITEMS;
    if (first < tile.size) VKS_FOR_ITEMS(i) {
        uint next = i + 1 < VKS_ITEMS ? vksBlockedCell(tile, i + 1) : vksCell(tile, first + VKS_ITEMS);
        if (areTied(source, vksLoad(vksBlockedCell(tile, i)), vksLoad(next))) ties |= 1u << i;
    }
    return ties;
}

// Drops ties with padding or with the next run. Returns those that are part of a longer chain.
uint sortOutTies(Source source, VksTile tile, inout uint ties) {
    uint chained = 0;
    for (uint left = ties; left != 0; left &= left - 1) {
        uint item = findLSB(left);
        uint slot = vksInvocation() * VKS_ITEMS + item;
        if (!hasSuccessor(source, slot)) {
            ties ^= 1u << item;
        } else if (tiesWithNext(source, tile, slot + 1) || (slot > 0 && tiesWithNext(source, tile, slot - 1))) {
            chained |= 1u << item;
        }
    }
    return chained;
}

// Returns how many pairs it swapped.
uint swapInverted(Source source, VksTile tile, uint ties) {
    uint swaps = 0;
    for (; ties != 0; ties &= ties - 1) {
        uint slot = vksInvocation() * VKS_ITEMS + findLSB(ties);
        uint first = vksLoad(vksCell(tile, slot)), second = vksLoad(vksCell(tile, slot + 1));
        uvec2 first_key = loadSourceKey(source, sourceSlot(source, first, slot));
        uvec2 second_key = loadSourceKey(source, sourceSlot(source, second, slot));
        if (keyLess(sortKey(second_key), sortKey(first_key))) {
            vksStore(vksCell(tile, slot), second);
            vksStore(vksCell(tile, slot + 1), first);
            ++swaps;
        }
    }
    return swaps;
}

// Works on the words in the cells. Returns false if the ties are too many or too long for this to pay.
// Needs a barrier before. Ends with one, and then reads the places for scans.
bool repairTies(Source source, VksTile tile) {
    uint ties = findTies(source, tile);
    uint chained = sortOutTies(source, tile, ties);
    // Counts all ties in the low half and the chained ones in the high half.
    uint counts = vksSum(vksOtherScanAt(tile), bitCount(chained) << 16 | bitCount(ties));
    if (counts == 0) return true;
    trace(TRACE_TIE_REPAIR);
    if (isParked(source)) {
        // Other invocations have parked the keys.
        groupMemoryBarrier();
        barrier();
    }
    // The items at even slots.
    uint even = 0x55555555u << (vksInvocation() * VKS_ITEMS % 2);
    if (counts >> 16 > tile.size / 2) {
        // Long chains pay only if their keys are equal, which one look by each invocation shows.
        uint probed = chained & even, inverted = vksSum(vksScanAt(tile), swapInverted(source, tile, probed & -probed));
        if (inverted > tile.size / (4 * VKS_ITEMS)) {
            trace(TRACE_LONG_CHAINS);
            return false;
        }
    }
    uint visited = ties & (~chained | even);
    [[dont_unroll]] for (uint half_round = 0; half_round < 2 * MOST_TIE_ROUNDS; ++half_round) {
        uint swaps = swapInverted(source, tile, visited);
        visited = chained & (half_round % 2 == 0 ? ~even : even);
        if (half_round % 2 == 0) {
            barrier();
            if (counts >> 16 == 0) return true;
        } else {
            uint unsettled = vksSum(vksScanAt(tile), swaps);
            if (unsettled == 0) return true;
            // Short chains settle fast. Swaps that hardly become fewer come from long ones.
            if (unsettled > max(tile.size >> (3 + half_round / 2), 16)) break;
        }
    }
    return false;
}
#endif
