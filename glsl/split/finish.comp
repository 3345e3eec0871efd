#version 450
// Sorts one bucket on chip. One longer than a tile is sorted piece by piece, and the pieces are merged.
#define ELEMENT_ACCESS coherent
#include "split/bucket_tile.glsl"
#include "split/merge_pieces.glsl"

void main() {
    if (workgroupIndex() >= queueLength(push.stage.source_queue)) return;
    Column column = sourceColumn(workgroupIndex());
    Span bucket;
    uint done = 0;
    [[dont_unroll]] do {
        bucket = mapBucket(column, done);
        if (bucket.size == 0) return;
        output_begin = bucket.begin + done;
        run_length = min(bucket.size - done, TILE);
        sortTile(!hasFlag(SKIPS_KEYS) || bucket.size > TILE);
        done += TILE;
        if (done < bucket.size) barrier();
    } while (done < bucket.size);

    if (bucket.size <= TILE) return;
    if (hasFlag(HAS_MERGE_ROOM)) {
        mergePieces(bucket, TILE, push.range.count);
    } else if (invocationIndex() == 0) {
        storeSpan(push.stage.buckets, atomicAdd(WORK(push.stage.bucket_queue + QUEUE_LENGTH), 1), bucket);
    }
}
