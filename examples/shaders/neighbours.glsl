// What the two passes of the neighbour search share. A cell is as wide as the search's radius, which is 1.

layout(local_size_x = 128) in;

struct Particle {
    vec3 position;
    uint id;
};

layout(binding = 0) readonly buffer Particles { Particle particles[]; };
layout(binding = 1) writeonly buffer Cells { uint cells[]; };
layout(binding = 2) readonly buffer Offsets { uint offsets[]; };
layout(binding = 3) readonly buffer Sorted { Particle sorted[]; };
// By id: how many neighbours a particle has, and the sum of their ids.
layout(binding = 4) writeonly buffer Found { uvec2 found[]; };

layout(push_constant) uniform Grid { int side; };

uint cell_id(ivec3 cell) { return (cell.z * side + cell.y) * side + cell.x; }
