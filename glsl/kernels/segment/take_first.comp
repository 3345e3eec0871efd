#version 450
// Copies the first k entries of each sorted segment to its k places in the output.
#include "io/elements.glsl"
#include "io/segments.glsl"

void main() {
    uint to = workgroupIndex() * VKS_GROUP_SIZE + gl_LocalInvocationIndex;
    uint rank = to % push.range.output_length;
    Span span = segmentSpan(to / push.range.output_length);
    if (rank >= span.size) return;
    if (!hasFlag(SKIPS_KEYS)) storeKey(to, loadKey(span.begin + rank));
    if (VALUE_WORDS > 0) storeValue(to, loadValue(span.begin + rank));
}
