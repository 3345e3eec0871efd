// Sorts the words of a fitted tile that holds one run: by bins where they are spread evenly, and else by counting.
// many_runs.glsl has the same functions.
#ifndef TILE_ONE_RUN_GLSL
#define TILE_ONE_RUN_GLSL
#include "io/key_order.glsl"
#include "io/work.glsl"
#include "lib/bins.glsl"
#include "lib/counting_sort.glsl"
#include "lib/spread.glsl"
#include "source.glsl"

// How many of the bits left one round sorts by, with `room` for them in a word. A short round saves a pass.
uint roundBits(uint bits_left, uint room) {
    uint one_pass = max(bits_left - room, min(bits_left / 2, DIGIT_BITS));
    return min(bits_left <= room ? bits_left : bits_left <= room + DIGIT_BITS ? one_pass : room, room);
}

// Needs a barrier between it and trySort.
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

// The fast way, for striped words of `key_bits` and a position, up to `greatest`. It may give up.
// If not, it leaves the result in the cells. Ends with a barrier.
bool trySort(Source source, VksTile tile, uint words[VKS_ITEMS], uint greatest, uint key_bits) {
    if (key_bits == 0) return keepOrder(tile, words);
    // Bins would sort by the positions too, which one counting pass need not.
    return key_bits > DIGIT_BITS && tryBins(tile, words, greatest, 0, key_bits);
}

// The sure way. Leaves the result in the cells and in `words`. Needs a barrier before. Ends with one.
void sortWords(Source source, VksTile tile, inout uint words[VKS_ITEMS], uint low_bit, uint key_bits) {
    trace(TRACE_COUNTING);
    if (vksSortByCounting(tile, words, low_bit, low_bit + key_bits, DIGIT_BITS)) trace(TRACE_SETTLED_RANKS);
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
    VKS_FOR_ITEMS(i) words[i] = keys[i].x - spread.base.x;
    uint key_bits = spread.high_bit - spread.low_bit;
    bool is_sorted =
        key_bits == 0 ? keepOrder(tile, words) : tryBins(tile, words, spread.extent.x, spread.low_bit, key_bits);
    if (!is_sorted) sortWords(source, tile, words, spread.low_bit, key_bits);
    vksReadStriped(tile, words);
    VKS_FOR_ITEMS(i) keys[i] = uvec2(words[i] + spread.base.x, 0);
    if (encodesWords()) VKS_FOR_ITEMS(i) keys[i].x = decodeWord(keys[i].x);
    storeStriped(KEYS, tile, target, keys);
}
#endif
