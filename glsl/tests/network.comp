#version 450
// network.glsl, and through it lane_network.glsl and register_network.glsl.
#include "guards.glsl"
#include "lib/network.glsl"

layout(constant_id = 4) const uint SHUFFLE_BITS = 0;
layout(constant_id = 5) const uint WRITTEN_MERGES = 0;

GUARDED_MEMORY(VKS_TILE_WORDS)

void main() {
    soilMemory();
    VksTile tile = vksNetworkTile(AT);
    VksNetwork network = VksNetwork(VksComparer(true, argument(1)), SHUFFLE_BITS, WRITTEN_MERGES);
    uint words[VKS_ITEMS];
    getBlocked(0, words);
    vksSortByNetwork(tile, network, words, argument(0));
    vksWriteBlocked(tile, words);
    barrier();
    putCells(tile, 0);
    checkGuards();
}
