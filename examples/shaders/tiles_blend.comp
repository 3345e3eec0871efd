// Blends the splats of one tile, from the front, until nothing behind them shows.
#version 450
#include "tiles.glsl"

void main() {
    uint tile = gl_WorkGroupID.x;
    uvec2 in_tile = uvec2(gl_LocalInvocationIndex % TILE_SIZE.x, gl_LocalInvocationIndex / TILE_SIZE.x);
    uvec2 pixel = uvec2(tile % tiles.x, tile / tiles.x) * TILE_SIZE + in_tile;
    if (any(greaterThanEqual(pixel, image_size))) return;
    vec2 clip = (vec2(pixel) + 0.5) / image_size * 2.0 - 1.0;

    vec3 colour = vec3(0.0);
    float shows = 1.0;
    for (uint entry = offsets[tile + 1]; entry > offsets[tile] && shows > 1.0 / 512.0; entry--) {
        mat3x4 sprite = sprites[entries[entry - 1].y];
        vec2 deviations = inverse(mat2(sprite[1])) * (clip - sprite[0].xy);
        if (!all(lessThan(abs(deviations), sprite[0].zz))) continue;
        float opacity = sprite[2].a * exp(-0.5 * dot(deviations, deviations));
        colour += shows * opacity * sprite[2].rgb;
        shows *= 1.0 - opacity;
    }
    pixels[pixel.y * image_size.x + pixel.x] = packUnorm4x8(vec4(colour + shows * background.rgb, 1.0));
}
