#version 450
// Merges the long buckets that finish.comp had no room for. Nothing reads the spare copy any more, so it serves.
#include "merge_pieces.glsl"

void main() {
    MergeParams merge = PUSHED(MergeParams);
    // GPU-assisted validation makes invalid SPIR-V of a load in a loop's condition.
    uint entries = queueLength(merge.queue);
    for (uint item = workgroupIndex(); item < entries; item += workgroupCount()) {
        mergePieces(loadMergeEntry(merge.entries, item), merge.first_pass, merge.end_pass);
    }
}
