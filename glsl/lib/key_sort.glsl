// Sorts the 32-bit keys of a padded tile stably, where no memory holds them for a second look. It sorts words of
//
//   | leading bits of (key - least key) | position |
//
// Shared memory: VKS_KEY_SORT_WORDS, as | tile | low halves |. VKS_ITEMS is a power of two, from 2.
#ifndef VKS_KEY_SORT_GLSL
#define VKS_KEY_SORT_GLSL
#include "bins.glsl"
#include "counting_sort.glsl"
#include "low_halves.glsl"
#include "permute.glsl"

const uint VKS_KEY_SORT_WORDS = VKS_TILE_WORDS + VKS_LOW_HALVES_WORDS;
const uint VKS_LEADING_BITS = 32 - VKS_POSITION_BITS;
// Both as the kernels have them on an H100. With such digits at most four subgroups take turns to count.
const uint VKS_MOST_MERGE_PHASES = 10;
const uint VKS_DIGIT_BITS = VKS_MIN(VKS_LOG2(VKS_MIN(4 * VKS_LANES * VKS_ITEMS, VKS_TILE / 2)), 10);

// The least key in use, and how far the greatest is from it. Holds a barrier.
uvec2 vksKeyRange(VksTile tile, uint keys[VKS_ITEMS]) {
    uvec2 bounds = uvec2(VKS_ALL_ONES);
    VKS_FOR_ITEMS(i) bounds = mix(bounds, min(bounds, uvec2(keys[i], ~keys[i])), bvec2(vksInUse(tile, i)));
    bounds = vksMin(vksOtherScanAt(tile), bounds.xyxy).xy;
    return uvec2(bounds.x, ~bounds.y - bounds.x);
}

// The sure way: sorts the cells stably by the bits that their words drop, and then by those that they hold.
// Needs a barrier before. Ends with one.
void vksCountKeys(VksTile tile, uint halves_at, uint dropped_bits, uint held_bits) {
    [[dont_unroll]] for (uint round = dropped_bits > 0 ? 0 : 1; round < 2; ++round) {
        tile = vksTileInLoop(tile, round);
        uint bits = round == 0 ? dropped_bits : held_bits;
        uint order[VKS_ITEMS];
        uvec2 words[VKS_ITEMS];
        VKS_FOR_ITEMS(i) {
            words[i] = uvec2(vksLoad(vksStripedCell(tile, i)), 0);
            uint part = round == 0 ? vksLowHalf(halves_at, words[i].x) : words[i].x >> VKS_POSITION_BITS;
            order[i] = (part & ((1u << bits) - 1)) << VKS_POSITION_BITS | vksSlot(tile, i);
        }
        barrier();
        vksSortByCounting(tile, order, VKS_POSITION_BITS, VKS_POSITION_BITS + bits, VKS_DIGIT_BITS);
        VKS_FOR_ITEMS(i) order[i] %= VKS_TILE;
        vksGather(tile, words, 1, order);
        barrier();
        VKS_FOR_ITEMS(i) vksStore(vksStripedCell(tile, i), words[i].x);
        barrier();
    }
}

// Sorts the striped keys of a tile that is not empty, and gives the slots that they came from.
// Shared memory needs a barrier before, and another before it is written again.
void vksSortKeys(VksTile tile, inout uint keys[VKS_ITEMS], inout uint positions[VKS_ITEMS]) {
    uint halves_at = tile.at + VKS_TILE_WORDS;
    vksClearBins(tile);
    uvec2 range = vksKeyRange(tile, keys);
    uint held_bits = min(vksBitWidth(range.y), VKS_LEADING_BITS);
    uint dropped_bits = vksBitWidth(range.y) - held_bits;

    uint words[VKS_ITEMS];
    VKS_FOR_ITEMS(i) keys[i] = mix(0u, keys[i] - range.x, vksInUse(tile, i));
    VKS_FOR_ITEMS(i) words[i] = keys[i] >> dropped_bits << VKS_POSITION_BITS | vksSlot(tile, i);
    vksKeepLowHalves(halves_at, keys);

    uint greatest = range.y >> dropped_bits << VKS_POSITION_BITS | (VKS_TILE - 1);
    bool is_sorted = vksSortByBins(tile, words, greatest, 0, VKS_MOST_MERGE_PHASES);
    if (!is_sorted) {
        vksWriteStriped(tile, words);
        barrier();
    } else if (dropped_bits > 0) {
        is_sorted = vksRepairTies(tile, halves_at);
    }
    if (!is_sorted) vksCountKeys(tile, halves_at, dropped_bits, held_bits);

    vksReadStriped(tile, words);
    VKS_FOR_ITEMS(i) {
        keys[i] = range.x + (words[i] >> VKS_POSITION_BITS << dropped_bits | vksLowHalf(halves_at, words[i]));
        positions[i] = words[i] % VKS_TILE;
    }
}
#endif
