#version 450
// Merges the oversized buckets that finish.comp had no room for, now that nothing reads their part of the input.
#define PARAMS RangeParams range; StageParams stage;
#define ELEMENT_ACCESS coherent
#include "include/prelude.glsl"
#include "include/key.glsl"
#include "include/elements.glsl"
#include "include/spans.glsl"
#include "include/work.glsl"
#include "split/merge_pieces.glsl"

void main() {
    uint groups = gl_NumWorkGroups.x * gl_NumWorkGroups.y * gl_NumWorkGroups.z;
    // GPU-assisted validation makes invalid SPIR-V of a load in a loop's condition.
    uint buckets = queueLength(push.stage.bucket_queue);
    for (uint item = workgroupIndex(); item < buckets; item += groups) {
        mergePieces(loadSpan(push.stage.buckets, item), FINISH_TILE, 0);
    }
}
