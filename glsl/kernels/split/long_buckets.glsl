// Deals the long buckets out among the workgroups of a dispatch. Few buckets are long, so each workgroup looks at a
// window of many, and those that share a window take its long ones in turn.
#ifndef SPLIT_LONG_BUCKETS_GLSL
#define SPLIT_LONG_BUCKETS_GLSL
#include "buckets.glsl"
#include "lib/scan.glsl"

// The kernel defines this. It follows a barrier, and must hold one.
void takeLongBucket(Column column);

// Takes every `sharers`-th long bucket of the window, from the `member`-th.
void takeFromWindow(uint scan_at, uint dealt_at, Buckets buckets, uint window, uint member, uint sharers) {
    uint item = window * VKS_GROUP_SIZE + vksInvocation();
    uint length = bucketSpan(columnOf(buckets, min(item, buckets.count - 1))).size;
    bool is_long = item < buckets.count && length > finish().longest_short;
    barrier();
    uint number = vksExclusiveAdd(scan_at, uint(is_long), VKS_GROUP_SIZE), long_buckets = vksScanTotal(scan_at);
    if (!is_long) number = VKS_ALL_ONES;
    [[dont_unroll]] for (uint dealt = member; dealt < long_buckets; dealt += sharers) {
        if (window > 0) trace(TRACE_LATER_WINDOW);
        if (number == dealt) vksStore(dealt_at, window * VKS_GROUP_SIZE + vksInvocation());
        barrier();
        takeLongBucket(columnOf(buckets, vksLoad(dealt_at)));
    }
}

// Shared memory: VKS_SCAN_WORDS at `scan_at`, which takeLongBucket may use too, and a word of its own at `dealt_at`.
void takeLongBuckets(uint scan_at, uint dealt_at) {
    Buckets buckets = findBuckets();
    uint windows = vksDivideUp(buckets.count, VKS_GROUP_SIZE), teams = clamp(windows, 1, workgroupCount());
    uint team = workgroupIndex() % teams, sharers = vksDivideUp(workgroupCount() - team, teams);
    [[dont_unroll]] for (uint window = team; window < windows; window += teams) {
        takeFromWindow(scan_at, dealt_at, buckets, window, workgroupIndex() / teams, sharers);
    }
}

// The keys of a long bucket that this workgroup is to sort or merge, by their positions in the bucket.
Span ownPart(Column column, Span bucket) {
    uint first = column.piece * FINISH_TILE;
    return SPREADS_PIECES != 0 ? Span(first, min(bucket.size - first, FINISH_TILE)) : Span(0, bucket.size);
}
#endif
