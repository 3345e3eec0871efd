// A tile: up to VKS_TILE words that one workgroup holds, in registers or in shared memory.
// A slot is a position in the tile, and a cell is the word of shared memory that holds a slot.
//
//   striped: each subgroup holds consecutive slots, and its lanes take them in turn    for loading and storing
//   blocked: each invocation holds VKS_ITEMS consecutive slots                         for comparing
//
// Shared memory: VKS_TILE_WORDS, as | cells | two places for scans | vote |. Nothing here holds a barrier.
#ifndef VKS_TILE_GLSL
#define VKS_TILE_GLSL
#include "scan.glsl"

// Blocks of an odd number of items meet in no bank. Even ones need spare cells between the slots.
const bool VKS_ODD_ITEMS = VKS_ITEMS % 2 == 1;
const uint VKS_CELL_WORDS = VKS_TILE + (VKS_ODD_ITEMS ? VKS_MAX(VKS_TILE / 32, VKS_LANES) : VKS_GROUP_SIZE) + 1;
const uint VKS_TILE_WORDS = VKS_CELL_WORDS + 2 * VKS_SCAN_WORDS + 1;

// A band is this many striped items. An invocation works on all of a band, or skips it. Odd items are one band, so
// a short tile leaves its last subgroups idle.
const uint VKS_BAND_ITEMS = VKS_ITEMS % 8 == 0 ? 4 : VKS_ODD_ITEMS ? VKS_ITEMS : 2;

struct VksTile {
    // Its first word of shared memory.
    uint at;
    // The slots in use, which are the first.
    uint size;
    // This invocation's first striped slot.
    uint own_slot;
    // How many slots from there on are in use and belong to its subgroup. It may be negative.
    int held;
    bool skips_bands;
    // With even items, a spare cell follows this many slots, which spreads blocked accesses over the banks.
    uint period;
};

VksTile vksTileOf(uint at, uint length, uint subgroup_slots, bool skips_bands) {
    uint own_slot = vksSubgroup() * subgroup_slots + vksLane();
    int held = min(int(length - own_slot), int(subgroup_slots));
    return VksTile(at, length, own_slot, held, skips_bands, VKS_MAX(VKS_LANES, VKS_ITEMS));
}

// For a tile that is mostly full: every item is worked on, in use or not.
VksTile vksPaddedTile(uint at, uint length) { return vksTileOf(at, length, VKS_LANES * VKS_ITEMS, false); }

// For a tile of any length: the subgroups share its slots evenly, and skip the bands that they do not need.
VksTile vksFittedTile(uint at, uint length) {
    const uint BAND = VKS_BAND_ITEMS * VKS_GROUP_SIZE;
    return vksTileOf(at, length, (length + BAND - 1) / BAND * (VKS_BAND_ITEMS * VKS_LANES), true);
}

// The same tile for use inside a loop, or in a later phase, given a number that is new there and stays below 2^31.
// Compilers would otherwise work out every item's slot and address once, and run out of registers to keep them.
VksTile vksTileInLoop(VksTile tile, uint turn) {
    tile.own_slot += vksHiddenZero(turn);
    return tile;
}

uint vksScanAt(VksTile tile) { return tile.at + VKS_CELL_WORDS; }
uint vksOtherScanAt(VksTile tile) { return vksScanAt(tile) + VKS_SCAN_WORDS; }
uint vksVoteAt(VksTile tile) { return tile.at + VKS_TILE_WORDS - 1; }

bool vksHoldsBand(VksTile tile, uint band) {
    bool is_needed = int(band * VKS_BAND_ITEMS * VKS_LANES) < tile.held;
    return !tile.skips_bands || is_needed;
}

#define VKS_FOR_BANDS(band) VKS_UNROLL(band, VKS_ITEMS / VKS_BAND_ITEMS)
#define VKS_FOR_BAND_ITEMS(i, band) \
    [[unroll]] for (uint vks_n = 0, i = band * VKS_BAND_ITEMS; vks_n < VKS_BAND_ITEMS; ++vks_n, ++i)
// Clear an array before filling it in this loop, or its old values stay alive and cost registers.
#define VKS_FOR_HELD(i, tile) VKS_FOR_BANDS(vks_band) if (vksHoldsBand(tile, vks_band)) VKS_FOR_BAND_ITEMS(i, vks_band)

// Visits all items, but only in the few invocations that hold some which are not in use.
#define VKS_FOR_ITEMS_IF_SHORT(i, tile)                                                         \
    [[dont_flatten]] if (all(bvec2(vksHoldsBand(tile, 0), !vksInUse(tile, VKS_ITEMS - 1)))) \
        VKS_FOR_ITEMS(i)

// A striped slot is `own_slot` plus this. Kept apart, the two give one address and constant offsets.
uint vksItemOffset(uint item) { return item * VKS_LANES; }
uint vksSlot(VksTile tile, uint item) { return tile.own_slot + vksItemOffset(item); }

// For a held item.
bool vksIsBelow(VksTile tile, uint item, uint slot) { return int(vksItemOffset(item)) < int(slot - tile.own_slot); }
bool vksInUse(VksTile tile, uint item) { return int(vksItemOffset(item)) < tile.held; }

uint vksCell(VksTile tile, uint slot) { return tile.at + slot + (VKS_ODD_ITEMS ? 0 : slot / tile.period); }

// The cell of slot + offset, cheaply where the constant offset is a multiple of the period.
uint vksCell(VksTile tile, uint slot, uint offset) {
    uint cell_offset = offset + (VKS_ODD_ITEMS ? 0 : offset / tile.period);
    bool is_cheap = VKS_ODD_ITEMS || offset % tile.period == 0;
    return is_cheap ? vksCell(tile, slot) + cell_offset : vksCell(tile, slot + offset);
}

uint vksStripedCell(VksTile tile, uint item) { return vksCell(tile, tile.own_slot, vksItemOffset(item)); }
uint vksBlockedCell(VksTile tile, uint item) { return vksCell(tile, vksInvocation() * VKS_ITEMS) + item; }

void vksWriteStriped(VksTile tile, uint words[VKS_ITEMS]) {
    VKS_FOR_HELD(i, tile) vksStore(vksStripedCell(tile, i), words[i]);
}

void vksReadStriped(VksTile tile, inout uint words[VKS_ITEMS]) {
    VKS_FOR_ITEMS(i) words[i] = 0;
    VKS_FOR_HELD(i, tile) words[i] = vksLoad(vksStripedCell(tile, i));
}

void vksWriteBlocked(VksTile tile, uint words[VKS_ITEMS]) {
    VKS_FOR_ITEMS(i) vksStore(vksBlockedCell(tile, i), words[i]);
}

void vksReadBlocked(VksTile tile, inout uint words[VKS_ITEMS]) {
    VKS_FOR_ITEMS(i) words[i] = vksLoad(vksBlockedCell(tile, i));
}
#endif
