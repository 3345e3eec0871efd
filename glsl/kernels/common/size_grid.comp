#version 450
// Writes the indirect arguments for the GPU-side count, with one workgroup for each chunk.
#include "io/counts.glsl"
#include "io/queues.glsl"

void main() {
    if (gl_LocalInvocationIndex == 0) setQueue(FIRST_QUEUE, vksDivideUp(keyCount(), push.range.chunk_length));
}
