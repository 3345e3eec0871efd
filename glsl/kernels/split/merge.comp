#version 450
// Merges the pieces that finish_long.comp had no room for. Nothing reads the spare copy any more, so it serves.
#include "long_buckets.glsl"
#include "merge_pieces.glsl"

const uint SCAN_AT = 0;
const uint DEALT_AT = SCAN_AT + VKS_SCAN_WORDS;
VKS_SHARED_MEMORY(DEALT_AT + 1)

void takeLongBucket(Column column) {
    Span bucket = bucketSpan(column);
    mergePieces(bucket, ownPart(column, bucket), finish().first_pass, finish().end_pass);
    barrier();
}

void main() { takeLongBuckets(SCAN_AT, DEALT_AT); }
