// Sorts the words of a fitted tile that holds one run: by bins where they are spread evenly, and else by counting.
// many_runs.glsl has the same prepareSort, sortFromLeadingBits, storeRuns and sortBareKeys.
#ifndef TILE_ONE_RUN_GLSL
#define TILE_ONE_RUN_GLSL
#include "lib/bins.glsl"
#include "lib/counting_sort.glsl"
#include "probes.glsl"
#include "rounds.glsl"

// Needs a barrier between it and sortFromLeadingBits.
void prepareSort(VksTile tile) { vksClearBins(tile); }

// Keys that are all equal are in order already. Ends with a barrier.
bool keepOrder(VksTile tile, uint words[VKS_ITEMS]) {
    vksWriteStriped(tile, words);
    barrier();
    return true;
}

// The more passes counting would take, the more merges are worth it. Beyond three, ties would spoil them.
bool tryBins(VksTile tile, uint words[VKS_ITEMS], uint greatest, uint low_bit, uint key_bits) {
    uint passes = min((key_bits + DIGIT_BITS - 1) / DIGIT_BITS, 3);
    if (!vksSortByBins(tile, words, greatest, low_bit, passes * MERGE_PHASES_PER_PASS)) return false;
    trace(TRACE_BINS);
    return true;
}

// The sure way. If the distinct keys `may_be_few`, one pass can be enough for any number of bits.
// Leaves the result in the cells and in `words`. Needs a barrier before. Ends with one.
void countWords(VksTile tile, inout uint words[VKS_ITEMS], uint low_bit, uint key_bits, bool may_be_few) {
    trace(TRACE_COUNTING);
    uint high_bit = low_bit + key_bits;
    if (may_be_few && key_bits > DIGIT_BITS && topDigitDecides(tile, words, low_bit, high_bit - DIGIT_BITS)) {
        trace(TRACE_TOP_DIGIT);
        low_bit = high_bit - DIGIT_BITS;
    }
    if (vksSortByCounting(tile, words, low_bit, high_bit, DIGIT_BITS)) trace(TRACE_SETTLED_RANKS);
}

// How many of the bits left one round sorts by, with `room` for them in a word. It wastes as little of its passes as it
// can, so a short round may come before a full one.
uint roundBits(uint bits_left, uint room) {
    uint full = min(room, (room + DIGIT_BITS / 2) / DIGIT_BITS * DIGIT_BITS);
    uint one_pass = max(bits_left - full, min(bits_left / 2, DIGIT_BITS));
    return bits_left <= room ? bits_left : bits_left <= full + DIGIT_BITS ? one_pass : full;
}

// The rounds need the registers of what the caller keeps.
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

// Sorts by the bits from `shift` up. If the words hold those, they are the only round.
void countInRounds(Source source, VksTile tile, VksSpread spread, uint shift, uint words[VKS_ITEMS],
                   inout uint kept[VKS_ITEMS]) {
    bool has_rounds = spread.high_bit - shift > prefixBits(source), may_be_few = vksHasHugeBin(tile);
    uint round = 0;
    if (has_rounds) putAside(source, vksTileInLoop(tile, shift), kept);
    [[dont_unroll]] do {
        tile = vksTileInLoop(tile, shift);
        uint bits = roundBits(spread.high_bit - shift, prefixBits(source));
        if (has_rounds) beginRound(source, tile, spread, round++, shift, bits, words, kept);
        countWords(tile, words, positionBits(source), bits, may_be_few);
        shift += bits;
        if (has_rounds) endRound(source, tile, shift == spread.high_bit, words, kept);
    } while (shift < spread.high_bit);
    takeBack(source, vksTileInLoop(tile, shift), has_rounds, kept);
}

// Follows a sort by the bits from `shift` up. Returns whether the order is now that of the whole keys.
bool completeOrder(Source source, VksTile tile, VksSpread spread, uint shift, inout uint words[VKS_ITEMS]) {
    bool is_complete = shift == spread.low_bit || repairTies(source, tile);
    // The words are dead here. Saying so on every path frees their registers.
    VKS_FOR_ITEMS(i) words[i] = 0;
    return is_complete;
}

// The striped `words` hold the keys' bits from `shift` up. See findOrder.
void sortFromLeadingBits(Source source, VksTile tile, VksSpread spread, uint shift, uint words[VKS_ITEMS],
                         inout uint kept[VKS_ITEMS]) {
    uint bits = spread.high_bit - spread.low_bit;
    uint greatest = vksReducedBits(spread, spread.extent, shift, WIDE_KEYS) << positionBits(source);
    greatest |= positionOf(source, VKS_ALL_ONES);
    // Bins would sort by the positions too, which one counting pass need not.
    bool is_sorted = bits == 0 ? keepOrder(tile, words) : bits > DIGIT_BITS && tryBins(tile, words, greatest, 0, bits);
    // Narrow keys need no second turn of the loop below, and take fewer registers if they are completed outside it.
    if (!WIDE_KEYS && is_sorted) is_sorted = completeOrder(source, tile, spread, shift, words);
    if (!is_sorted) {
        // Checking long chains of ties takes about as long as counting 16 bits.
        bool skips_low_bits = WIDE_KEYS && shift - spread.low_bit > 16 && tiesSeemEqual(source, tile, words);
        if (skips_low_bits) trace(TRACE_COUNTED_LEADING_BITS); else shift = spread.low_bit;
    }
    // If the ties cannot be repaired, the same code counts all bits, as it takes long to compile.
    [[dont_unroll]] for (;; is_sorted = false, shift = spread.low_bit) {
        if (!is_sorted) countInRounds(source, tile, spread, shift, words, kept);
        if (!WIDE_KEYS || completeOrder(source, tile, spread, shift, words)) break;
    }
}

void storeRuns(Source source, VksTile tile, bool part, Span target, uvec2 elements[VKS_ITEMS]) {
    storeStriped(part, tile, target, elements);
}

// Bare keys are their own words.
void sortBareKeys(Source source, VksTile tile, Span target) {
    uint inputs[VKS_ITEMS], words[VKS_ITEMS];
    uvec2 keys[VKS_ITEMS];
    findInputs(source, tile, inputs);
    loadIndexed(KEYS, tile, inputs, keys);
    // The map lies in the cells.
    if (source.kind == GATHERED) barrier();
    prepareSort(tile);
    if (encodesWords()) VKS_FOR_ITEMS(i) keys[i].x = encodeWord(keys[i].x);
    VksSpread spread = vksMeasureSpread(tile, keys, false, true);
    // At the top of the words, even the fewest bits can be scaled to bins by one product.
    uint shift = -spread.high_bit & 31, low_bit = spread.low_bit + shift, key_bits = spread.high_bit - spread.low_bit;
    VKS_FOR_ITEMS(i) words[i] = (keys[i].x - spread.base.x) * (1u << shift);
    bool is_sorted =
        key_bits == 0 ? keepOrder(tile, words) : tryBins(tile, words, spread.extent.x << shift, low_bit, key_bits);
    if (!is_sorted) countWords(tile, words, low_bit, key_bits, vksHasHugeBin(tile));
    vksReadStriped(tile, words);
    VKS_FOR_ITEMS(i) keys[i] = uvec2((words[i] >> shift) + spread.base.x, 0);
    if (encodesWords()) VKS_FOR_ITEMS(i) keys[i].x = decodeWord(keys[i].x);
    storeStriped(KEYS, tile, target, keys);
}
#endif
