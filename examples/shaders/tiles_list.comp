// Writes an entry for each tile that a visible splat covers, as far as the list has room.
#version 450
#include "tiles.glsl"

void main() {
    uint rank = gl_GlobalInvocationID.x;
    if (rank >= visible) return;
    uint id = order[rank], place = places[rank];
    uvec4 box = covered_tiles(id);
    for (uint y = box.y; y < box.w; y++) {
        for (uint x = box.x; x < box.z && place < entries.length(); x++) entries[place++] = uvec2(y * tiles.x + x, id);
    }
}
