// Writes the cell of each particle.
#version 450
#include "neighbours.glsl"

void main() {
    uint index = gl_GlobalInvocationID.x;
    if (index < particles.length()) cells[index] = cell_id(ivec3(particles[index].position));
}
