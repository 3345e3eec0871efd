#version 450
// rank.glsl.
#include "guards.glsl"
#include "lib/rank.glsl"

GUARDED_MEMORY(VKS_TILE_WORDS)

void testRanking(VksTile tile, uint values, bool stable, uint row) {
    VksCounters counters = vksCounters(tile, values, stable);
    uint digits[VKS_ITEMS], slots[VKS_ITEMS];
    getStriped(tile, 0, digits);
    VKS_FOR_ITEMS(i) digits[i] %= values;
    if (stable) put(4, vksInvocation(), uint(vksDivertCrowd(tile, counters, digits, slots).exists));
    vksClearCounters(counters);
    barrier();
    vksRankByDigit(tile, counters, digits, slots);
    putStriped(tile, row, slots);
    for (uint value = vksInvocation(); value < VKS_TILE; value += VKS_GROUP_SIZE) {
        put(row + 1, value, vksItemsBelowDigit(tile, counters, value));
    }
    barrier();
}

void main() {
    soilMemory();
    VksTile tile = givenTile(AT);
    // With many values there are only two sets, so subgroups take turns.
    testRanking(tile, argument(2), true, 0);
    testRanking(tile, min(argument(2), 16), false, 2);
    checkGuards();
}
