#version 450
// rank.glsl.
#include "guards.glsl"
#include "lib/rank.glsl"

GUARDED_MEMORY(VKS_TILE_WORDS)

void testRanking(VksTile tile, VksCounters counters, uint values, uint row) {
    uint digits[VKS_ITEMS], slots[VKS_ITEMS];
    getStriped(tile, 0, digits);
    VKS_FOR_ITEMS(i) digits[i] %= values;
    vksClearCounters(tile, counters, values);
    barrier();
    vksRankByDigit(tile, counters, values, digits, slots);
    putStriped(tile, row, slots);
    for (uint value = vksInvocation(); value < VKS_TILE; value += VKS_GROUP_SIZE) {
        put(row + 1, value, vksItemsBelowDigit(tile, values, value));
    }
    barrier();
}

void main() {
    soilMemory();
    VksTile tile = givenTile(AT);
    // With this many values there are only two sets, so subgroups take turns.
    testRanking(tile, vksStableCounters(VKS_TILE), argument(2), 0);
    testRanking(tile, vksUnstableCounters(16), min(argument(2), 16), 2);
    checkGuards();
}
