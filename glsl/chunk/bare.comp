#version 450
// Sorts bare 32-bit keys in chunks of CHUNK_SIZE, a power of two, with the bitonic network.
// A full, aligned tile moves in 16-byte vectors.
#define PARAMS RangeParams range;
#include "include/layers.glsl"
#include "include/multipliers.glsl"
#include "include/network.glsl"

layout(binding = BINDING_LOADED_KEYS) readonly buffer VectorsIn { uvec4 vectors_in[]; };
layout(binding = BINDING_KEYS_OUT) writeonly buffer VectorsOut { uvec4 vectors_out[]; };

#define FOR_VECTORS(v) [[unroll]] for (uint v = 0; v < ITEMS / 4; ++v)

// The order within a chunk does not matter yet, so its invocations load neighbouring vectors.
void loadVectors(uint first_vector) {
    const uint SHARERS = CHUNK_SIZE > ITEMS ? CHUNK_SIZE / ITEMS : 1;
    uint sharer = invocationIndex() % SHARERS;
    uint first = first_vector + (invocationIndex() - sharer) * (ITEMS / 4) + sharer;
    FOR_VECTORS(v) {
        uvec4 vector = vectors_in[first + v * SHARERS];
        [[unroll]] for (uint i = 0; i < 4; ++i) words[4 * v + i] = vector[i];
    }
}

void storeVectors(uint first_vector) {
    if (ITEMS == 4) {
        uvec4 vector;
        FOR_ITEMS(i) vector[i % 4] = words[i];
        vectors_out[first_vector + invocationIndex()] = vector;
        return;
    }
    writeBlocked();
    barrier();
    uint own = subgroupIndex() * (LANES * ITEMS / 4) + laneIndex();
    FOR_VECTORS(v) {
        uint cell = cellOf(4 * own) + cellOf(4 * v * LANES);
        uvec4 vector = uvec4(cells[cell], cells[cell + 1], cells[cell + 2], cells[cell + 3]);
        vectors_out[first_vector + own + v * LANES] = vector;
    }
}

void loadWords(Span tile) {
    for (uint slot = invocationIndex(); slot < TILE; slot += GROUP_SIZE) {
        cells[cellOf(slot)] = slot < tile.size ? loadKey(tile.begin + slot).x : decodeWord(ALL_ONES);
    }
    barrier();
    readBlocked();
}

void storeWords(Span tile) {
    writeBlocked();
    barrier();
    [[dont_unroll]] for (uint slot = invocationIndex(); slot < tile.size; slot += GROUP_SIZE) {
        storeKey(tile.begin + slot, uvec2(cells[cellOf(slot)], 0));
    }
}

void main() {
    if (workgroupIndex() >= divideRoundingUp(keyCount(), TILE)) return;
    Span tile = Span(workgroupIndex() * TILE, min(keyCount() - workgroupIndex() * TILE, TILE));
    uint first_input = push.first_word[BINDING_LOADED_KEYS] + tile.begin;
    uint first_output = push.first_word[BINDING_KEYS_OUT] + tile.begin;

    if (tile.size == TILE && first_input % 4 == 0) loadVectors(first_input / 4); else loadWords(tile);
    if (encodesWords()) FOR_ITEMS(i) words[i] = encodeWord(words[i]);
    sortBlockedRuns(LOG2(CHUNK_SIZE), TILE, true);
    if (encodesWords()) FOR_ITEMS(i) words[i] = decodeWord(words[i]);
    if (tile.size == TILE && first_output % 4 == 0) storeVectors(first_output / 4); else storeWords(tile);
}
