#version 450
// Sorts the segments within a range of lengths, of a sort too small to pay for listing them first.
// Each workgroup looks at a few, and sorts those of its lengths in turn: with MANY_RUNS, as many at once as fit.
#include "io/segments.glsl"
#include "kernels/tile/sort.glsl"
#include "rungs.glsl"

const uint TILE_AT = 0;
const uint FOUND_AT = TILE_AT + VKS_TILE_WORDS;
const uint LONGEST_AT = FOUND_AT + 1;
const uint SPANS_AT = LONGEST_AT + 1;
const uint RUNS_AT = SPANS_AT + 2 * DIRECT_SEGMENTS_PER_GROUP;
#ifdef MANY_RUNS
VKS_SHARED_MEMORY(RUNS_AT + 2 * (VKS_TILE / SHORTEST_RUNG_LENGTH))
#else
VKS_SHARED_MEMORY(RUNS_AT)
#endif

Span foundSpan(uint entry) { return Span(vksLoad(SPANS_AT + 2 * entry), vksLoad(SPANS_AT + 2 * entry + 1)); }

// Neighbours often have similar lengths, so they go to different workgroups. Ends with a barrier.
uint findOwnSegments() {
    DirectParams lengths = PUSHED(DirectParams);
    Span span = Span(0, 0);
    if (vksInvocation() < DIRECT_SEGMENTS_PER_GROUP) {
        span = segmentToSort(vksInvocation() * workgroupCount() + workgroupIndex());
    }
    if (vksInvocation() < 2) vksStore(FOUND_AT + vksInvocation(), 0);
    barrier();
    if (span.size >= lengths.shortest && span.size <= lengths.longest) {
        uint entry = vksAtomicAdd(FOUND_AT, 1);
        vksStore(SPANS_AT + 2 * entry, span.begin);
        vksStore(SPANS_AT + 2 * entry + 1, span.size);
        vksAtomicMax(LONGEST_AT, span.size);
    }
    barrier();
    return vksLoad(FOUND_AT);
}

// Returns how many it has sorted.
uint sortFrom(uint first, uint found) {
#ifdef MANY_RUNS
    Source source = listedRuns(RUNS_AT, vksBitWidth(max(vksLoad(LONGEST_AT), SHORTEST_RUNG_LENGTH) - 1));
    uint runs = runOf(source, VKS_TILE);
    for (uint run = vksInvocation(); run < runs; run += VKS_GROUP_SIZE) {
        listRun(source, run, first + run < found ? foundSpan(first + run) : Span(0, 0));
    }
    barrier();
    sortTile(source, vksTileInLoop(vksNetworkTile(TILE_AT), first), Span(0, 0), !hasFlag(SKIPS_KEYS));
    return runs;
#else
    Span span = foundSpan(first);
    sortTile(contiguousSource(span), vksFittedTile(TILE_AT, span.size), span, !hasFlag(SKIPS_KEYS));
    return 1;
#endif
}

void main() {
    uint found = findOwnSegments();
    [[dont_unroll]] for (uint first = 0; first < found;) {
        first += sortFrom(first, found);
        barrier();
    }
}
