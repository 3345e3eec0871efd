#version 450
// Sorts buckets on chip. One longer than a tile is sorted piece by piece, and the pieces are merged.
#include "bucket.glsl"
#include "merge_pieces.glsl"

const uint TILE_AT = 0;
const uint MAP_AT = TILE_AT + VKS_TILE_WORDS;
VKS_SHARED_MEMORY(MAP_AT + BUCKET_MAP_WORDS)

// Returns the whole bucket, and the part of it that this workgroup has sorted.
MergeEntry sortPieces(Column column) {
    uint first = column.piece * VKS_TILE, done = first;
    Span bucket;
    [[dont_unroll]] do {
        bucket = mapBucket(TILE_AT, MAP_AT, column, done);
        Span piece = Span(bucket.begin + done, min(bucket.size - done, VKS_TILE));
        if (piece.size > 0) sortMappedKeys(TILE_AT, MAP_AT, piece, !hasFlag(SKIPS_KEYS) || bucket.size > VKS_TILE);
        done += piece.size;
        barrier();
    } while (done < bucket.size && !hasFlag(SPREADS_PIECES));
    return MergeEntry(bucket, Span(first, done - first));
}

void main() {
    uint buckets = queuedBuckets();
    [[dont_unroll]] for (uint item = workgroupIndex(); item < buckets; item += workgroupCount()) {
        MergeEntry sorted = sortPieces(queuedBucket(item));
        if (sorted.bucket.size <= VKS_TILE) continue;
        if (hasFlag(HAS_MERGE_ROOM)) {
            mergePieces(sorted, 0, VKS_ALL_ONES);
        } else if (vksInvocation() == 0) {
            storeMergeEntry(enqueue(stage().bucket_queue, 1), sorted);
        }
    }
}
