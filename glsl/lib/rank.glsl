// One step of a counting sort: gives each item of a striped tile its slot in the order of a digit.
//
// The counters take the tile's first cells. A set has a 16-bit counter for each digit value, and a word holds those of
// two sets. A value's words follow each other, and their number is odd, so that neighbouring values meet in no bank:
//
//   value 0: | sets 1, 0 | sets 3, 2 | unused |   value 1: | sets 1, 0 | sets 3, 2 | unused |   ...
//
// For a stable order each subgroup counts in a set of its own. Where there is room for too few sets, neighbouring
// subgroups share one and take turns. That is enough if lanes that hit one counter are served in order. Devices do
// so, but Vulkan does not promise it, so whoever needs stability checks the result with vksSettle.
#ifndef VKS_RANK_GLSL
#define VKS_RANK_GLSL
#include "tile.glsl"

// The words that each invocation clears and scans. An odd number spreads them over the banks.
const uint VKS_OWN_COUNTERS = VKS_MIN(VKS_ITEMS | 1, VKS_GROUP_SIZE > 256 ? 7 : 9);
// No digit may have more values than this. A spare counter for each lane follows.
const uint VKS_COUNTER_WORDS = VKS_MIN(VKS_OWN_COUNTERS * VKS_GROUP_SIZE, VKS_CELL_WORDS - VKS_LANES);

struct VksCounters {
    uint at;
    uint values;
    // Words for each value.
    uint stride;
    // 2 to this power subgroups share a set.
    uint sharer_bits;
    uint turns;
    // A constant. Without crowds, ranking takes fewer instructions, and longer where many lanes have one digit.
    bool finds_crowds;
};

VksCounters vksCounters(VksTile tile, uint values, bool stable) {
    const uint MOST_SHARER_BITS = VKS_MAX(VKS_LOG2(VKS_SUBGROUPS), 1) - 1;
    uint word_bits = 0;
    VKS_UNROLL(bit, MOST_SHARER_BITS) word_bits += uint(values <= VKS_COUNTER_WORDS / ((2u << bit) + 1));
    uint sharer_bits = MOST_SHARER_BITS - word_bits;
    return VksCounters(tile.at, values, 1u << word_bits | 1, sharer_bits, stable ? 1u << sharer_bits : 1, true);
}

// The cells need a barrier before, and after.
void vksClearCounters(VksCounters counters) {
    VKS_UNROLL(i, VKS_OWN_COUNTERS) vksStore((counters.at + vksInvocation()) + i * VKS_GROUP_SIZE, 0);
}

// Turns each count into the first slot of what it counted.
void vksScanCounters(VksTile tile, VksCounters counters) {
    uint invocations = (counters.values * counters.stride + VKS_OWN_COUNTERS - 1) / VKS_OWN_COUNTERS;
    uint first = counters.at + vksInvocation() * VKS_OWN_COUNTERS;
    uint sums = 0;
    if (vksInvocation() < invocations) VKS_UNROLL(i, VKS_OWN_COUNTERS) sums += vksLoad(first + i);
    // A product with this has the sum of both halves in its high half.
    const uint BOTH_HALVES = 0x10001;
    uint before = vksExclusiveAdd(vksScanAt(tile), sums * BOTH_HALVES >> 16, invocations);
    if (vksInvocation() < invocations) VKS_UNROLL(i, VKS_OWN_COUNTERS) {
        uint counts = vksLoad(first + i);
        vksStore(first + i, before * BOTH_HALVES + (counts << 16));
        before += counts * BOTH_HALVES >> 16;
    }
    barrier();
}

uint vksOwnSet(VksCounters counters) { return vksSubgroup() >> counters.sharer_bits; }
uint vksSpareCounter(VksCounters counters) { return counters.at + VKS_COUNTER_WORDS + vksLane(); }

uint vksOwnCounter(VksCounters counters, uint digit) {
    return digit * counters.stride + (counters.at + vksOwnSet(counters) / 2);
}

// Lanes that hit one counter wait for each other, and nearly sorted or equal keys give most of a subgroup one digit.
// The items of such a crowd count on the spare counters instead, and get their ranks from ballots.
struct VksCrowd {
    bool exists;
    uint digit;
    // In the last lane: how many items the crowd has, and later the word that its counter held before them.
    uint count;
};

bool vksIsInCrowd(VksTile tile, VksCrowd crowd, uint digit, uint item) {
    return all(bvec2(digit == crowd.digit, vksInUse(tile, item)));
}

