// Finishes a tile whose words are all near their slots. Each invocation sorts its block of VKS_ITEMS cells in
// registers. Then the blocks move by half their length, back and forth, and each time the two halves are merged.
#ifndef VKS_HALF_BLOCKS_GLSL
#define VKS_HALF_BLOCKS_GLSL
#include "tile.glsl"

// With odd items, the other half is one longer. VKS_ITEMS is from 2 to 16.
const uint VKS_HALF_BLOCK = VKS_ITEMS / 2;
// A block takes the middle of a network whose halves have this many wires. The wires beside it need no comparisons.
const uint VKS_HALF_WIRES = VKS_ITEMS > 8 ? 8 : VKS_ITEMS > 4 ? 4 : VKS_ITEMS > 2 ? 2 : 1;

// One step of Batcher's odd-even merge into runs of `run` wires, where the block's first half has `first_half` words.
void vksMergeStep(inout uint words[VKS_ITEMS], uint first_half, uint run, uint distance) {
    VKS_UNROLL(low, VKS_ITEMS - VKS_MIN(distance, VKS_ITEMS)) {
        uint wire = (low + VKS_HALF_WIRES - first_half) % run, high = (low + distance) % VKS_ITEMS;
        bool is_first_step = 2 * distance == run;
        if (wire + distance < run && (is_first_step || wire / distance % 2 == 1)) {
            uint smaller = min(words[low], words[high]);
            words[high] = max(words[low], words[high]);
            words[low] = smaller;
        }
    }
}

void vksMergeRuns(inout uint words[VKS_ITEMS], uint first_half, uint run) {
    if (run > 8) vksMergeStep(words, first_half, run, 8);
    if (run > 4) vksMergeStep(words, first_half, run, 4);
    if (run > 2) vksMergeStep(words, first_half, run, 2);
    vksMergeStep(words, first_half, run, 1);
}

// Merges the halves of each block, which starts `shift` slots late. Needs a barrier before. Ends with one.
void vksMergeBlocks(VksTile tile, uint shift, uint first_half, bool sorts_halves) {
    uint first = vksInvocation() * VKS_ITEMS + shift;
    if (first + (shift == 0 ? 0 : first_half) < tile.size) {
        uvec2 halves = uvec2(vksCell(tile, first), vksCell(tile, first + first_half) - first_half);
        uint words[VKS_ITEMS];
        VKS_FOR_ITEMS(i) words[i] = vksLoad(halves[uint(i >= first_half)] + i);
        if (sorts_halves) {
            if (VKS_HALF_WIRES > 1) vksMergeRuns(words, first_half, 2);
            if (VKS_HALF_WIRES > 2) vksMergeRuns(words, first_half, 4);
            if (VKS_HALF_WIRES > 4) vksMergeRuns(words, first_half, 8);
        }
        vksMergeRuns(words, first_half, 2 * VKS_HALF_WIRES);
        VKS_FOR_ITEMS(i) vksStore(halves[uint(i >= first_half)] + i, words[i]);
    }
    barrier();
}

// Words that are out of order among m half blocks need m phases. The last block is padded with all ones.
// Needs a barrier before. Ends with one, if there is a phase.
void vksMergeHalfBlocks(VksTile tile, uint phases) {
    [[dont_unroll]] for (uint phase = 0; phase < phases; ++phase) {
        // Halves of equal length can share their code.
        if (VKS_ODD_ITEMS && phase % 2 == 1) vksMergeBlocks(tile, VKS_HALF_BLOCK, VKS_ITEMS - VKS_HALF_BLOCK, false);
        else vksMergeBlocks(tile, VKS_ODD_ITEMS ? 0 : phase % 2 * VKS_HALF_BLOCK, VKS_HALF_BLOCK, phase == 0);
    }
}
#endif
