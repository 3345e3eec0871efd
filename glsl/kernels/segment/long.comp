#version 450
// Sorts one queued segment in each workgroup.
#include "io/queues.glsl"
#include "kernels/tile/sort.glsl"

VKS_SHARED_MEMORY(VKS_TILE_WORDS)

void main() {
    SegmentQueueParams segments = PUSHED(SegmentQueueParams);
    Span span = queuedSegment(segments.queue, segments.entries, workgroupIndex());
    if (span.size > 0) sortTile(contiguousSource(span), vksFittedTile(0, span.size), span, !hasFlag(SKIPS_KEYS));
}
