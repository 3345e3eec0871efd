#version 450
// One invocation for each segment: checks a short one, and lists the tiles of a long one.
#include "lib/subgroup.glsl"
#include "segment.glsl"

VKS_SHARED_MEMORY(TALLY_WORDS)

// Takes slots of the list with one atomic for each subgroup. A tile lost here fails the check as a stray write.
uint reserveSlots(uint slots) {
    uint through_this_lane = vksSubgroupInclusiveAdd(slots);
    uint total_in_first_lane = vksShuffleXor(through_this_lane, VKS_LANES - 1);
    uint first = 0;
    if (vksLane() == 0 && total_in_first_lane > 0) first = atomicAdd(WORK(CHECK_TILE_COUNT), total_in_first_lane);
    return vksBroadcastFirst(first) + through_this_lane - slots;
}

// Every invocation of the workgroup must call it.
void listTiles(uint segment, uint tiles) {
    uint first_slot = reserveSlots(tiles);
    // Only segments that overlap can fill the list.
    tiles = min(tiles, side().max_tiles - min(first_slot, side().max_tiles));
    for (uint tile = 0; tile < tiles; tile++) {
        WORK(tileAt(first_slot + tile)) = segment;
        WORK(tileAt(first_slot + tile) + 1) = tile * CHECK_TILE_ENTRIES;
    }
}

void main() {
    Tally tally = emptyTally(0, workgroupIndex() * VKS_GROUP_SIZE);
    uint number = workgroupIndex() * VKS_GROUP_SIZE + gl_LocalInvocationIndex;
    Run run = Run(number, 0, 0, 0, 0);
    if (number < WORK(CHECK_SEGMENT_COUNT)) run = segmentRun(number);
    // Both sides go by the length of the input, so that they can share the list.
    bool is_long = run.inputs > CHECK_SHORT_ENTRIES;
    listTiles(number, is_long && sideHas(SIDE_LISTS_TILES) ? vksDivideUp(run.inputs, CHECK_TILE_ENTRIES) : 0);
    for (uint rank = 0; rank < (is_long ? 0 : run.entries); rank++) checkEntry(tally, run, rank);
    publishTally(0, tally);
}
