// Sorts and a scan for your own compute shaders. docs/shaders.md is the manual.
// Only the names in this comment are public. All other files of this folder, and their names, are internal.
//
// Define these as plain numbers, with no suffix, and then include this file:
//
//   VKS_GROUP_SIZE  invocations in the one-dimensional workgroup: a power of two from 32 to 1024
//   VKS_ITEMS       keys that an invocation holds: 2, 4, 8 or 16, and at most 4096 in the workgroup
//   VKS_LANES       invocations in a subgroup: a power of two from 4 to 128, and at most VKS_GROUP_SIZE
//   VKS_SHUFFLES    1 if the pipeline's subgroups are full and of just that size, or 0 to emulate them on any device
//
// You get vksInvocation, vksPosition, vksWorkgroupSort, vksSubgroupSort and vksWorkgroupScan.
// All invocations of the workgroup must call the last three together. They bring their own shared memory and barriers.
#ifndef VKS_VKSORT_GLSL
#define VKS_VKSORT_GLSL

#if !defined(VKS_GROUP_SIZE) || !defined(VKS_ITEMS) || !defined(VKS_LANES) || !defined(VKS_SHUFFLES)
#error define VKS_GROUP_SIZE, VKS_ITEMS, VKS_LANES and VKS_SHUFFLES before you include vksort.glsl
#elif VKS_GROUP_SIZE < 32 || VKS_GROUP_SIZE > 1024 || (VKS_GROUP_SIZE & (VKS_GROUP_SIZE - 1)) != 0
#error VKS_GROUP_SIZE must be a power of two from 32 to 1024
#elif VKS_ITEMS != 2 && VKS_ITEMS != 4 && VKS_ITEMS != 8 && VKS_ITEMS != 16
#error VKS_ITEMS must be 2, 4, 8 or 16
#elif VKS_GROUP_SIZE * VKS_ITEMS > 4096
#error VKS_GROUP_SIZE times VKS_ITEMS must be at most 4096
#elif VKS_LANES < 4 || VKS_LANES > 128 || VKS_LANES > VKS_GROUP_SIZE || (VKS_LANES & (VKS_LANES - 1)) != 0
#error VKS_LANES must be a power of two from 4 to 128, and at most VKS_GROUP_SIZE
#elif VKS_SHUFFLES != 0 && VKS_SHUFFLES != 1
#error VKS_SHUFFLES must be 0 or 1
#endif

#undef VKS_NATIVE_SUBGROUPS
#if VKS_SHUFFLES
#define VKS_NATIVE_SUBGROUPS 1
#endif
#include "key_sort.glsl"
#include "network.glsl"

VKS_SHARED_MEMORY(VKS_KEY_SORT_WORDS)

// Where this invocation's item lies among the keys of vksWorkgroupSort, before and after.
uint vksPosition(uint item) { return vksSlot(vksPaddedTile(0, VKS_TILE), item); }

// Sorts the keys at positions below `count`, ascending and stably, and tells from which position each came.
// `count` is the same in all invocations. Items at other positions are ignored, and get meaningless results.
// `positions` is only written. As `out` it would crash a release of AMD's compiler.
void vksWorkgroupSort(inout uint keys[VKS_ITEMS], inout uint positions[VKS_ITEMS], uint count) {
    barrier();
    vksSortKeys(vksPaddedTile(0, clamp(count, 1u, VKS_TILE)), keys, positions);
}

// Sorts all keys of each subgroup, ascending. Its first invocation gets the least VKS_ITEMS, and so on.
void vksSubgroupSort(inout uint keys[VKS_ITEMS]) {
    const uint LANE_BITS = VKS_LOG2(VKS_LANES);
    // Written merges across more than 8 lanes would go through shared memory.
    VksNetwork network = VksNetwork(VKS_PLAIN_COMPARER, VKS_SHUFFLES * LANE_BITS, 3);
    vksSortByNetwork(vksNetworkTile(0), network, keys, VKS_ITEM_BITS + LANE_BITS);
}

// Returns the sum of the values of all invocations with a lower vksInvocation(). Sums wrap around.
uint vksWorkgroupScan(uint value, out uint total) {
    barrier();
    uint before = vksExclusiveAdd(0, value, VKS_GROUP_SIZE);
    total = vksScanTotal(0);
    return before;
}
#endif
