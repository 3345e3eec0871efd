#version 450
// Sorts the buckets that are too long for finish_short.comp, and runs beside it.
// A bucket that is longer than even this tile is sorted piece by piece, and the pieces are merged.
#include "long_buckets.glsl"
#include "merge_pieces.glsl"
#include "sort_piece.glsl"

const uint DEALT_AT = PIECE_WORDS;
VKS_SHARED_MEMORY(DEALT_AT + 1)

void takeLongBucket(Column column) {
    trace(TRACE_LONG_BUCKET);
    Span bucket = bucketSpan(column), part = ownPart(column, bucket);
    bool has_pieces = bucket.size > VKS_TILE;
    uint done = part.begin;
    [[dont_unroll]] do {
        mapPiece(column, done);
        sortPiece(Span(bucket.begin + done, min(bucket.size - done, VKS_TILE)), has_pieces || !hasFlag(SKIPS_KEYS));
        done += VKS_TILE;
        barrier();
    } while (done < part.begin + part.size);
    if (has_pieces && hasFlag(HAS_MERGE_ROOM)) mergePieces(bucket, part, 0, VKS_ALL_ONES);
}

void main() { takeLongBuckets(vksScanAt(vksPaddedTile(TILE_AT, VKS_TILE)), DEALT_AT); }
