#version 450
// vksort.glsl, and through it key_sort.glsl and low_halves.glsl. Each function follows another with no barrier between.

// One module serves every width and workgroup size, unless they are given:
// the checks in the header read a name that is no macro as 0.
#ifndef VKS_LANES
#define VKS_GROUP_SIZE (32 + more_invocations)
#define VKS_LANES (4 + more_lanes)
layout(constant_id = 1) const uint group_size = 32;
layout(constant_id = 2) const uint lanes = 4;
const uint more_invocations = group_size - 32, more_lanes = lanes - 4;
#endif
#ifdef VKS_NATIVE_SUBGROUPS
#define VKS_SHUFFLES 1
#else
#define VKS_SHUFFLES 0
#endif
#include "lib/vksort.glsl"
#include "cases.glsl"

void main() {
    [[dont_unroll]] for (uint round = 0; round < argument(1); ++round) {
        uint keys[VKS_ITEMS], positions[VKS_ITEMS], total;
        uint row = 5 * round;
        VKS_FOR_ITEMS(i) keys[i] = given(round, vksPosition(i));
        vksWorkgroupSort(keys, positions, argument(0));
        VKS_FOR_ITEMS(i) put(row, vksPosition(i), keys[i]);
        VKS_FOR_ITEMS(i) put(row + 1, vksPosition(i), positions[i]);

        put(row + 2, vksInvocation(), vksWorkgroupScan(given(round, vksInvocation()), total));
        put(row + 3, vksInvocation(), total);

        getBlocked(round, keys);
        vksSubgroupSort(keys);
        putBlocked(row + 4, keys);
    }
}
