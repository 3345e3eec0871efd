#version 450
// Sorts bare 32-bit keys in chunks of a power of two with the bitonic network.
// A full, aligned tile moves in 16-byte vectors.
#include "io/counts.glsl"
#include "io/elements.glsl"
#include "io/key_order.glsl"
#include "io/key_vectors.glsl"
#include "kernels/tile/tuned_network.glsl"
#include "levels.glsl"

VKS_SHARED_MEMORY(VKS_CELL_WORDS)

const uint VECTORS = VKS_ITEMS / 4;

// The order within a chunk does not matter yet, so its invocations load neighbouring vectors.
void loadVectors(uint first_vector, inout uint words[VKS_ITEMS]) {
    uint sharers = max((1u << chunkLevels()) / VKS_ITEMS, 1);
    uint sharer = vksInvocation() & (sharers - 1);
    uint first = first_vector + (vksInvocation() - sharer) * VECTORS + sharer;
    VKS_UNROLL(v, VECTORS) {
        uvec4 vector = loadVector(first + v * sharers);
        VKS_UNROLL(i, 4) words[4 * v + i] = vector[i];
    }
}

void storeVectors(VksTile tile, uint first_vector, uint words[VKS_ITEMS]) {
    if (VECTORS == 1) {
        storeVector(first_vector + vksInvocation(), uvec4(words[0], words[1], words[2], words[3]));
        return;
    }
    vksWriteBlocked(tile, words);
    barrier();
    uint own = vksSubgroup() * (VKS_LANES * VECTORS) + vksLane();
    VKS_UNROLL(v, VECTORS) {
        uint cell = vksCell(tile, 4 * own, 4 * v * VKS_LANES);
        uvec4 vector = uvec4(vksLoad(cell), vksLoad(cell + 1), vksLoad(cell + 2), vksLoad(cell + 3));
        storeVector(first_vector + own + v * VKS_LANES, vector);
    }
}

void loadWords(VksTile tile, Span span, inout uint words[VKS_ITEMS]) {
    for (uint slot = vksInvocation(); slot < VKS_TILE; slot += VKS_GROUP_SIZE) {
        vksStore(vksCell(tile, slot), slot < span.size ? loadKey(span.begin + slot).x : decodeWord(VKS_ALL_ONES));
    }
    barrier();
    vksReadBlocked(tile, words);
}

void storeWords(VksTile tile, Span span, uint words[VKS_ITEMS]) {
    vksWriteBlocked(tile, words);
    barrier();
    [[dont_unroll]] for (uint slot = vksInvocation(); slot < span.size; slot += VKS_GROUP_SIZE) {
        storeKey(span.begin + slot, uvec2(vksLoad(vksCell(tile, slot)), 0));
    }
}

void main() {
    if (workgroupIndex() >= vksDivideUp(keyCount(), VKS_TILE)) return;
    Span span = Span(workgroupIndex() * VKS_TILE, min(keyCount() - workgroupIndex() * VKS_TILE, VKS_TILE));
    uint first_input = inputPlace(span.begin), first_output = outputPlace(span.begin);
    bool is_full = span.size == VKS_TILE;
    VksTile tile = vksNetworkTile(0);
    uint words[VKS_ITEMS];

    if (is_full && first_input % 4 == 0) loadVectors(first_input / 4, words); else loadWords(tile, span, words);
    if (encodesWords()) VKS_FOR_ITEMS(i) words[i] = encodeWord(words[i]);
    vksSortByNetwork(tile, tunedNetwork(), words, chunkLevels());
    if (encodesWords()) VKS_FOR_ITEMS(i) words[i] = decodeWord(words[i]);
    if (is_full && first_output % 4 == 0) storeVectors(tile, first_output / 4, words);
    else storeWords(tile, span, words);
}
