// The caller's segments, by number. The kernel's parameters start with SegmentParams.
#ifndef IO_SEGMENTS_GLSL
#define IO_SEGMENTS_GLSL
#include "counts.glsl"

uint segmentCount() {
    uint most = PUSHED(SegmentParams).segments;
    return hasFlag(READS_SEGMENT_COUNT) ? loadSegmentCount(most) : most;
}

// Past the count it reads segment 0, as conditional loads wait for each other. The host records no sort of none.
Span segmentSpan(uint segment) {
    bool exists = segment < segmentCount();
    uint word = mix(0u, segment, exists) * PUSHED(SegmentParams).stride;
    Span span = loadSegment(word, word + uint(hasFlag(SHARES_OFFSETS)), keyCount());
    return Span(span.begin, mix(0u, span.size, exists));
}

// Empty if there is nothing to do for it.
Span segmentToSort(uint segment) {
    Span span = segmentSpan(segment);
    return Span(span.begin, span.size == 1 && !hasFlag(GENERATES_INDICES | COPIES_INPUT) ? 0 : span.size);
}
#endif
