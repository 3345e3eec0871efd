#version 450
// Lists up to 512 points from the nearest to the farthest, without their distances ever leaving the chip.
#define VKS_GROUP_SIZE 128
#define VKS_ITEMS 4
#define VKS_LANES 32
#define VKS_SHUFFLES 0
#include "vksort.glsl"

layout(local_size_x = VKS_GROUP_SIZE) in;
layout(binding = 0) readonly buffer Points { vec2 points[]; };
layout(binding = 1) writeonly buffer Order { uint order[]; };

void main() {
    uint count = points.length();
    uint keys[VKS_ITEMS], positions[VKS_ITEMS];
    [[unroll]] for (uint i = 0; i < VKS_ITEMS; ++i) {
        vec2 point = points[min(vksPosition(i), count - 1)];
        // The bits of floats that are not negative order as the floats do.
        keys[i] = floatBitsToUint(dot(point, point));
    }
    vksWorkgroupSort(keys, positions, count);
    [[unroll]] for (uint i = 0; i < VKS_ITEMS; ++i) {
        if (vksPosition(i) < count) order[vksPosition(i)] = positions[i];
    }
}
