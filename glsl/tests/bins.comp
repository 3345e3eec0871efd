#version 450
// bins.glsl.
#include "guards.glsl"
#include "lib/bins.glsl"

GUARDED_MEMORY(VKS_TILE_WORDS)

void main() {
    soilMemory();
    VksTile tile = givenTile(AT);
    uint words[VKS_ITEMS];
    getStriped(tile, 0, words);
    vksClearBins(tile);
    barrier();
    put(0, vksInvocation(), uint(vksSortByBins(tile, words, argument(2), argument(3), argument(4))));
    putCells(tile, 1);
    checkGuards();
}
