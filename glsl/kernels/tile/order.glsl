// Finds the stable order of each run of a tile, for keys of any width, by sorting words of
//
//   | bits of (sort key - least sort key) | position in the run |
//
// The leading bits usually decide. If the tile holds many runs, the module defines MANY_RUNS.
#ifndef TILE_ORDER_GLSL
#define TILE_ORDER_GLSL
#include "lib/permute.glsl"
#include "lib/spread.glsl"
#include "ties.glsl"
#ifdef MANY_RUNS
#include "many_runs.glsl"
#else
#include "one_run.glsl"
#endif

// Crowded keys that would take more than two rounds are first sorted by this many bits, which usually decide.
const uint LEADING_BITS = 27;

uint prefixBits(Source source) { return 32 - positionBits(source); }

uint wordOf(Source source, VksTile tile, uint item, uint key_bits) {
    uint slot = vksSlot(tile, item);
    return key_bits * (1u << positionBits(source)) + (slot - runStart(source, slot));
}

// Gives the key that each of the `words` names a new word, from `bits` bits at `shift`.
void loadWords(Source source, VksTile tile, VksSpread spread, uint shift, uint bits, bool follows_words,
               inout uint words[VKS_ITEMS]) {
    uint indices[VKS_ITEMS];
    uvec2 keys[VKS_ITEMS];
    findInputs(source, tile, indices);
    loadIndexed(KEYS, tile, indices, keys);
    toSortKeys(keys);
    VKS_FOR_ITEMS(i) keys[i] = uvec2(keyBitsFrom(keys[i] - spread.base, shift) & ((1u << bits) - 1), 0);
    if (follows_words) {
        findSourceSlots(source, tile, words, indices);
        vksGather(tile, keys, 1, indices);
        barrier();
    }
    VKS_FOR_ITEMS(i) words[i] = wordOf(source, tile, i, keys[i].x);
}

// Sorts by all bits from `shift` up, in rounds from the lowest, each with as many as fit a word.
// The cells get the words of the first round, whose positions name the input. `words` may hold those already.
void sortInRounds(Source source, VksTile tile, VksSpread spread, uint shift, bool has_words,
                  inout uint words[VKS_ITEMS]) {
    uint room = prefixBits(source);
    [[dont_unroll]] for (bool is_first = true; shift < spread.high_bit; is_first = false) {
        tile = vksTileInLoop(tile, shift);
        uint bits = spread.high_bit - shift <= room ? spread.high_bit - shift : room / STEP_BITS * STEP_BITS;
        uvec2 first_words[VKS_ITEMS];
        VKS_FOR_ITEMS(i) first_words[i] = uvec2(words[i], 0);
        if (!has_words) loadWords(source, tile, spread, shift, bits, !is_first, words);
        sortWords(source, tile, words, positionBits(source), bits);
        if (!is_first) {
            trace(TRACE_LATER_ROUND);
            findSourceSlots(source, tile, words, words);
            vksGather(tile, first_words, 1, words);
            VKS_FOR_ITEMS(i) words[i] = first_words[i].x;
            barrier();
            vksWriteStriped(tile, words);
            barrier();
        }
        shift += bits;
    }
}

// Takes the striped keys as they are stored. Leaves in each used slot's cell a word whose position names the key that
// belongs there, and ends with a barrier. Returns whether the words hold all bits of `spread`.
// The slow way needs the registers of `inputs`, and finds them again.
bool findOrder(Source source, VksTile tile, uvec2 keys[VKS_ITEMS], inout uint inputs[VKS_ITEMS], out VksSpread spread) {
    prepareSort(tile);
    toSortKeys(keys);
    // The network takes as long for any number of bits.
    spread = vksMeasureSpread(tile, keys, WIDE_KEYS, !hasManyRuns(source));
    if (hasManyRuns(source)) spread.low_bit = min(lowestKeyBit(), spread.high_bit);

    uint bits = spread.high_bit - spread.low_bit;
    bool words_hold_all = bits <= prefixBits(source);
    uint shift = words_hold_all ? spread.low_bit : spread.high_bit - prefixBits(source);
    uint words[VKS_ITEMS];
    VKS_FOR_ITEMS(i) words[i] = wordOf(source, tile, i, keyBitsFrom(keys[i] - spread.base, shift));
    uint greatest = keyBitsFrom(spread.extent, shift) << positionBits(source) | positionOf(source, VKS_ALL_ONES);
    bool is_sorted = trySort(source, tile, words, greatest, bits);

    uint next_shift = WIDE_KEYS && bits > 2 * prefixBits(source) ? spread.high_bit - LEADING_BITS : spread.low_bit;
    [[dont_unroll]] for (;; is_sorted = false) {
        if (!is_sorted) {
            shift = next_shift;
            next_shift = spread.low_bit;
            sortInRounds(source, tile, spread, shift, words_hold_all && !hasManyRuns(source), words);
            findInputs(source, vksTileInLoop(tile, shift), inputs);
        }
        if (shift == spread.low_bit || repairTies(source, tile)) return words_hold_all;
        // The words are dead here. Saying so frees their registers.
        VKS_FOR_ITEMS(i) words[i] = 0;
    }
}
#endif
