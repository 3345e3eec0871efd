// Reorders a striped tile of elements of one or two words, through its cells.
// Each function starts with a barrier, and the cells need another before they are written again.
#ifndef VKS_PERMUTE_GLSL
#define VKS_PERMUTE_GLSL
#include "tile.glsl"

void vksPermuteWord(VksTile tile, inout uvec2 elements[VKS_ITEMS], uint word, uint slots[VKS_ITEMS], bool scatters) {
    barrier();
    VKS_FOR_HELD(i, tile) vksStore(tile.at + (scatters ? slots[i] : vksSlot(tile, i)), elements[i][word]);
    barrier();
    VKS_FOR_ITEMS(i) elements[i][word] = 0;
    VKS_FOR_HELD(i, tile) elements[i][word] = vksLoad(tile.at + (scatters ? vksSlot(tile, i) : slots[i]));
}

// Each item takes the element of its slot in `sources`.
void vksGather(VksTile tile, inout uvec2 elements[VKS_ITEMS], uint words, uint sources[VKS_ITEMS]) {
    vksPermuteWord(tile, elements, 0, sources, false);
    if (words == 2) vksPermuteWord(tile, elements, 1, sources, false);
}

// Each element goes to its slot in `targets`.
void vksScatter(VksTile tile, inout uvec2 elements[VKS_ITEMS], uint words, uint targets[VKS_ITEMS]) {
    vksPermuteWord(tile, elements, 0, targets, true);
    if (words == 2) vksPermuteWord(tile, elements, 1, targets, true);
}
#endif
