#version 450
// Sorts one bucket on chip, in a small tile that it nearly fills. One that does not fit is left to finish.comp.
#include "split/bucket_tile.glsl"

void main() {
    if (workgroupIndex() >= queueLength(push.stage.source_queue)) return;
    Column column = sourceColumn(workgroupIndex());
    Span bucket = mapBucket(column, 0);
    if (bucket.size > TILE) {
        trace(TRACE_LONG_BUCKET);
        if (invocationIndex() == 0) storeColumn(enqueue(push.stage.bucket_queue), column);
    } else if (bucket.size > 0) {
        output_begin = bucket.begin;
        run_length = bucket.size;
        sortTile(!hasFlag(SKIPS_KEYS));
    }
}
