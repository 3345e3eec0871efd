// The buckets that a finishing kernel reads: the root's own, or those of a queue.
#ifndef SPLIT_BUCKETS_GLSL
#define SPLIT_BUCKETS_GLSL
#include "io/split_records.glsl"

FinishParams finish() { return PUSHED(FinishParams); }

struct Buckets {
    uint count;
    // Only for the root.
    uint rows;
};

Buckets findBuckets() {
    Buckets buckets = Buckets(finish().root_fanout, push.range.chunks);
    if (!hasFlag(SPLITS_ROOT)) {
        buckets.count = queueLength(finish().source_queue);
    } else if (isCounted()) {
        Node root = loadNode(finish().sources, 0);
        buckets = Buckets(root.fanout, root.rows);
    }
    return buckets;
}

// The root's buckets are taken from both ends. The outer ones tend to be the slowest, as their keys are the sparsest.
Column columnOf(Buckets buckets, uint item) {
    uint bucket = item % 2 == 0 ? item / 2 : buckets.count - 1 - item / 2;
    Column of_root = Column(0, buckets.rows, finish().root_table, bucket, 0);
    return hasFlag(SPLITS_ROOT) ? of_root : loadColumn(finish().sources, item);
}
#endif
