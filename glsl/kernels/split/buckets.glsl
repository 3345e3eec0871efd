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

uint fromBothEnds(uint turn, uint count) { return turn % 2 == 0 ? turn / 2 : count - 1 - turn / 2; }

// The slowest buckets should start first. Those hold the sparsest keys: at the ends, and for floats of both signs around
// zero, which tends to be near the middle. So each half of the root's buckets is taken from both of its ends.
Column columnOf(Buckets buckets, uint item) {
    uint in_half = fromBothEnds(item / 2, (buckets.count + 1 - item % 2) / 2);
    uint bucket = item % 2 == 0 ? in_half : buckets.count - 1 - in_half;
    Column of_root = Column(0, buckets.rows, finish().root_table, bucket, 0);
    return hasFlag(SPLITS_ROOT) ? of_root : loadColumn(finish().sources, item);
}
#endif
