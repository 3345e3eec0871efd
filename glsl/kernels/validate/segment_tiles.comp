#version 450
// One workgroup for each listed tile of a long segment.
#include "segment.glsl"

VKS_SHARED_MEMORY(TALLY_WORDS)

void main() {
    Tally tally = EMPTY_TALLY;
    uint slot = workgroupIndex();
    if (slot < min(WORK(CHECK_TILE_COUNT), side().max_tiles)) {
        Run run = segmentRun(WORK(tileAt(slot)));
        uint first = WORK(tileAt(slot) + 1);
        uint end = min(first + CHECK_TILE_ENTRIES, run.entries);
        for (uint rank = first + gl_LocalInvocationIndex; rank < end; rank += VKS_GROUP_SIZE) {
            checkEntry(tally, run, rank);
        }
    }
    publishTally(0, tally);
}
