// Sorts the words of a tile in linear time, if they are spread evenly enough. A counting sort into about as many bins
// as words leaves each word near its slot, and merges of neighbouring half blocks finish.
#ifndef VKS_BINS_GLSL
#define VKS_BINS_GLSL
#include "half_blocks.glsl"

// The bins that one invocation clears and scans. An odd number spreads them over the banks.
const uint VKS_BLOCK_BINS = VKS_ITEMS | 1;

uint vksUsedBlocks(VksTile tile) { return (tile.size + VKS_ITEMS - 1) / VKS_ITEMS; }

// The cells need a barrier before, and after.
void vksClearBins(VksTile tile) {
    uint first = vksInvocation() * VKS_BLOCK_BINS;
    if (vksInvocation() == 0) vksStore(vksVoteAt(tile), 0);
    if (vksInvocation() < vksUsedBlocks(tile)) VKS_UNROLL(i, VKS_BLOCK_BINS) vksStore(tile.at + first + i, 0);
}

// Whether several lanes have two items in one bin, which shows that few keys repeat many times. Those would overflow
// their bins, and wait for each other while they are counted.
bool vksSubgroupSeesRepeats(VksTile tile, uint bins[VKS_ITEMS]) {
#ifdef VKS_NATIVE_SUBGROUPS
    // Items that are close together would also agree in short runs of equal keys, which bins take well.
    const uint OTHER = VKS_MIN(VKS_BAND_ITEMS - 1, VKS_MAX(96 / VKS_LANES, 1));
    const uint ENOUGH_LANES = OTHER * VKS_LANES >= 32 ? 4 : VKS_LANES + 1;
    bool repeats = all(bvec2(bins[0] == bins[OTHER], vksInUse(tile, OTHER)));
    return subgroupBallotBitCount(subgroupBallot(repeats)) >= ENOUGH_LANES;
#else
    return false;
#endif
}

// Returns the length of the longest bin, or half a block and one if that is more. `places` say how many words came to
// each item's bin before it. Holds a barrier.
uint vksLongestBin(VksTile tile, uint places[VKS_ITEMS]) {
    uint most_before = 0;
    VKS_FOR_HELD(i, tile) most_before = max(most_before, places[i]);
    if (most_before > VKS_HALF_BLOCK) vksAtomicMax(vksVoteAt(tile), most_before);
    barrier();
    return max(vksLoad(vksVoteAt(tile)), VKS_HALF_BLOCK) + 1;
}

// Turns each counter into its bin's first slot. Ends with a barrier.
void vksScanBins(VksTile tile) {
    bool in_use = vksInvocation() < vksUsedBlocks(tile);
    uint first = tile.at + vksInvocation() * VKS_BLOCK_BINS;
    uint sum = 0;
    if (in_use) VKS_UNROLL(i, VKS_BLOCK_BINS) sum += vksLoad(first + i);
    uint before = vksExclusiveAdd(vksScanAt(tile), sum, vksUsedBlocks(tile));
    if (in_use) VKS_UNROLL(i, VKS_BLOCK_BINS) {
        uint counter = vksLoad(first + i);
        vksStore(first + i, before);
        before += counter;
    }
    barrier();
}

// Sorts striped words from 0 to `greatest`, whose bits below `low_bit` are all alike, into the cells.
// Returns false, having sorted nothing, if that would take more than `most_phases` merges, or if few keys seem to
// repeat. Neither stops it if `low_bit` is not 0, and there is a bin for each value.
// Needs cleared bins and a barrier before. Ends with one.
bool vksSortByBins(VksTile tile, uint words[VKS_ITEMS], uint greatest, uint low_bit, uint most_phases) {
    // Less than the exact quotient, whatever the rounding, and far cheaper.
    float bins = float(vksUsedBlocks(tile) * VKS_BLOCK_BINS);
    uint scale = uint(bins * (65535.0 * 65536.0) / max(float(greatest) + 1.0, bins));
    bool has_bin_for_each_value = scale / 2 >> (31 - low_bit) != 0;

    // How many words came to the bin before, and later the slot.
    uint places[VKS_ITEMS];
    VKS_FOR_ITEMS(i) places[i] = vksHighProduct(words[i], scale);
    uint one = vksUnlikeInLanes(1, places[0]);
    // Items that are not in use count on a cell past the bins.
    uint spare_bin = VKS_BLOCK_BINS * VKS_GROUP_SIZE + (VKS_ODD_ITEMS ? vksLane() : 0);
    VKS_FOR_ITEMS_IF_SHORT(i, tile) places[i] = mix(spare_bin, places[i], vksInUse(tile, i));
    if (vksSubgroupSeesRepeats(tile, places) && !has_bin_for_each_value) {
        VKS_FOR_ITEMS(i) places[i] = VKS_TILE;
    } else {
        VKS_FOR_HELD(i, tile) places[i] = vksAtomicAdd(tile.at + places[i], one);
    }
    VKS_FOR_ITEMS_IF_SHORT(i, tile) places[i] = mix(0u, places[i], vksInUse(tile, i));
    uint longest_bin = vksLongestBin(tile, places);
    uint phases = has_bin_for_each_value ? 0 : (longest_bin + 2 * VKS_HALF_BLOCK - 2) / VKS_HALF_BLOCK;
    if (phases > most_phases || longest_bin > VKS_TILE) return false;
    vksScanBins(tile);

    // Finding the bins again costs less than the registers to keep them.
    scale += vksHiddenZero(longest_bin);
    VKS_FOR_HELD(i, tile) places[i] += vksLoad(tile.at + vksHighProduct(words[i], scale));
    barrier();
    VKS_FOR_HELD(i, tile) if (vksInUse(tile, i)) vksStore(vksCell(tile, places[i]), words[i]);
    uint padding = tile.size + vksInvocation();
    if (padding < vksUsedBlocks(tile) * VKS_ITEMS) vksStore(vksCell(tile, padding), VKS_ALL_ONES);
    barrier();
    vksMergeHalfBlocks(tile, phases);
    return true;
}

// After vksSortByBins has given up, and until the next barrier: whether a single bin drew a large share of the words.
bool vksHasHugeBin(VksTile tile) { return vksLoad(vksVoteAt(tile)) > tile.size / 32; }
#endif
