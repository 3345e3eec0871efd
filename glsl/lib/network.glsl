// The bitonic network, which sorts equal runs of a full, blocked tile. Its time does not depend on the words.
//
// Steps between near lanes shuffle. For the others the tile is transposed in its cells, so that up to VKS_ITEM_BITS
// steps in a row stay in registers.
#ifndef VKS_NETWORK_GLSL
#define VKS_NETWORK_GLSL
#include "lane_network.glsl"
#include "register_network.glsl"
#include "tile.glsl"

// The counts must be constants.
struct VksNetwork {
    VksComparer comparer;
    // Shuffles serve between invocations whose indices differ in this many low bits. With triples they must serve all.
    uint shuffle_bits;
    // This many merges across invocations, at most 6, are straight code: twice as fast, and slower to compile.
    // That needs native subgroups, 8 lanes and more than 4 items.
    uint written_merges;
};

// A full tile whose cells suit the transposition.
VksTile vksNetworkTile(uint at) {
    uint own_slot = vksSubgroup() * (VKS_LANES * VKS_ITEMS) + vksLane();
    return VksTile(at, VKS_TILE, own_slot, int(VKS_LANES * VKS_ITEMS), false, VKS_ITEMS);
}

// Reverses the second of each two runs, which makes the pair bitonic.
void vksWriteBitonic(VksTile tile, uint words[VKS_ITEMS], uint lane_bits) {
    uint half_mask = (1u << (lane_bits - 1)) - 1;
    bool reversed = (vksInvocation() & (half_mask + 1)) != 0;
    uint mirrored = tile.at + (vksInvocation() ^ half_mask) * (VKS_ITEMS + 1) + VKS_ITEMS - 1;
    uint first = mix(vksBlockedCell(tile, 0), mirrored, reversed);
    uint direction = reversed ? VKS_ALL_ONES : 1;
    barrier();
    VKS_FOR_ITEMS(i) vksStore(first + i * direction, words[i]);
    barrier();
}

// Runs the steps for the highest of `lane_bits` invocation bits that one transposition reaches, by exchanging their
// role with the register index. Returns how many bits are left.
uint vksHalveTransposed(VksTile tile, VksComparer comparer, uint lane_bits) {
    uint low_bit = max(lane_bits, VKS_ITEM_BITS) - VKS_ITEM_BITS;
    uint rest = vksInvocation() / VKS_ITEMS;
    uint below = rest & ((1u << low_bit) - 1);
    uint first = tile.at + ((rest - below) * VKS_ITEMS + below) * (VKS_ITEMS + 1) + vksInvocation() % VKS_ITEMS;
    uint stride = (VKS_ITEMS + 1) << low_bit;
    uint words[VKS_ITEMS];
    VKS_FOR_ITEMS(i) words[i] = vksLoad(first + i * stride);
    vksSortBitonicRuns(comparer, words, lane_bits - low_bit);
    VKS_FOR_ITEMS(i) vksStore(first + i * stride, words[i]);
    barrier();
    return low_bit;
}

// Merges pairs of sorted runs into runs across 2^lane_bits invocations.
void vksMergeInvocations(VksTile tile, VksNetwork network, inout uint words[VKS_ITEMS], uint lane_bits) {
    uint bits_left = lane_bits - 1;
    bool shuffles = network.shuffle_bits > 0;
    if (VKS_ODD_FACTOR == 3 || (shuffles && lane_bits <= network.shuffle_bits)) {
        vksMirrorByShuffle(words, lane_bits);
    } else {
        vksWriteBitonic(tile, words, lane_bits);
        bits_left = lane_bits;
        [[dont_unroll]] do {
            bits_left = vksHalveTransposed(tile, network.comparer, bits_left);
        } while (bits_left > network.shuffle_bits);
        vksReadBlocked(tile, words);
    }
    if (shuffles) [[dont_unroll]] for (; bits_left > 0; --bits_left) vksHalveByShuffle(words, 1u << (bits_left - 1));
    vksSortBitonicRuns(network.comparer, words, VKS_ITEM_BITS);
}

// The same without loops, for a constant `lane_bits`.
void vksMergeWrittenOut(VksTile tile, VksComparer comparer, inout uint words[VKS_ITEMS], const uint lane_bits) {
    uint bits_left = lane_bits - 1;
    if (lane_bits <= 3 || VKS_ODD_FACTOR == 3) {
        vksMirrorByShuffle(words, lane_bits);
        if (lane_bits > 5) vksHalveByShuffle(words, 16);
        if (lane_bits > 4) vksHalveByShuffle(words, 8);
    } else {
        vksWriteBitonic(tile, words, lane_bits);
        bits_left = vksHalveTransposed(tile, comparer, lane_bits);
        vksReadBlocked(tile, words);
    }
    if (lane_bits > 3 && bits_left > 2) vksHalveByShuffle(words, 4);
    if (lane_bits > 2 && bits_left > 1) vksHalveByShuffle(words, 2);
    if (lane_bits > 1 && bits_left > 0) vksHalveByShuffle(words, 1);
    vksSortBitonicRuns(comparer, words, VKS_ITEM_BITS);
}

// Sorts each run of VKS_ODD_FACTOR << levels slots of a vksNetworkTile.
// It passes a barrier before it writes a cell. Afterwards an invocation may write its own blocked cells at once.
void vksSortByNetwork(VksTile tile, VksNetwork network, inout uint words[VKS_ITEMS], uint levels) {
    vksSortRegisters(network.comparer, words, levels);
    uint lane_bits = 1;
#ifdef VKS_NATIVE_SUBGROUPS
#define VKS_WRITTEN_MERGE(bits) \
    if (network.written_merges >= bits) if (levels >= VKS_ITEM_BITS + bits) \
        vksMergeWrittenOut(tile, network.comparer, words, bits)
    VKS_WRITTEN_MERGE(1);
    VKS_WRITTEN_MERGE(2);
    VKS_WRITTEN_MERGE(3);
    VKS_WRITTEN_MERGE(4);
    VKS_WRITTEN_MERGE(5);
    VKS_WRITTEN_MERGE(6);
    lane_bits += network.written_merges;
#endif
    [[dont_unroll]] for (; lane_bits + VKS_ITEM_BITS <= levels; ++lane_bits) {
        vksMergeInvocations(tile, network, words, lane_bits);
    }
}
#endif
