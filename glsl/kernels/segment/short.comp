#version 450
// Sorts short segments with the bitonic network, many to a workgroup, which takes them all from one rung.
#include "io/queues.glsl"
#include "kernels/tile/sort.glsl"
#include "rungs.glsl"

const uint TILE_AT = 0;
const uint LIST_AT = TILE_AT + VKS_TILE_WORDS;
VKS_SHARED_MEMORY(LIST_AT + 2 * (VKS_TILE / SHORTEST_RUNG_LENGTH))

// A class has at most eight rungs, two apart.
uint ownRung(SegmentQueueParams segments) {
    uint rung = segments.first_rung;
    [[unroll]] for (uint step = 8; step >= 2; step /= 2) {
        uint later = min(rung + step, segments.last_rung);
        if (loadSettled(RUNG_FIRST_GROUPS + later) <= workgroupIndex()) rung = later;
    }
    return rung;
}

void main() {
    SegmentQueueParams segments = PUSHED(SegmentQueueParams);
    if (workgroupIndex() >= queueLength(segments.queue)) return;
    uint rung = ownRung(segments);
    Source source = listedRuns(LIST_AT, findMSB(rungLength(rung) / VKS_ODD_FACTOR));
    uint runs = runOf(source, VKS_TILE);
    uint first_run = (workgroupIndex() - loadSettled(RUNG_FIRST_GROUPS + rung)) * runs;
    uint runs_left = loadSettled(RUNG_COUNTS + rung) - first_run;
    uint first_entry = loadSettled(RUNG_STARTS + rung) + first_run;
    for (uint run = vksInvocation(); run < runs; run += VKS_GROUP_SIZE) {
        listRun(source, run, run < runs_left ? loadSpan(segments.entries, first_entry + run) : Span(0, 0));
    }
    barrier();
    sortTile(source, vksNetworkTile(TILE_AT), Span(0, 0), !hasFlag(SKIPS_KEYS));
}
