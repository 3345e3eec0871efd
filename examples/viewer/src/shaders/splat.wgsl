// What the scene, the culling and the drawing share.

const GROUP_SIZE = 128;
// The standard deviations that a sprite covers.
const EXTENT = 3.0;

// A Gaussian in space.
struct Splat {
    centre: vec3f,
    // Red, green, blue and opacity, a byte each.
    colour: u32,
    // Each is one standard deviation long.
    axes: mat3x3f,
}

// A Gaussian in the picture, in clip coordinates.
struct Sprite {
    centre: vec2f,
    axes: mat2x2f,
    colour: u32,
}
