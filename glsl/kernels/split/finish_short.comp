#version 450
// Sorts one bucket on chip, in a small tile that it nearly fills. One that does not fit is left to finish.comp.
#include "bucket.glsl"

const uint TILE_AT = 0;
const uint MAP_AT = TILE_AT + VKS_TILE_WORDS;
const uint FIRST_ENTRY_AT = MAP_AT + BUCKET_MAP_WORDS;
VKS_SHARED_MEMORY(FIRST_ENTRY_AT + 1)

void passOn(Column column, uint keys) {
    trace(TRACE_LONG_BUCKET);
    uint entries = hasFlag(SPREADS_PIECES) ? vksDivideUp(keys, FINISH_TILE) : 1;
    if (vksInvocation() == 0) vksStore(FIRST_ENTRY_AT, enqueue(stage().bucket_queue, entries));
    barrier();
    for (column.piece = vksInvocation(); column.piece < entries; column.piece += VKS_GROUP_SIZE) {
        storeColumn(vksLoad(FIRST_ENTRY_AT) + column.piece, column);
    }
}

void main() {
    if (workgroupIndex() >= queuedBuckets()) return;
    Column column = queuedBucket(workgroupIndex());
    Span bucket = mapBucket(TILE_AT, MAP_AT, column, 0);
    if (bucket.size > VKS_TILE) {
        passOn(column, bucket.size);
    } else if (bucket.size > 0) {
        sortMappedKeys(TILE_AT, MAP_AT, bucket, !hasFlag(SKIPS_KEYS));
    }
}
