#version 450
// Sorts one bucket on chip, in a tile that it nearly fills. One that does not fit is left to finish_long.comp.
#include "buckets.glsl"
#include "sort_piece.glsl"

const uint FIRST_ENTRY_AT = PIECE_WORDS;
VKS_SHARED_MEMORY(FIRST_ENTRY_AT + 1)

void queuePieces(Column column, uint keys) {
    trace(TRACE_SPREAD_PIECES);
    uint pieces = vksDivideUp(keys, FINISH_TILE);
    if (vksInvocation() == 0) vksStore(FIRST_ENTRY_AT, enqueue(finish().piece_queue, pieces));
    barrier();
    for (column.piece = vksInvocation(); column.piece < pieces; column.piece += VKS_GROUP_SIZE) {
        uint entry = finish().pieces + (vksLoad(FIRST_ENTRY_AT) + column.piece) * BUCKET_WORDS;
        // Like finish_long.comp, this module writes the work range only by atomics. A validation layer may count those
        // as reads, and would then report a plain store as a hazard between the two, even where it never runs.
        VKS_UNROLL(word, BUCKET_WORDS) atomicExchange(WORK(entry + word), entryOf(column)[word]);
    }
}

void main() {
    Buckets buckets = findBuckets();
    if (workgroupIndex() >= buckets.count) return;
    Column column = columnOf(buckets, workgroupIndex());
    Span bucket = bucketSpan(column);
    // Mapping first lets the loads of the table start before the bucket's length has arrived.
    mapPiece(column, 0);
    if (bucket.size > VKS_TILE) {
        if (SPREADS_PIECES != 0) queuePieces(column, bucket.size);
    } else if (bucket.size > 0) {
        sortPiece(bucket, !hasFlag(SKIPS_KEYS));
    }
}
