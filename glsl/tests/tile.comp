#version 450
// tile.glsl, tile_scan.glsl, permute.glsl and spread.glsl.
#include "guards.glsl"
#include "lib/permute.glsl"
#include "lib/spread.glsl"
#include "lib/tile_scan.glsl"

GUARDED_MEMORY(VKS_TILE_WORDS)

void testLayouts(VksTile tile) {
    uint words[VKS_ITEMS];
    getStriped(tile, 0, words);
    vksWriteStriped(tile, words);
    barrier();
    vksReadBlocked(tile, words);
    putBlocked(0, words);
    VKS_FOR_ITEMS(i) if (vksInUse(tile, i)) put(1, vksSlot(tile, i), 1);

    getBlocked(1, words);
    vksWriteBlocked(tile, words);
    barrier();
    vksReadStriped(tile, words);
    putStriped(tile, 2, words);
}

// Scans the cells that testLayouts has left.
void testScan(VksTile tile) {
    barrier();
    put(4, vksInvocation(), vksScanCells(tile, argument(2)));
    putCells(tile, 3);
}

void getElements(VksTile tile, inout uvec2 elements[VKS_ITEMS]) {
    VKS_FOR_ITEMS(i) elements[i] = uvec2(given(0, vksSlot(tile, i)), given(1, vksSlot(tile, i)));
}

void testPermuting(VksTile tile, uint words, bool scatters, uint row) {
    uint slots[VKS_ITEMS];
    uvec2 elements[VKS_ITEMS];
    getElements(tile, elements);
    getStriped(tile, 2, slots);
    if (scatters) vksScatter(tile, elements, words, slots);
    else vksGather(tile, elements, words, slots);
    VKS_FOR_HELD(i, tile) VKS_UNROLL(word, 2) put(row + word, vksSlot(tile, i), elements[i][word]);
}

void testSpread(VksTile tile, bool wide) {
    uvec2 keys[VKS_ITEMS];
    getElements(tile, keys);
    VksSpread spread = vksMeasureSpread(tile, keys, wide, argument(4) != 0);
    uint fields[7] = {spread.base.x, spread.base.y, spread.extent.x, spread.extent.y,
                      spread.low_word_bits, spread.low_bit, spread.high_bit};
    put(9, vksInvocation(), fields[vksInvocation() % 7]);
    VKS_FOR_HELD(i, tile) {
        uint shift = vksSlot(tile, i) % (wide ? 64 : 32);
        put(10, vksSlot(tile, i), vksReducedBits(spread, keys[i] - spread.base, shift, wide));
    }
}

void main() {
    soilMemory();
    VksTile tile = givenTile(AT);
    uint words = argument(3);
    testLayouts(tile);
    testScan(tile);
    testPermuting(tile, words, false, 5);
    testPermuting(tile, words, true, 7);
    testSpread(tile, words == 2);
    checkGuards();
}
