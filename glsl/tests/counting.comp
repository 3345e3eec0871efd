#version 450
// counting_sort.glsl.
#include "guards.glsl"
#include "lib/counting_sort.glsl"

GUARDED_MEMORY(VKS_TILE_WORDS)

const uint DIGIT_BITS = 4;

void main() {
    soilMemory();
    VksTile tile = givenTile(AT);
    uint words[VKS_ITEMS], slots[VKS_ITEMS];
    getStriped(tile, 0, words);
    vksSortByCounting(tile, words, argument(2), argument(3), DIGIT_BITS);
    putStriped(tile, 0, words);
    putCells(tile, 1);

    getStriped(tile, 1, words);
    getStriped(tile, 2, slots);
    vksPlace(tile, words, slots);
    putCells(tile, 2);
    put(3, vksInvocation(), uint(vksSettle(tile, words)));
    putStriped(tile, 4, words);
    putCells(tile, 5);
    checkGuards();
}
