// Sorts the words of a tile in linear time, if they are spread evenly enough. A counting sort into about as many bins
// as words leaves each word near its slot, and merges of neighbouring half blocks finish.
//
// Every cell is a bin's counter, as | count: 16 | its own number: 16 |. An atomic then returns a ticket of the same
// form, and no register has to remember which counter it came from. VKS_ITEMS is a power of two.
#ifndef VKS_BINS_GLSL
#define VKS_BINS_GLSL
#include "register_network.glsl"
#include "tile.glsl"

// The bins that one invocation clears and scans. An odd number spreads them over the banks.
const uint VKS_BLOCK_BINS = VKS_ITEMS + 1;
const uint VKS_HALF_BLOCK = VKS_ITEMS / 2;

uint vksUsedBlocks(VksTile tile) { return (tile.size + VKS_ITEMS - 1) / VKS_ITEMS; }

// The cells need a barrier before, and after.
void vksClearBins(VksTile tile) {
    uint first = vksInvocation() * VKS_BLOCK_BINS;
    if (vksInvocation() == 0) vksStore(vksVoteAt(tile), 0);
    if (vksInvocation() < vksUsedBlocks(tile)) VKS_UNROLL(i, VKS_BLOCK_BINS) vksStore(tile.at + first + i, first + i);
}

// Turns each counter into its bin's first slot, and returns the longest bin, or half a block and one if that is more.
uint vksScanBins(VksTile tile) {
    bool in_use = vksInvocation() < vksUsedBlocks(tile);
    uint first = tile.at + vksInvocation() * VKS_BLOCK_BINS;
    uint sum = 0, largest = 0;
    if (in_use) VKS_UNROLL(i, VKS_BLOCK_BINS) {
        uint counter = vksLoad(first + i);
        sum += counter >> 16;
        largest = max(largest, counter);
    }
    uint before = vksExclusiveAdd(vksScanAt(tile), sum, vksUsedBlocks(tile));
    if (in_use) VKS_UNROLL(i, VKS_BLOCK_BINS) {
        uint counter = vksLoad(first + i);
        vksStore(first + i, before);
        before += counter >> 16;
    }
    if (largest >> 16 > VKS_HALF_BLOCK + 1) vksAtomicMax(vksVoteAt(tile), largest >> 16);
    barrier();
    return max(vksLoad(vksVoteAt(tile)), VKS_HALF_BLOCK + 1);
}

// Odd-even transposition of half blocks: a bin that touches m of them needs m phases.
void vksMergeHalfBlocks(VksTile tile, uint phases) {
    [[dont_unroll]] for (uint phase = 0; phase < phases; ++phase) {
        uint shift = phase % 2 * VKS_HALF_BLOCK;
        uint first = vksInvocation() * VKS_ITEMS + shift;
        if (first + shift < tile.size) {
            uvec2 halves = uvec2(vksCell(tile, first), vksCell(tile, first + VKS_HALF_BLOCK) - VKS_HALF_BLOCK);
            uint words[VKS_ITEMS];
            VKS_FOR_ITEMS(i) words[i] = vksLoad(halves[i / VKS_HALF_BLOCK] + i);
            if (phase == 0) vksOddEvenSort(VKS_PLAIN_COMPARER, words, VKS_ITEM_BITS - 1);
            vksOddEvenMerge(VKS_PLAIN_COMPARER, words, VKS_ITEM_BITS);
            VKS_FOR_ITEMS(i) vksStore(halves[i / VKS_HALF_BLOCK] + i, words[i]);
        }
        barrier();
    }
}

// Sorts striped words from 0 to `greatest`, whose bits below `low_bit` are all alike, into the cells.
// Returns false, having sorted nothing, if that would take more than `most_phases` merges.
// Needs cleared bins and a barrier before. Ends with one.
bool vksSortByBins(VksTile tile, uint words[VKS_ITEMS], uint greatest, uint low_bit, uint most_phases) {
    uint bits = max(vksBitWidth(greatest), low_bit + 1);
    uint widening = 1u << (32 - bits);
    // Less than the exact quotient, whatever the rounding, and far cheaper.
    uint scale = uint(float(vksUsedBlocks(tile) * VKS_BLOCK_BINS) * 65535.0 / float((greatest * widening >> 16) + 1));
    bool has_bin_for_each_value = scale >> (bits - low_bit - 1) >= 2;

    // A ticket, and later the slot.
    uint places[VKS_ITEMS];
    VKS_FOR_ITEMS(i) places[i] = 0;
    VKS_FOR_HELD(i, tile) {
        uint bin = vksHighProduct(words[i] * widening, scale);
        places[i] = vksAtomicAdd(tile.at + bin, uint(vksInUse(tile, i)) << 16);
    }
    barrier();
    uint longest_bin = vksScanBins(tile);
    uint phases = has_bin_for_each_value ? 0 : (longest_bin + VKS_ITEMS - 2) / VKS_HALF_BLOCK;
    if (phases > most_phases) return false;

    VKS_FOR_HELD(i, tile) places[i] = vksLoad(tile.at + (places[i] & 0xFFFF)) + (places[i] >> 16);
    barrier();
    VKS_FOR_HELD(i, tile) if (vksInUse(tile, i)) vksStore(vksCell(tile, places[i]), words[i]);
    uint padding = tile.size + vksInvocation();
    if (padding < vksUsedBlocks(tile) * VKS_ITEMS) vksStore(vksCell(tile, padding), VKS_ALL_ONES);
    barrier();
    vksMergeHalfBlocks(tile, phases);
    return true;
}
#endif
