#version 450
// One workgroup for each listed tile of a long segment.
#include "segment.glsl"

VKS_SHARED_MEMORY(TALLY_WORDS)

void main() {
    uint slot = workgroupIndex();
    bool is_listed = slot < min(WORK(CHECK_TILE_COUNT), side().max_tiles);
    uint segment = is_listed ? WORK(tileAt(slot)) : 0;
    Tally tally = emptyTally(0, segment);
    if (is_listed) {
        Run run = segmentRun(segment);
        uint first = WORK(tileAt(slot) + 1);
        uint end = min(first + CHECK_TILE_ENTRIES, run.entries);
        for (uint rank = first + gl_LocalInvocationIndex; rank < end; rank += VKS_GROUP_SIZE) {
            checkEntry(tally, run, rank);
        }
    }
    publishTally(0, tally);
}
