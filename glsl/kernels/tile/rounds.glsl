// Where the leading bits do not decide, a tile is sorted in rounds, from the lowest bits up. Each round sorts words of
// as many bits as fit. A second word goes along with each key, and holds the bits of the next round and the position in
// the input.
#ifndef TILE_ROUNDS_GLSL
#define TILE_ROUNDS_GLSL
#include "io/work.glsl"
#include "lib/permute.glsl"
#include "words.glsl"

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

// Makes the words of a round, counting from 0, which sorts by the `bits` at `shift`.
void beginRound(Source source, VksTile tile, VksSpread spread, uint round, uint shift, uint bits,
                inout uint words[VKS_ITEMS], inout uint carried[VKS_ITEMS]) {
    if (round == 1) trace(TRACE_LATER_ROUND);
    if (round == 2) trace(TRACE_THIRD_ROUND);
    if (round % 2 == 0) {
        loadTwoRounds(source, tile, spread, shift, bits, !WIDE_KEYS || round == 0, words, carried);
    } else {
        VKS_FOR_ITEMS(i) words[i] = wordOf(source, tile, i, carried[i] >> positionBits(source) & ((1u << bits) - 1));
    }
}

// Brings `carried` into the order of the sorted, striped `words`. After the last round the cells get it.
// Starts and ends with a barrier.
void endRound(Source source, VksTile tile, bool is_last, uint words[VKS_ITEMS], inout uint carried[VKS_ITEMS]) {
    uint origins[VKS_ITEMS];
    findSourceSlots(source, tile, words, origins);
    vksPermuteWords(tile, carried, origins, false);
    barrier();
    if (is_last) {
        vksWriteStriped(tile, carried);
        barrier();
    }
}
#endif
