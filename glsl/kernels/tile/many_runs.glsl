// Sorts the words of a network tile that holds many short runs. one_run.glsl describes the functions.
// A target is the first run's. With top-k, chunks lie closer together in the output than in the input.
#ifndef TILE_MANY_RUNS_GLSL
#define TILE_MANY_RUNS_GLSL
#include "rounds.glsl"
#include "ties.glsl"
#include "tuned_network.glsl"

void prepareSort(VksTile tile) {}

// No word of a run is all ones unless the run is full, so padding sorts last.
void readBlockedWithPadding(Source source, VksTile tile, inout uint words[VKS_ITEMS]) {
    VKS_FOR_ITEMS(i) words[i] = mix(VKS_ALL_ONES, words[i], itemInUse(source, tile, i));
    vksWriteStriped(tile, words);
    barrier();
    vksReadBlocked(tile, words);
}

// The network first sorts the leading bits. The rounds follow in the same loop, as its code takes long to compile.
void sortFromLeadingBits(Source source, VksTile tile, VksSpread spread, uint shift, uint words[VKS_ITEMS],
                         inout uint kept[VKS_ITEMS]) {
    [[dont_unroll]] for (uint rounds = 0;; ++rounds) {
        readBlockedWithPadding(source, tile, words);
        vksSortByNetwork(tile, tunedNetwork(), words, source.run_levels);
        vksWriteBlocked(tile, words);
        barrier();
        if (rounds == 0) {
            if (shift == spread.low_bit || repairTies(source, tile)) break;
            shift = spread.low_bit;
        } else {
            shift += prefixBits(source);
            vksReadStriped(tile, words);
            endRound(source, tile, shift >= spread.high_bit, words, kept);
            if (shift >= spread.high_bit) {
                findInputs(source, tile, kept);
                break;
            }
        }
        tile = vksTileInLoop(tile, shift);
        beginRound(source, tile, spread, rounds, shift, prefixBits(source), words, kept);
    }
}

// Segments have no CHUNK_SIZE, and go back where they came from.
Span targetOfRun(Span run_span, uint run, Span target) {
    return CHUNK_SIZE == 0 ? run_span : Span(target.begin + run * target.size, min(run_span.size, target.size));
}

Span listedSpan(Source source, uint run) {
    uint first_slot = run * runSlots(source);
    return Span(vksLoad(source.list_at + 2 * run) + first_slot, vksLoad(source.list_at + 2 * run + 1) - first_slot);
}

void storeRuns(Source source, VksTile tile, bool part, Span target, uvec2 elements[VKS_ITEMS]) {
    if (source.kind == DENSE_RUNS) {
        storeStriped(part, tile, Span(source.begin, source.size), elements);
        return;
    }
    VKS_FOR_ITEMS(i) {
        uint slot = vksSlot(tile, i);
        uint position = slot - runStart(source, slot);
        uint chunk_index = target.begin + runOf(source, slot) * target.size + position;
        bool is_output = itemInUse(source, tile, i) && (CHUNK_SIZE == 0 || position < target.size);
        uint index = CHUNK_SIZE == 0 ? inputIndex(source, slot, 0) : chunk_index;
        storeInRun(part, index, elements[i], is_output, runOf(source, slot));
    }
}

// Where enough invocations share a run of bare keys, each moves keys of that run only. That spares it a look at the
// list for every key, and the way through shared memory. With fewer, they touch too many cache lines.
const uint LOADING_SHARER_BITS = 1;
const uint STORING_SHARER_BITS = 3;

uint sharerBits(Source source) { return max(source.run_levels, VKS_ITEM_BITS) - VKS_ITEM_BITS; }
uint ownRun(Source source) { return vksInvocation() >> sharerBits(source); }

uint sharedPosition(Source source, uint item) {
    return (vksInvocation() - (ownRun(source) << sharerBits(source))) + (item << sharerBits(source));
}

void loadShare(Source source, inout uint words[VKS_ITEMS]) {
    Span span = listedSpan(source, ownRun(source));
    // An empty run reads a key of this tile, which no other workgroup writes.
    if (span.size == 0) span.begin = inputIndex(source, 0, 0);
    uint last = span.begin + max(span.size, 1) - 1;
    VKS_FOR_ITEMS(i) words[i] = loadKey(min(span.begin + sharedPosition(source, i), last)).x;
    if (encodesWords()) VKS_FOR_ITEMS(i) words[i] = encodeWord(words[i]);
    VKS_FOR_ITEMS(i) words[i] = mix(VKS_ALL_ONES, words[i], sharedPosition(source, i) < span.size);
}

void storeShare(Source source, VksTile tile, Span target) {
    Span span = targetOfRun(listedSpan(source, ownRun(source)), ownRun(source), target);
    uint words[VKS_ITEMS];
    VKS_FOR_ITEMS(i) words[i] = vksLoad(vksCell(tile, ownRun(source) * runSlots(source) + sharedPosition(source, i)));
    VKS_FOR_ITEMS(i) if (sharedPosition(source, i) < span.size) {
        storeKey(span.begin + sharedPosition(source, i), uvec2(words[i], 0));
    }
}

// For listed runs. Dense ones have a kernel of their own.
void sortBareKeys(Source source, VksTile tile, Span target) {
    uint inputs[VKS_ITEMS], words[VKS_ITEMS];
    uvec2 keys[VKS_ITEMS];
    if (source.run_levels >= VKS_ITEM_BITS + LOADING_SHARER_BITS) {
        loadShare(source, words);
    } else {
        findInputs(source, tile, inputs);
        VKS_FOR_ITEMS(i) words[i] = loadKey(inputs[i]).x;
        if (encodesWords()) VKS_FOR_ITEMS(i) words[i] = encodeWord(words[i]);
        readBlockedWithPadding(source, tile, words);
    }
    vksSortByNetwork(tile, tunedNetwork(), words, source.run_levels);
    if (encodesWords()) VKS_FOR_ITEMS(i) words[i] = decodeWord(words[i]);
    vksWriteBlocked(tile, words);
    barrier();
    if (source.run_levels >= VKS_ITEM_BITS + STORING_SHARER_BITS) {
        storeShare(source, tile, target);
    } else {
        VKS_FOR_ITEMS(i) keys[i] = uvec2(vksLoad(vksStripedCell(tile, i)), 0);
        storeRuns(source, tile, KEYS, target, keys);
    }
}
#endif
