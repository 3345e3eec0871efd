#version 450
// Sorts short segments with the bitonic network, many to a workgroup, which takes them all from one rung.
#define PARAMS RangeParams range; SegmentQueueParams segments;
#define USES_WORK
#define IN_PLACE
#define ALLOWS_TRIPLES
#include "include/layers.glsl"
#include "segment/rungs.glsl"
#include "chunk/many_runs.glsl"
#include "include/sort_tile.glsl"

void main() {
    if (workgroupIndex() >= queueLength(push.segments.queue)) return;
    uint rung = push.segments.first_rung;
    // A class has at most eight rungs, two apart.
    [[unroll]] for (uint step = 8; step >= 2; step /= 2) {
        uint later = min(rung + step, push.segments.last_rung);
        if (loadWord(RUNG_FIRST_GROUPS + later) <= workgroupIndex()) rung = later;
    }
    run_levels = findMSB(rungLength(rung) / ODD_FACTOR);
    uint runs = runOf(TILE);
    first_run = (workgroupIndex() - loadWord(RUNG_FIRST_GROUPS + rung)) * runs;
    uint runs_left = loadWord(RUNG_COUNTS + rung) - first_run;
    uint first_entry = loadWord(RUNG_STARTS + rung) + first_run;
    for (uint run = invocationIndex(); run < runs; run += GROUP_SIZE) {
        listRun(run, run < runs_left ? loadSpan(push.segments.entries, first_entry + run) : Span(0, 0));
    }
    barrier();
    sortTile(true);
}
