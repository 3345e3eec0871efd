// Subgroup operations, native or emulated in shared memory at any width.
//
// Call them from every invocation of the workgroup, or in straight code under vksSubgroupIsNeeded: lanes that have
// taken different branches are only promised to meet again where the whole workgroup does.
#ifndef VKS_SUBGROUP_GLSL
#define VKS_SUBGROUP_GLSL
#include "math.glsl"
#include "shared.glsl"

#ifdef VKS_NATIVE_SUBGROUPS

// For `distance` = first, 2 * first and so on, below `end`.
#define VKS_FOR_DISTANCES(first, end) [[unroll]] for (uint distance = first; distance < (end); distance *= 2)

uint vksLane() { return gl_SubgroupInvocationID; }
uint vksSubgroup() { return gl_SubgroupID; }
uint vksShuffle(uint value, uint lane) { return subgroupShuffle(value, lane); }
uint vksShuffleXor(uint value, uint mask) { return subgroupShuffleXor(value, mask); }
uint vksBroadcastFirst(uint value) { return subgroupBroadcast(value, 0); }

// Not subgroupInclusiveAdd: see "Subgroups" in docs/algorithm.md.
uint vksSubgroupInclusiveAdd(uint value) {
    uint inclusive = value;
    VKS_FOR_DISTANCES(1, VKS_LANES) {
        uint other = subgroupShuffleXor(value, distance);
        inclusive = mix(inclusive, inclusive + other, (vksLane() & distance) != 0);
        value += other;
    }
    return inclusive;
}

// Only the last lane is sure to get the sum.
uint vksSubgroupSum(uint value) {
    VKS_FOR_DISTANCES(1, VKS_LANES) value += subgroupShuffleXor(value, distance);
    return value;
}

// Whether this subgroup must follow where the workgroup's first `invocations` go.
bool vksSubgroupIsNeeded(uint invocations) { return vksSubgroup() * VKS_LANES < invocations; }

#else

uint vksLane() { return gl_LocalInvocationIndex % VKS_LANES; }
uint vksSubgroup() { return gl_LocalInvocationIndex / VKS_LANES; }

void vksOfferToLanes(uint value) {
    barrier();
    vksStore(vksExchangeAt() + gl_LocalInvocationIndex, value);
    barrier();
}

uint vksOfferedBy(uint lane) { return vksLoad(vksExchangeAt() + vksSubgroup() * VKS_LANES + lane); }

uint vksShuffle(uint value, uint lane) {
    vksOfferToLanes(value);
    return vksOfferedBy(lane);
}

uint vksShuffleXor(uint value, uint mask) { return vksShuffle(value, vksLane() ^ mask); }
uint vksBroadcastFirst(uint value) { return vksShuffle(value, 0); }

uint vksSubgroupInclusiveAdd(uint value) {
    vksOfferToLanes(value);
    [[dont_unroll]] for (uint lane = 0; lane < vksLane(); ++lane) value += vksOfferedBy(lane);
    return value;
}

uint vksSubgroupSum(uint value) { return vksSubgroupInclusiveAdd(value); }

// Emulated operations hold barriers.
bool vksSubgroupIsNeeded(uint invocations) { return true; }

#endif

// The same `value`, given a number below 2^31 that differs between lanes. An atomic whose operand a compiler knows to be
// the same in all lanes gets a vote and a branch around it, which takes longer than the atomic.
uint vksUnlikeInLanes(uint value, uint number) { return value + vksHiddenZero(number); }

// Use this in place of gl_LocalInvocationIndex, to which lanes have no defined relation.
uint vksInvocation() { return vksSubgroup() * VKS_LANES + vksLane(); }
#endif
