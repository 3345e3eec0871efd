// Sums and minima over the workgroup.
//
// Shared memory: VKS_SCAN_WORDS from `at`. Each scan or reduction holds a barrier, and reads its words after that.
// So two in a row need different words, or a barrier between them.
#ifndef VKS_SCAN_GLSL
#define VKS_SCAN_GLSL
#include "math.glsl"
#include "subgroup.glsl"

const uint VKS_SCAN_WORDS = 4 * VKS_SUBGROUPS;

// The sum of what the first `subgroups` subgroups have stored.
uint vksSumOfSubgroups(uint at, uint subgroups) {
    uint sum = 0;
#ifdef VKS_NATIVE_SUBGROUPS
    const uint SHARERS = VKS_MIN(VKS_SUBGROUPS, VKS_LANES);
    VKS_UNROLL(i, VKS_SUBGROUPS / SHARERS) {
        uint subgroup = i * SHARERS + vksLane() % SHARERS;
        sum += mix(0u, vksLoad(at + subgroup), subgroup < subgroups);
    }
    VKS_FOR_DISTANCES(1, SHARERS) sum += vksShuffleXor(sum, distance);
#else
    [[dont_unroll]] for (uint subgroup = 0; subgroup < subgroups; ++subgroup) sum += vksLoad(at + subgroup);
#endif
    return sum;
}

// The sum of the values of all earlier invocations.
// Only the first `invocations` get it, and the others must pass 0. Subgroups that hold none of those just wait.
uint vksExclusiveAdd(uint at, uint value, uint invocations) {
    uint inclusive = 0;
    if (vksSubgroupIsNeeded(invocations)) inclusive = vksSubgroupInclusiveAdd(value);
    if (vksLane() == VKS_LANES - 1) vksStore(at + vksSubgroup(), inclusive);
    barrier();
    if (vksSubgroupIsNeeded(invocations)) inclusive += vksSumOfSubgroups(at, vksSubgroup());
    return inclusive - value;
}

// The sum of all values of the last scan at this place.
uint vksScanTotal(uint at) {
#ifdef VKS_NATIVE_SUBGROUPS
    // The same in every lane already, but now the compiler knows.
    return vksBroadcastFirst(vksSumOfSubgroups(at, VKS_SUBGROUPS));
#else
    return vksSumOfSubgroups(at, VKS_SUBGROUPS);
#endif
}

uint vksSum(uint at, uint value) {
    uint sum = vksSubgroupSum(value);
    if (vksLane() == VKS_LANES - 1) vksStore(at + vksSubgroup(), sum);
    barrier();
    return vksScanTotal(at);
}

// The least of each component.
uvec4 vksMin(uint at, uvec4 values) {
#ifdef VKS_NATIVE_SUBGROUPS
    // After two exchanges each lane looks after one component, so that one shuffle serves all four.
    bvec2 odd = bvec2((vksLane() & 1) != 0);
    uvec2 given = mix(values.yw, values.xz, odd);
    uvec2 kept = min(mix(values.xz, values.yw, odd), uvec2(vksShuffleXor(given.x, 1), vksShuffleXor(given.y, 1)));
    kept = mix(kept, kept.yx, bvec2((vksLane() & 2) != 0));
    uint least = min(kept.x, vksShuffleXor(kept.y, 2));
    VKS_FOR_DISTANCES(4, VKS_LANES) least = min(least, vksShuffleXor(least, distance));
    if (vksLane() < 4) vksStore(at + 4 * vksSubgroup() + vksLane(), least);
    barrier();
    const uint SHARERS = VKS_MIN(VKS_SCAN_WORDS, VKS_LANES);
    VKS_UNROLL(i, VKS_SCAN_WORDS / SHARERS) least = min(least, vksLoad(at + i * SHARERS + vksLane() % SHARERS));
    VKS_FOR_DISTANCES(4, SHARERS) least = min(least, vksShuffleXor(least, distance));
    return uvec4(subgroupBroadcast(least, 0), subgroupBroadcast(least, 1), subgroupBroadcast(least, 2),
                 subgroupBroadcast(least, 3));
#else
    if (vksInvocation() < 4) vksStore(at + vksInvocation(), VKS_ALL_ONES);
    barrier();
    VKS_UNROLL(i, 4) vksAtomicMin(at + i, values[i]);
    barrier();
    return uvec4(vksLoad(at), vksLoad(at + 1), vksLoad(at + 2), vksLoad(at + 3));
#endif
}
#endif
