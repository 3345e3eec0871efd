// Groups the elements of a padded tile by a digit, once vksRankByDigit has given them slots.
#ifndef TILE_GROUPING_GLSL
#define TILE_GROUPING_GLSL
#include "io/work.glsl"
#include "lib/counting_sort.glsl"
#include "lib/permute.glsl"

// Turns `digits` and `slots` around: for each slot of the stable order, its digit and the slot that it comes from.
// Starts and ends with a barrier.
void findStableOrigins(VksTile tile, inout uint digits[VKS_ITEMS], inout uint slots[VKS_ITEMS]) {
    uint words[VKS_ITEMS];
    VKS_FOR_ITEMS(i) words[i] = (digits[i] * 0x10000 + tile.own_slot) + vksItemOffset(i);
    vksPlace(tile, words, slots);
    if (vksSettle(tile, words)) trace(TRACE_SETTLED_RANKS);
    VKS_FOR_ITEMS(i) digits[i] = words[i] >> 16;
    VKS_FOR_ITEMS(i) slots[i] = words[i] & 0xFFFF;
}
#endif
