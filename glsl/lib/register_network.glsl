// The steps of a sorting network that stay within one invocation's registers.
// Each bitonic merge starts by mirroring, so every comparison has the same direction.
// Steps are separate small loops, as large nests of unrolled loops defeat NVIDIA's compiler.
#ifndef VKS_REGISTER_NETWORK_GLSL
#define VKS_REGISTER_NETWORK_GLSL
#include "config.glsl"
#include "math.glsl"

// VKS_ITEMS is VKS_ODD_FACTOR << VKS_ITEM_BITS. It is even, and at most VKS_ODD_FACTOR << 4.
const uint VKS_ODD_FACTOR = VKS_ITEMS % 3 == 0 ? 3 : 1;
const uint VKS_ITEM_BITS = VKS_LOG2(VKS_ITEMS / VKS_ODD_FACTOR);

// Comparing limits a network's speed. Where multiply-adds run beside it, they can find every other larger word.
struct VksComparer {
    bool multiplies;
    // A 1 that the compiler cannot know, or it would turn the products into sums.
    uint one;
};

const VksComparer VKS_PLAIN_COMPARER = VksComparer(false, 1);

// `pair` numbers the comparisons of a step.
void vksOrderPair(VksComparer comparer, inout uint low, inout uint high, uint pair) {
    uint smaller = min(low, high);
    bool has_turn = (pair + 1) % 4 < 2;
    uint by_products = smaller * (0 - comparer.one) + (low * comparer.one + high);
    high = mix(max(low, high), by_products, comparer.multiplies && has_turn);
    low = smaller;
}

void vksMirrorStep(VksComparer comparer, inout uint words[VKS_ITEMS], uint distance) {
    VKS_UNROLL(pair, VKS_ITEMS / 2) {
        uint first = pair / distance * 2 * distance;
        vksOrderPair(comparer, words[first + pair % distance], words[first + 2 * distance - 1 - pair % distance], pair);
    }
}

void vksHalveStep(VksComparer comparer, inout uint words[VKS_ITEMS], uint distance) {
    VKS_UNROLL(pair, VKS_ITEMS / 2) {
        uint low = pair / distance * 2 * distance + pair % distance;
        vksOrderPair(comparer, words[low], words[low + distance], pair);
    }
}

void vksSortTriples(VksComparer comparer, inout uint words[VKS_ITEMS]) {
    VKS_UNROLL(triple, VKS_ITEMS / 3) {
        vksOrderPair(comparer, words[3 * triple], words[3 * triple + 2], triple);
        vksOrderPair(comparer, words[3 * triple], words[3 * triple + 1], triple);
        vksOrderPair(comparer, words[3 * triple + 1], words[3 * triple + 2], triple);
    }
}

// Sorts bitonic runs of VKS_ODD_FACTOR << levels registers.
void vksSortBitonicRuns(VksComparer comparer, inout uint words[VKS_ITEMS], uint levels) {
    if (VKS_ITEM_BITS > 3 && levels > 3) vksHalveStep(comparer, words, VKS_ODD_FACTOR << 3);
    if (VKS_ITEM_BITS > 2 && levels > 2) vksHalveStep(comparer, words, VKS_ODD_FACTOR << 2);
    if (VKS_ITEM_BITS > 1 && levels > 1) vksHalveStep(comparer, words, VKS_ODD_FACTOR << 1);
    if (levels > 0) vksHalveStep(comparer, words, VKS_ODD_FACTOR);
    if (VKS_ODD_FACTOR == 3) vksSortTriples(comparer, words);
}

// A later step of Batcher's odd-even merge into runs of `run` registers.
void vksOddEvenStep(VksComparer comparer, inout uint words[VKS_ITEMS], uint run, uint distance) {
    VKS_UNROLL(pair, VKS_ITEMS / 2) {
        uint low = pair / distance * 2 * distance + pair % distance + distance;
        if (low % run + distance < run) vksOrderPair(comparer, words[low], words[(low + distance) % VKS_ITEMS], pair);
    }
}

// Merges pairs of sorted runs into runs of 2^level registers.
void vksOddEvenMerge(VksComparer comparer, inout uint words[VKS_ITEMS], uint level) {
    vksHalveStep(comparer, words, 1u << (level - 1));
    if (level > 3) vksOddEvenStep(comparer, words, 1u << level, 4);
    if (level > 2) vksOddEvenStep(comparer, words, 1u << level, 2);
    if (level > 1) vksOddEvenStep(comparer, words, 1u << level, 1);
}

// Sorts runs of 2^levels registers, or all of them. VKS_ITEMS is a power of two.
void vksOddEvenSort(VksComparer comparer, inout uint words[VKS_ITEMS], uint levels) {
    if (levels > 0) vksOddEvenMerge(comparer, words, 1);
    if (VKS_ITEM_BITS > 1 && levels > 1) vksOddEvenMerge(comparer, words, 2);
    if (VKS_ITEM_BITS > 2 && levels > 2) vksOddEvenMerge(comparer, words, 3);
    if (VKS_ITEM_BITS > 3 && levels > 3) vksOddEvenMerge(comparer, words, 4);
}

void vksMergeTriples(VksComparer comparer, inout uint words[VKS_ITEMS], uint level) {
    vksMirrorStep(comparer, words, 3u << (level - 1));
    vksSortBitonicRuns(comparer, words, level - 1);
}

// Sorts runs of VKS_ODD_FACTOR << levels registers, or all of them. With triples, VKS_ITEMS is at most 24.
void vksSortRegisters(VksComparer comparer, inout uint words[VKS_ITEMS], uint levels) {
    if (VKS_ODD_FACTOR == 1) {
        vksOddEvenSort(comparer, words, levels);
    } else {
        vksSortTriples(comparer, words);
        if (levels > 0) vksMergeTriples(comparer, words, 1);
        if (VKS_ITEM_BITS > 1 && levels > 1) vksMergeTriples(comparer, words, 2);
        if (VKS_ITEM_BITS > 2 && levels > 2) vksMergeTriples(comparer, words, 3);
    }
}
#endif
