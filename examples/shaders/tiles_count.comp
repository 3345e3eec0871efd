// Counts the tiles that each visible splat covers.
#version 450
#include "tiles.glsl"

void main() {
    uint rank = gl_GlobalInvocationID.x;
    if (rank >= visible) return;
    uvec4 box = covered_tiles(order[rank]);
    places[rank] = (box.z - box.x) * (box.w - box.y);
}
