// The caller's segments, by number. The kernel's parameters start with SegmentParams.
#ifndef IO_SEGMENTS_GLSL
#define IO_SEGMENTS_GLSL
#include "counts.glsl"

uint segmentCount() {
    uint most = PUSHED(SegmentParams).segments;
    return hasFlag(READS_SEGMENT_COUNT) ? loadSegmentCount(most) : most;
}

Span segmentSpan(uint segment) {
    if (segment >= segmentCount()) return Span(0, 0);
    uint word = segment * PUSHED(SegmentParams).stride;
    return loadSegment(word, word + uint(hasFlag(SHARES_OFFSETS)), keyCount());
}

// Empty if there is nothing to do for it.
Span segmentToSort(uint segment) {
    Span span = segmentSpan(segment);
    return Span(span.begin, span.size == 1 && !hasFlag(GENERATES_INDICES | COPIES_INPUT) ? 0 : span.size);
}
#endif
