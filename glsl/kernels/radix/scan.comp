#version 450
// Scans the column of one digit value.
#include "digit.glsl"
#include "lib/tile_scan.glsl"

VKS_SHARED_MEMORY(VKS_TILE_WORDS)

void main() {
    uint digit = workgroupIndex();
    if (digit >= digitValues()) return;
    uint tiles = tileCount();
    uint total = 0;
    for (uint first = 0; first < tiles; first += VKS_TILE) {
        VksTile tile = vksPaddedTile(0, min(tiles - first, VKS_TILE));
        uint counts[VKS_ITEMS];
        VKS_FOR_ITEMS(i) counts[i] = WORK(tableEntry(digit, first + min(vksSlot(tile, i), tile.size - 1)));
        VKS_FOR_ITEMS(i) counts[i] = mix(0u, counts[i], vksInUse(tile, i));
        vksWriteStriped(tile, counts);
        barrier();
        uint sum = vksScanCells(tile, VKS_GROUP_SIZE);
        vksReadStriped(tile, counts);
        VKS_FOR_ITEMS(i) if (vksInUse(tile, i)) WORK(tableEntry(digit, first + vksSlot(tile, i))) = total + counts[i];
        total += sum;
    }
    if (vksInvocation() == 0) WORK(totalEntry(digit)) = total;
}
