// What the passes that draw splats by screen tiles share.

const uvec2 TILE_SIZE = uvec2(16, 8);
layout(local_size_x = TILE_SIZE.x * TILE_SIZE.y) in;

layout(binding = 0) readonly buffer Sprites { mat3x4 sprites[]; }; // from splats_cull.comp
layout(binding = 1) readonly buffer Order { uint order[]; };       // the visible splats, back to front
layout(binding = 2) readonly buffer Draw { uint vertex_count; uint visible; };
// For each visible splat, the tiles that it covers. After the sum, the place of its first entry.
layout(binding = 3) buffer Places { uint places[]; };
layout(binding = 4) buffer Entries { uvec2 entries[]; }; // a tile and a splat
layout(binding = 5) readonly buffer Offsets { uint offsets[]; };
layout(binding = 6) writeonly buffer Pixels { uint pixels[]; };

layout(push_constant) uniform Frame {
    vec4 background;
    uvec2 image_size;
    uvec2 tiles;
};

// The first tile that a splat's quad covers, and the one past its last.
uvec4 covered_tiles(uint id) {
    mat3x4 sprite = sprites[id];
    vec2 reach = sprite[0].z * (abs(sprite[1].xy) + abs(sprite[1].zw));
    vec4 corners = (sprite[0].xyxy + vec4(-reach, reach) + 1.0) / 2.0 * image_size.xyxy / TILE_SIZE.xyxy;
    return uvec4(clamp(vec4(floor(corners.xy), ceil(corners.zw)), vec4(0.0), tiles.xyxy));
}
