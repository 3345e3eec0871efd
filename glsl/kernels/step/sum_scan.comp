#version 450
// Writes the exclusive sums of a tile. The first tile needs nothing from sum_reduce.comp.
#include "lib/tile_scan.glsl"
#include "sum_tiles.glsl"

// Counts the invocations that saw a sum wrap, so that only the first of them reports it.
const uint WRAPS_AT = VKS_TILE_WORDS;
VKS_SHARED_MEMORY(WRAPS_AT + 1)

// This invocation's share of the sum of all earlier tiles.
uint shareOfEarlierTiles(VksTile tile, uint strip, uint index) {
    if (index == 0) return 0;
    uint share = mix(0u, loadSettled(tileEntry(index)), vksInvocation() == 0);
    VKS_FOR_ITEMS(i) {
        uint other = vksSlot(tile, i);
        share += mix(0u, loadSettled(stripEntry(min(other, strip))), other < strip);
    }
    return share;
}

void main() {
    Strips strips = divideIntoStrips(keyCount());
    if (vksInvocation() == 0) vksStore(WRAPS_AT, 0);
    // No reduction need have run before a single tile.
    if (strips.tiles == 1 && workgroupIndex() == 0) {
        if (vksInvocation() == 0) clearTotal();
        memoryBarrierBuffer();
        barrier();
    }
    for (uint turn = workgroupIndex(); turn < strips.count * strips.tiles_per_strip; turn += workgroupCount()) {
        // The last tiles of all strips go first: the reduction has just read them, so they may still be cached.
        uint strip = turn % strips.count;
        uint index = (strip + 1) * strips.tiles_per_strip - 1 - turn / strips.count;
        VksTile tile = vksTileInLoop(vksPaddedTile(0, VKS_TILE), turn);
        // The last strip may be short, and its missing tiles are empty.
        Span words = wordsOfTile(strips, index);
        uvec4 quads[VKS_ITEMS];
        loadQuads(tile, words, quads);
        uint share = shareOfEarlierTiles(tile, strip, min(index, strips.tiles - 1));

        uint sums[VKS_ITEMS];
        VKS_FOR_ITEMS(i) sums[i] = sumOf(quads[i]);
        vksWriteStriped(tile, sums);
        // Its barrier also lets the scan see the cells.
        uint before = vksSum(vksOtherScanAt(tile), share);
        uint total = before + vksScanCells(tile, VKS_GROUP_SIZE);
        vksReadStriped(tile, sums);

        uint carries = 0;
        VKS_FOR_ITEMS(i) {
            uvec4 quad = quads[i];
            quads[i] = before + sums[i] + uvec4(0, quad.x, quad.x + quad.y, quad.x + quad.y + quad.z);
            carries |= uint(any(lessThan(quads[i] + quad, quad)));
        }
        storeQuads(tile, words, quads);
        if (index == strips.tiles - 1 && vksInvocation() == 0) raiseTotal(total);
        if (carries != 0 && vksAtomicAdd(WRAPS_AT, 1) == 0) raiseTotal(VKS_ALL_ONES);
    }
}
