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
const uint LEADING_BITS = 29;

uint prefixBits(Source source) { return 32 - positionBits(source); }

uint wordOf(Source source, VksTile tile, uint item, uint key_bits) {
    uint slot = vksSlot(tile, item);
    return key_bits * (1u << positionBits(source)) + (slot - runStart(source, slot));
}

uint reducedBits(VksSpread spread, uvec2 key, uint shift) {
    return vksReducedBits(spread, key - spread.base, shift, WIDE_KEYS);
}

// Gives `words` the `bits` at `shift`, and `carried` the bits after those. On entry, the positions in `carried` name
// the input of each slot, unless the keys `lie_as_input`.
void loadTwoRounds(Source source, VksTile tile, VksSpread spread, uint shift, uint bits, bool lie_as_input,
                   inout uint words[VKS_ITEMS], inout uint carried[VKS_ITEMS]) {
    uvec2 keys[VKS_ITEMS];
    reloadPart(KEYS, source, tile, keys);
    toSortKeys(keys);
    VKS_FOR_ITEMS(i) keys[i] = uvec2(reducedBits(spread, keys[i], shift), reducedBits(spread, keys[i], shift + bits));
    if (lie_as_input) {
        VKS_FOR_ITEMS(i) carried[i] = wordOf(source, tile, i, keys[i].y);
    } else {
        findSourceSlots(source, tile, carried, words);
        vksGather(tile, keys, 2, words);
        barrier();
        VKS_FOR_ITEMS(i) carried[i] = keys[i].y << positionBits(source) | positionOf(source, carried[i]);
    }
    VKS_FOR_ITEMS(i) words[i] = wordOf(source, tile, i, keys[i].x & ((1u << bits) - 1));
}

// Gives `words` the bits that `carried` holds, and `carried` those that have just been sorted.
void swapRounds(Source source, VksTile tile, uint bits, inout uint words[VKS_ITEMS], inout uint carried[VKS_ITEMS]) {
    VKS_FOR_ITEMS(i) {
        uint next_bits = carried[i] >> positionBits(source) & ((1u << bits) - 1);
        carried[i] = words[i] - positionOf(source, words[i]) | positionOf(source, carried[i]);
        words[i] = wordOf(source, tile, i, next_bits);
    }
}

// Sorts by all bits from `shift` up, in rounds from the lowest, each with as many as fit a word. If one round is
// enough, `words` may hold its bits already. Otherwise a second word goes along with each key, which holds the bits
// of the next round and the position in the input. In the end the cells get that. With `has_words`, `carried` is not
// touched.
void sortInRounds(Source source, VksTile tile, VksSpread spread, uint shift, bool has_words,
                  inout uint words[VKS_ITEMS], inout uint carried[VKS_ITEMS]) {
    bool has_one_round = spread.high_bit - shift <= prefixBits(source);
    uint origins[VKS_ITEMS];
    [[dont_unroll]] for (uint round = 0; shift < spread.high_bit; ++round) {
        tile = vksTileInLoop(tile, shift);
        uint bits = roundBits(spread.high_bit - shift, prefixBits(source));
        if (round == 2) trace(TRACE_THIRD_ROUND);
        if (round % 2 == 1) swapRounds(source, tile, bits, words, carried);
        else if (!has_words) loadTwoRounds(source, tile, spread, shift, bits, !WIDE_KEYS || round == 0, words, carried);
        sortWords(source, tile, words, positionBits(source), bits);
        shift += bits;
        if (!has_one_round) {
            trace(TRACE_LATER_ROUND);
            findSourceSlots(source, tile, words, origins);
            vksPermuteWords(tile, carried, origins, false);
            barrier();
        }
    }
    if (!has_one_round) {
        vksWriteStriped(tile, carried);
        barrier();
    }
}

// The rounds need the registers of what a caller keeps meanwhile: the values of a parked tile, and the indices of any
// other.
void putAside(Source source, VksTile tile, uint kept[VKS_ITEMS]) {
    uvec2 values[VKS_ITEMS];
    VKS_FOR_ITEMS(i) values[i] = uvec2(kept[i], 0);
    if (isParked(source) && VALUE_WORDS == 1) storeStriped(VALUES, tile, Span(source.begin, source.size), values);
}

void takeBack(Source source, VksTile tile, bool was_put_aside, inout uint kept[VKS_ITEMS]) {
    if (!isParked(source)) {
        findInputs(source, tile, kept);
    } else if (VALUE_WORDS == 1 && was_put_aside) {
        uvec2 values[VKS_ITEMS];
        reloadPart(VALUES, source, tile, values);
        VKS_FOR_ITEMS(i) kept[i] = values[i].x;
    }
}

// Makes sort keys of the striped `stored` keys, and finds the bits that differ. The cells need a barrier before.
VksSpread measureKeys(Source source, VksTile tile, uvec2 stored[VKS_ITEMS], inout uvec2 keys[VKS_ITEMS]) {
    prepareSort(tile);
    VKS_FOR_ITEMS(i) keys[i] = stored[i];
    toSortKeys(keys);
    // The network takes as long for any number of bits.
    VksSpread spread = vksMeasureSpread(tile, keys, WIDE_KEYS, !hasManyRuns(source));
    if (hasManyRuns(source)) spread.low_bit = min(lowestKeyBit(), spread.high_bit);
    return spread;
}

bool wordsHoldAllBits(Source source, VksSpread spread) {
    return spread.high_bit - spread.low_bit <= prefixBits(source);
}

// For keys of one word, if the words hold all their bits.
uint sortKeyIn(Source source, VksSpread spread, uint word) {
    return spread.base.x + (word >> positionBits(source) << spread.low_bit);
}

// Follows measureKeys. Leaves in each used slot's cell a word whose position names the key that belongs there, and ends
// with a barrier.
void findOrder(Source source, VksTile tile, uvec2 keys[VKS_ITEMS], VksSpread spread, inout uint kept[VKS_ITEMS]) {
    uint bits = spread.high_bit - spread.low_bit;
    bool words_hold_all = wordsHoldAllBits(source, spread);
    uint shift = words_hold_all ? spread.low_bit : spread.high_bit - prefixBits(source);
    uint words[VKS_ITEMS];
    VKS_FOR_ITEMS(i) words[i] = wordOf(source, tile, i, reducedBits(spread, keys[i], shift));
    uint greatest = vksReducedBits(spread, spread.extent, shift, WIDE_KEYS) << positionBits(source) | positionOf(source, VKS_ALL_ONES);
    bool is_sorted = trySort(source, tile, words, greatest, bits);

    // Keys that are spread evenly and still tie come in tight clumps, which a few more bits would not tell apart.
    bool tries_leading_bits = WIDE_KEYS && bits > 2 * prefixBits(source) && (hasManyRuns(source) || !is_sorted);
    uint next_shift = tries_leading_bits ? spread.high_bit - LEADING_BITS : spread.low_bit;
    [[dont_unroll]] do {
        if (!is_sorted) {
            shift = next_shift;
            next_shift = spread.low_bit;
            if (!words_hold_all) putAside(source, vksTileInLoop(tile, shift), kept);
            sortInRounds(source, tile, spread, shift, words_hold_all && !hasManyRuns(source), words, kept);
            takeBack(source, vksTileInLoop(tile, shift), !words_hold_all, kept);
        }
        is_sorted = shift == spread.low_bit || repairTies(source, tile);
        // The words are dead here. Saying so frees their registers.
        VKS_FOR_ITEMS(i) words[i] = 0;
    } while (!is_sorted);
}
#endif
