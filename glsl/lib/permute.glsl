// Reorders a striped tile of elements of one or two words, through its cells.
// Each function starts with a barrier, and the cells need another before they are written again.
#ifndef VKS_PERMUTE_GLSL
#define VKS_PERMUTE_GLSL
#include "tile.glsl"

void vksPermuteWords(VksTile tile, inout uint words[VKS_ITEMS], uint slots[VKS_ITEMS], bool scatters) {
    barrier();
    VKS_FOR_HELD(i, tile) vksStore(tile.at + (scatters ? slots[i] : vksSlot(tile, i)), words[i]);
    barrier();
    VKS_FOR_ITEMS(i) words[i] = 0;
    VKS_FOR_HELD(i, tile) words[i] = vksLoad(tile.at + (scatters ? vksSlot(tile, i) : slots[i]));
}

// The words go through arrays of their own: RADV 26.1 crashes on code that replaces one word of each element.
void vksPermute(VksTile tile, inout uvec2 elements[VKS_ITEMS], uint words, uint slots[VKS_ITEMS], bool scatters) {
    uint low[VKS_ITEMS], high[VKS_ITEMS];
    VKS_FOR_ITEMS(i) low[i] = elements[i].x;
    VKS_FOR_ITEMS(i) high[i] = elements[i].y;
    vksPermuteWords(tile, low, slots, scatters);
    if (words == 2) vksPermuteWords(tile, high, slots, scatters);
    VKS_FOR_ITEMS(i) elements[i] = uvec2(low[i], high[i]);
}

// Each item takes the element of its slot in `sources`.
void vksGather(VksTile tile, inout uvec2 elements[VKS_ITEMS], uint words, uint sources[VKS_ITEMS]) {
    vksPermute(tile, elements, words, sources, false);
}

// Each element goes to its slot in `targets`.
void vksScatter(VksTile tile, inout uvec2 elements[VKS_ITEMS], uint words, uint targets[VKS_ITEMS]) {
    vksPermute(tile, elements, words, targets, true);
}
#endif
