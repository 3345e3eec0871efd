#version 450
// Adds up the tiles of one strip. The first strip also clears the total, which sum_scan.comp raises.
#include "sum_tiles.glsl"

VKS_SHARED_MEMORY(2 * VKS_SCAN_WORDS)

void main() {
    Strips strips = divideIntoStrips(keyCount());
    uint strip = workgroupIndex();
    if (strip >= strips.count) return;
    if (strip == 0 && vksInvocation() == 0) clearTotal();
    uint first = strip * strips.tiles_per_strip;
    uint end = min(first + strips.tiles_per_strip, strips.tiles);
    uint total = 0;
    for (uint index = first; index < end; ++index) {
        uvec4 quads[VKS_ITEMS];
        loadQuads(vksTileInLoop(vksPaddedTile(0, VKS_TILE), index), wordsOfTile(strips, index), quads);
        uint sum = 0;
        VKS_FOR_ITEMS(i) sum += sumOf(quads[i]);
        if (vksInvocation() == 0) WORK(tileEntry(index)) = total;
        total += vksSum(index % 2 * VKS_SCAN_WORDS, sum);
    }
    if (vksInvocation() == 0) WORK(stripEntry(strip)) = total;
}
