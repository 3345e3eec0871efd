#version 450
// Reads and writes each key once, four at a time: the rate that no sort can pass.
#include "yardstick.glsl"

layout(binding = 0) readonly buffer SourceQuads { uvec4 source_quads[]; };
layout(binding = 0) readonly buffer Source { uint source[]; };
layout(binding = 1) writeonly buffer TargetQuads { uvec4 target_quads[]; };
layout(binding = 1) writeonly buffer Target { uint target[]; };

void main() {
    uint quad = firstInvocation() + gl_LocalInvocationIndex;
    if (quad < key_count / 4) {
        target_quads[quad] = source_quads[quad];
    } else {
        for (uint key = quad * 4; key < key_count; key++) target[key] = source[key];
    }
}
