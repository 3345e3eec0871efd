#version 450
// Sorts blocks of keys as a user of the public header would, and writes the keys and their positions.
#define VKS_LANES 32
#ifdef VKS_NATIVE_SUBGROUPS
#define VKS_SHUFFLES 1
#else
#define VKS_SHUFFLES 0
#endif
#include "lib/vksort.glsl"
#include "yardstick.glsl"

layout(binding = 0) buffer Keys { uint all_keys[]; };
layout(binding = 1) writeonly buffer Positions { uint all_positions[]; };

void sortBlock(uint first, uint count) {
    uint keys[VKS_ITEMS], positions[VKS_ITEMS];
    [[unroll]] for (uint i = 0; i < VKS_ITEMS; ++i) keys[i] = all_keys[first + min(vksPosition(i), count - 1)];
    vksWorkgroupSort(keys, positions, count);
    [[unroll]] for (uint i = 0; i < VKS_ITEMS; ++i) {
        if (vksPosition(i) < count) {
            all_keys[first + vksPosition(i)] = keys[i];
            all_positions[first + vksPosition(i)] = positions[i];
        }
    }
}

void main() {
    uint first = firstInvocation() * VKS_ITEMS;
    if (first < key_count) sortBlock(first, min(key_count - first, VKS_GROUP_SIZE * VKS_ITEMS));
}
