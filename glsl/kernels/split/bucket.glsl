// Gathers one tile of a bucket, sorts it, and stores it in its final place.
#ifndef SPLIT_BUCKET_GLSL
#define SPLIT_BUCKET_GLSL
#include "fanout.glsl"
#include "gather.glsl"
#include "kernels/tile/sort.glsl"

const uint MAX_STRETCHES = FINISH_TILE / SLOTS_PER_STRETCH;
// Shared memory beside the tile: | map | a word for each stretch | a sum |.
const uint BUCKET_MAP_WORDS = VKS_MAP_WORDS + MAX_STRETCHES + 1;

uint queuedBuckets() { return hasFlag(KNOWN_NODE) ? knownNode().fanout : queueLength(stage().source_queue); }

Column queuedBucket(uint item) {
    if (!hasFlag(KNOWN_NODE)) return sourceColumn(item);
    return Column(0, tilesOf(push.range.count), tableOf(knownNode()), item, 0);
}

VksStretchMap bucketMap(uint map_at) { return VksStretchMap(map_at, map_at + VKS_MAP_WORDS); }

// Maps the bucket's keys after the first `done`, and returns where the whole bucket belongs.
// Starts and ends with a barrier.
Span mapBucket(uint tile_at, uint map_at, Column column, uint done) {
    // An unsplit node has any number of rows, but they are whole tiles, so those done can be passed over.
    uint first_row = column.rows > MAX_STRETCHES ? done >> splitTileBits() : 0;
    uint skip = done - (first_row << splitTileBits());
    uint scan_at = vksScanAt(vksPaddedTile(tile_at, VKS_TILE)), sum_at = map_at + BUCKET_MAP_WORDS - 1;
    uint keys_left = mapColumn(bucketMap(map_at), scan_at, column, first_row, column.rows, skip, true, sum_at);
    return Span(column.begin + vksLoad(sum_at), done + keys_left);
}

void sortMappedKeys(uint tile_at, uint map_at, Span target, bool writes_keys) {
    sortTile(gatheredSource(bucketMap(map_at), target.size), vksFittedTile(tile_at, target.size), target, writes_keys);
}
#endif