VksCrowd vksDivertCrowd(VksTile tile, VksCounters counters, uint digits[VKS_ITEMS], inout uint targets[VKS_ITEMS]) {
    VksCrowd crowd = VksCrowd(false, 0, 0);
#ifdef VKS_NATIVE_SUBGROUPS
    crowd.digit = vksBroadcastFirst(digits[VKS_BAND_ITEMS / 2]);
    uint votes = subgroupBallotBitCount(subgroupBallot(digits[0] == crowd.digit)) +
                 subgroupBallotBitCount(subgroupBallot(digits[VKS_BAND_ITEMS - 1] == crowd.digit));
    crowd.exists = counters.finds_crowds && votes >= VKS_LANES * 3 / 4;
    if (crowd.exists) {
        VKS_FOR_ITEMS(i) {
            bool is_member = vksIsInCrowd(tile, crowd, digits[i], i);
            targets[i] = mix(targets[i], vksSpareCounter(counters), is_member);
            crowd.count += uint(is_member);
        }
        crowd.count = vksSubgroupSum(crowd.count);
    }
#endif
    return crowd;
}

void vksRankCrowd(VksTile tile, VksCrowd crowd, uint one, uint digits[VKS_ITEMS], inout uint counts[VKS_ITEMS]) {
#ifdef VKS_NATIVE_SUBGROUPS
    uint before = vksShuffle(crowd.count, VKS_LANES - 1);
    VKS_FOR_ITEMS(i) {
        bool is_member = vksIsInCrowd(tile, crowd, digits[i], i);
        uvec4 members = subgroupBallot(is_member);
        counts[i] = mix(counts[i], before + subgroupBallotExclusiveBitCount(members) * one, is_member);
        before += subgroupBallotBitCount(members) * one;
    }
#endif
}

// The first half of vksRankByDigit. It gives each item the word that its counter held before. Ends with a barrier.
VksCrowd vksCountDigits(VksTile tile, VksCounters counters, uint digits[VKS_ITEMS], inout uint counts[VKS_ITEMS]) {
    VKS_FOR_ITEMS(i) counts[i] = vksOwnCounter(counters, digits[i]);
    uint one = vksUnlikeInLanes(1u << vksOwnSet(counters) % 2 * 16, counts[0]), turn = 0;
    VksCrowd crowd = vksDivertCrowd(tile, counters, digits, counts);
    VKS_FOR_ITEMS_IF_SHORT(i, tile) counts[i] = mix(vksSpareCounter(counters), counts[i], vksInUse(tile, i));
    [[dont_unroll]] do {
        if ((vksSubgroup() & counters.turns - 1) == turn) {
            VKS_FOR_HELD(i, tile) counts[i] = vksAtomicAdd(counts[i], one);
            if (crowd.exists && vksLane() == VKS_LANES - 1) {
                crowd.count = vksAtomicAdd(vksOwnCounter(counters, crowd.digit), crowd.count * one);
            }
        }
        barrier();
    } while (++turn < counters.turns);
    vksScanCounters(tile, counters);
    return crowd;
}

// The second half, which turns the `counts` into slots.
void vksFindSlots(VksTile tile, VksCounters counters, VksCrowd crowd, uint digits[VKS_ITEMS],
                  inout uint counts[VKS_ITEMS]) {
    uint first_bit = vksOwnSet(counters) % 2 * 16;
    if (crowd.exists) vksRankCrowd(tile, crowd, 1u << first_bit, digits, counts);
    VKS_FOR_HELD(i, tile) counts[i] = (counts[i] + vksLoad(vksOwnCounter(counters, digits[i]))) >> first_bit & 0xFFFF;
    VKS_FOR_ITEMS_IF_SHORT(i, tile) counts[i] = mix(vksSlot(tile, i), counts[i], vksInUse(tile, i));
}

// The digits of all held items are below the counters' values. Items that are not in use keep their slots.
// Needs cleared counters and a barrier before. The cells need another before they are written again.
void vksRankByDigit(VksTile tile, VksCounters counters, uint digits[VKS_ITEMS], inout uint slots[VKS_ITEMS]) {
    VksCrowd crowd = vksCountDigits(tile, counters, digits, slots);
    // Finding the counters again costs less than the registers to keep them.
    if (counters.finds_crowds) counters.stride += vksHiddenZero(vksLoad(vksScanAt(tile)));
    vksFindSlots(tile, counters, crowd, digits, slots);
}

// After vksRankByDigit, and until the cells are written: how many items have a digit below `value`.
uint vksItemsBelowDigit(VksTile tile, VksCounters counters, uint value) {
    uint first_slots = vksLoad(counters.at + min(value, counters.values - 1) * counters.stride);
    return mix(tile.size, first_slots & 0xFFFF, value < counters.values);
}
#endif
