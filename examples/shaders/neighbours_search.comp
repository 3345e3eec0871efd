// Visits the particles in the 27 cells around each one. A fluid would add up densities or forces here.
#version 450
#include "neighbours.glsl"

void main() {
    if (gl_GlobalInvocationID.x >= sorted.length()) return;
    Particle own = sorted[gl_GlobalInvocationID.x];
    ivec3 low = max(ivec3(own.position) - 1, 0), high = min(ivec3(own.position) + 1, side - 1);
    uvec2 sums = uvec2(0);
    for (int z = low.z; z <= high.z; z++) {
        for (int y = low.y; y <= high.y; y++) {
            // Cells next to each other along x are one range.
            uint end = offsets[cell_id(ivec3(high.x, y, z)) + 1];
            for (uint index = offsets[cell_id(ivec3(low.x, y, z))]; index < end; index++) {
                Particle other = sorted[index];
                vec3 apart = other.position - own.position;
                if (other.id != own.id && dot(apart, apart) < 1.0) sums += uvec2(1, other.id);
            }
        }
    }
    found[own.id] = sums;
}
