// The steps of the bitonic network between the blocked words of neighbouring lanes, by shuffle.
#ifndef VKS_LANE_NETWORK_GLSL
#define VKS_LANE_NETWORK_GLSL
#include "subgroup.glsl"

uint vksKeepOne(uint own, uint other, bool larger) { return mix(min(own, other), max(own, other), larger); }

// The first step of a merge across 2^lane_bits lanes.
void vksMirrorByShuffle(inout uint words[VKS_ITEMS], uint lane_bits) {
    uint partner = (1u << lane_bits) - 1;
    bool larger = (vksLane() >> (lane_bits - 1) & 1) != 0;
    VKS_UNROLL(i, VKS_ITEMS / 2) {
        uint front = vksShuffleXor(words[i], partner);
        uint back = vksShuffleXor(words[VKS_ITEMS - 1 - i], partner);
        words[i] = vksKeepOne(words[i], back, larger);
        words[VKS_ITEMS - 1 - i] = vksKeepOne(words[VKS_ITEMS - 1 - i], front, larger);
    }
}

void vksHalveByShuffle(inout uint words[VKS_ITEMS], uint distance) {
    bool larger = (vksLane() & distance) != 0;
    VKS_FOR_ITEMS(i) words[i] = vksKeepOne(words[i], vksShuffleXor(words[i], distance), larger);
}
#endif
