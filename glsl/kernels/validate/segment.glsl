// Segment bounds, clamped as the sort clamps them.
#ifndef VALIDATE_SEGMENT_GLSL
#define VALIDATE_SEGMENT_GLSL
#include "entry.glsl"
#include "io/counts.glsl"

Run segmentRun(uint number) {
    uint word = number * side().bounds_stride;
    Span span = loadSegment(word, word + side().ends_shift, WORK(CHECK_KEY_COUNT));
    if (sideHas(SIDE_TOP_K) && sideHas(SIDE_WRITTEN)) {
        return Run(number, number * side().run_stride, span.begin, min(span.size, side().run_stride), span.size);
    }
    return Run(number, span.begin, span.begin, span.size, span.size);
}
#endif
