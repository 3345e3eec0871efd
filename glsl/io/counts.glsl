// Where the runs lie. Counts and offsets from the GPU are untrusted, and clamped here.
// With HOST_COUNTS, a kernel that only needs keyCount and chunkSpan binds nothing.
#ifndef IO_COUNTS_GLSL
#define IO_COUNTS_GLSL
#include "push.glsl"

layout(binding = BINDING_COUNT_BUFFER) readonly buffer CountBuffer { uint count_buffer[]; };
layout(binding = BINDING_BOUNDS) readonly buffer Bounds { uint run_bounds[]; };
layout(binding = BINDING_SEGMENT_ENDS) readonly buffer SegmentEnds { uint segment_ends[]; };
#ifdef NO_SCRATCH
#define SEGMENT_COUNT_BINDING BINDING_SEGMENT_COUNT_FOR_WORK
#else
#define SEGMENT_COUNT_BINDING BINDING_SEGMENT_COUNT
#endif
layout(binding = SEGMENT_COUNT_BINDING) readonly buffer SegmentCount { uint segment_count[]; };

uint loadKeyCount(uint most) { return min(count_buffer[push.first_word[BINDING_COUNT_BUFFER]], most); }
uint loadChunkCount(uint chunk, uint most) { return min(run_bounds[push.first_word[BINDING_BOUNDS] + chunk], most); }
uint loadSegmentCount(uint most) { return min(segment_count[push.first_word[SEGMENT_COUNT_BINDING]], most); }

// The segment with these words of the begins and of the ends, among `keys` keys.
Span loadSegment(uint begin_word, uint end_word, uint keys) {
    uint end = min(segment_ends[push.first_word[BINDING_SEGMENT_ENDS] + end_word], keys);
    uint begin = min(run_bounds[push.first_word[BINDING_BOUNDS] + begin_word], end);
    return Span(begin, end - begin);
}

uint keyCount() {
#ifndef HOST_COUNTS
    if (hasFlag(READS_COUNT)) return loadKeyCount(push.range.count);
#endif
    return push.range.count;
}

Span chunkSpan(uint chunk) {
    if (chunk >= push.range.chunks) return Span(0, 0);
    uint begin = chunk * push.range.chunk_length;
    uint length = min(push.range.chunk_length, max(keyCount(), begin) - begin);
#ifndef HOST_COUNTS
    if (hasFlag(READS_CHUNK_COUNTS)) length = loadChunkCount(chunk, length);
#endif
    return Span(begin, length);
}
#endif
