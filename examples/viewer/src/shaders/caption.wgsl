// Draws the caption's texture, pixel for pixel.

// Both are in the texture's pixels.
struct Placement {
    top_left: vec2f,
    picture_size: vec2f,
}

@group(0) @binding(0) var<uniform> placement: Placement;
@group(0) @binding(1) var coverage: texture_2d<f32>;

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) texel: vec2f,
}

@vertex
fn place_corner(@builtin(vertex_index) corner: u32) -> Corner {
    let texel = vec2f(vec2u(corner % 2, corner / 2) * textureDimensions(coverage));
    let fraction = (placement.top_left + texel) / placement.picture_size;
    return Corner(vec4f(2.0 * fraction.x - 1.0, 1.0 - 2.0 * fraction.y, 0.0, 1.0), texel);
}

@fragment
fn shade(corner: Corner) -> @location(0) vec4f {
    return vec4f(textureLoad(coverage, vec2u(corner.texel), 0).r);
}
