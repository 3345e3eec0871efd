// One step of a counting sort: gives each item of a striped tile its slot in the order of a digit.
//
// The counters take the tile's cells. A set has a 16-bit counter for each digit value, and two sets share a row:
//
//   row r:  | value 0 | value 1 | ... |        each word:  | set 2r + 1 | set 2r |
//
// For a stable order each subgroup counts in a set of its own. Where the cells hold too few sets, neighbouring
// subgroups share one and take turns. That is enough if lanes that hit one counter are served in order. Devices do
// so, but Vulkan does not promise it, so whoever needs stability checks the result with vksSettle.
#ifndef VKS_RANK_GLSL
#define VKS_RANK_GLSL
#include "tile.glsl"

// All fields must be constants.
struct VksCounters {
    // Digit values that a set has room for: a power of two, at most VKS_TILE.
    uint values;
    uint sets;
    uint turns;
};

VksCounters vksStableCounters(uint values) {
    uint sets = min(VKS_SUBGROUPS, 2 * (VKS_TILE / values));
    return VksCounters(values, sets, VKS_SUBGROUPS / sets);
}

// For items whose order within a digit value does not matter.
VksCounters vksUnstableCounters(uint values) { return VksCounters(values, 1, 1); }

uint vksCounterRows(VksCounters counters) { return (counters.sets + 1) / 2; }

// Each invocation clears and scans the counters of this many consecutive values.
uint vksOwnValues(VksCounters counters) { return max(counters.values / VKS_GROUP_SIZE, 1); }

// Its counters, in the order of the result.
#define VKS_FOR_OWN_COUNTERS(i, counters) VKS_UNROLL(i, vksOwnValues(counters) * vksCounterRows(counters))

uint vksOwnCounter(VksTile tile, VksCounters counters, uint i) {
    uint rows = vksCounterRows(counters);
    return (tile.at + vksInvocation() * vksOwnValues(counters)) + (i % rows * counters.values + i / rows);
}

// Clears the counters of the first `values` digit values. The cells need a barrier before, and after.
void vksClearCounters(VksTile tile, VksCounters counters, uint values) {
    if (vksInvocation() * vksOwnValues(counters) < values) {
        VKS_FOR_OWN_COUNTERS(i, counters) vksStore(vksOwnCounter(tile, counters, i), 0);
    }
}

// Turns each count into the first slot of what it counted.
void vksScanCounters(VksTile tile, VksCounters counters, uint values) {
    uint invocations = (values + vksOwnValues(counters) - 1) / vksOwnValues(counters);
    uint sums = 0;
    if (vksInvocation() < invocations) {
        VKS_FOR_OWN_COUNTERS(i, counters) sums += vksLoad(vksOwnCounter(tile, counters, i));
    }
    // A product with this has the sum of both halves in its high half.
    const uint BOTH_HALVES = 0x10001;
    uint before = vksExclusiveAdd(vksScanAt(tile), sums * BOTH_HALVES >> 16, invocations);
    if (vksInvocation() < invocations) VKS_FOR_OWN_COUNTERS(i, counters) {
        uint counts = vksLoad(vksOwnCounter(tile, counters, i));
        vksStore(vksOwnCounter(tile, counters, i), before * BOTH_HALVES + (counts << 16));
        before += counts * BOTH_HALVES >> 16;
    }
    barrier();
}

// Sorted or equal keys give a whole subgroup one digit, and its atomics would all wait for each other.
bool vksSubgroupHasOneDigit(VksTile tile, uint digits[VKS_ITEMS]) {
#ifdef VKS_NATIVE_SUBGROUPS
    uint first = vksBroadcastFirst(digits[0]);
    uint differences = 0;
    VKS_FOR_HELD(i, tile) differences |= digits[i] ^ first;
    return subgroupBallot(differences != 0) == uvec4(0);
#else
    return false;
#endif
}

// Counts the items in steps of `one`, and gives each the word that its counter held before.
void vksCountDigits(VksTile tile, uint turns, uint row_at, uint one, uint digits[VKS_ITEMS],
                    inout uint counts[VKS_ITEMS]) {
    bool has_one_digit = vksSubgroupHasOneDigit(tile, digits);
    VKS_FOR_ITEMS(i) counts[i] = 0;
    [[dont_unroll]] for (uint turn = 0; turn < turns; ++turn) {
        bool has_turn = vksSubgroup() % turns == turn;
        if (has_turn && !has_one_digit) {
            VKS_FOR_HELD(i, tile) counts[i] = vksAtomicAdd(row_at + digits[i], mix(0u, one, vksInUse(tile, i)));
        } else if (has_turn && vksLane() == 0 && tile.held > 0) {
            counts[0] = vksAtomicAdd(row_at + digits[0], uint(tile.held) * one);
        }
        barrier();
    }
#ifdef VKS_NATIVE_SUBGROUPS
    uint first = vksBroadcastFirst(counts[0]);
    if (has_one_digit) VKS_FOR_ITEMS(i) counts[i] = first + (vksLane() + vksItemOffset(i)) * one;
#endif
}

// The digits of all held items are below `values`. Items that are not in use keep their slots.
// Needs cleared counters and a barrier before. The cells need another before they are written again.
void vksRankByDigit(VksTile tile, VksCounters counters, uint values, uint digits[VKS_ITEMS],
                    inout uint slots[VKS_ITEMS]) {
    uint set = vksSubgroup() / (VKS_SUBGROUPS / counters.sets);
    uint row_at = tile.at + set / 2 * counters.values;
    uint first_bit = set % 2 * 16;
    vksCountDigits(tile, counters.turns, row_at, 1u << first_bit, digits, slots);
    vksScanCounters(tile, counters, values);
    VKS_FOR_HELD(i, tile) slots[i] = (slots[i] + vksLoad(row_at + digits[i])) >> first_bit & 0xFFFF;
    [[dont_flatten]] if (!vksInUse(tile, VKS_ITEMS - 1)) {
        VKS_FOR_ITEMS(i) slots[i] = mix(vksSlot(tile, i), slots[i], vksInUse(tile, i));
    }
}

// After vksRankByDigit, and until the cells are written: how many items have a digit below `value`.
uint vksItemsBelowDigit(VksTile tile, uint values, uint value) {
    return mix(tile.size, vksLoad(tile.at + min(value, values - 1)) & 0xFFFF, value < values);
}
#endif
