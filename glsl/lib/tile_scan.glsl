// Prefix sums of a tile's cells.
#ifndef VKS_TILE_SCAN_GLSL
#define VKS_TILE_SCAN_GLSL
#include "tile.glsl"

// Replaces the first `blocks` blocks of VKS_ITEMS slots by their exclusive sums, and returns the total.
// Needs a barrier before. Ends with one, and then reads the words at vksScanAt.
uint vksScanCells(VksTile tile, uint blocks) {
    bool in_use = vksInvocation() < blocks;
    uint sum = 0;
    if (in_use) VKS_FOR_ITEMS(i) sum += vksLoad(vksBlockedCell(tile, i));
    uint before = vksExclusiveAdd(vksScanAt(tile), sum, blocks);
    if (in_use) VKS_FOR_ITEMS(i) {
        uint count = vksLoad(vksBlockedCell(tile, i));
        vksStore(vksBlockedCell(tile, i), before);
        before += count;
    }
    barrier();
    return vksScanTotal(vksScanAt(tile));
}
#endif
