// Draws a sample of a slice, such that its key of a known rank is very likely to come after the slice's k-th.
#ifndef TOP_K_SAMPLE_GLSL
#define TOP_K_SAMPLE_GLSL
#include "kernels/split/sampling.glsl"
#include "slice.glsl"

// Memory delivers this many keys for the price of one.
const uint CLUSTER_KEYS = 2 * VECTOR_KEYS;

// The sample holds at most Poisson-many of the first k. About once in 100,000 they are as many as this.
uint safeRank(Slice slice, uint k, uint keys_seen) {
    float mean = float(k) * float(keys_seen) / float(slice.span.size);
    return hasFlag(SAMPLES_POORLY) ? 1 : uint(mean + 4.5 * sqrt(mean)) + 4;
}

// The position of the least key in the cluster around `position`.
uint leastNearby(Slice slice, uint position) {
    uint aligned = (slice.base + (slice.lead + position) / VECTOR_KEYS) & ~1u;
    uint first = clamp(aligned, slice.base + firstVector(slice), slice.base + endVector(slice) - 2);
    uvec4 front = loadVector(first), back = loadVector(first + 1);
    Candidate least = Candidate(uvec2(VKS_ALL_ONES), 0);
    VKS_UNROLL(i, CLUSTER_KEYS) {
        uvec2 key = sortKey(keyInVector(i < VECTOR_KEYS ? front : back, i % VECTOR_KEYS));
        if (keyLess(key, least.key)) least = Candidate(key, i);
    }
    return (first - slice.base) * VECTOR_KEYS - slice.lead + least.position;
}

// Lists positions in the cells, and returns how many, and the rank. Needs a barrier before, and after.
//
// The least keys of a few clusters say as much as many single keys, but for rows that rise or fall. So they serve
// only where even such a row would leave no more than a tile of candidates.
uvec2 listSample(VksTile tile, Slice slice, uint k, uint seed) {
    uint cluster_rank = safeRank(slice, k, VKS_GROUP_SIZE * CLUSTER_KEYS);
    bool takes_clusters = cluster_rank * (slice.span.size / VKS_GROUP_SIZE) <= VKS_TILE;
    uint samples = takes_clusters ? VKS_GROUP_SIZE : VKS_TILE / 2;
    Sampling sampling = Sampling(slice.span, VKS_ALL_ONES / samples, seed);
    [[dont_unroll]] for (uint slot = vksInvocation(); slot < samples; slot += VKS_GROUP_SIZE) {
        uint position = samplePosition(sampling, slot);
        vksStore(vksCell(tile, slot), takes_clusters ? leastNearby(slice, position) : position);
    }
    return uvec2(samples, min(takes_clusters ? cluster_rank : safeRank(slice, k, samples), samples));
}
#endif
