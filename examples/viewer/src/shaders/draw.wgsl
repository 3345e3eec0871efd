// Draws one quad for each id. There is no depth buffer, so only their order decides what hides what.

@group(0) @binding(0) var<storage> sprites: array<Sprite>;

struct Corner {
    @builtin(position) position: vec4f,
    // From the centre, in standard deviations.
    @location(0) offset: vec2f,
    @location(1) colour: vec4f,
}

@vertex
fn place_corner(@builtin(vertex_index) corner: u32, @location(0) id: u32) -> Corner {
    let sprite = sprites[id];
    let offset = EXTENT * (2.0 * vec2f(vec2u(corner % 2, corner / 2)) - 1.0);
    return Corner(vec4f(sprite.centre + sprite.axes * offset, 0.0, 1.0), offset, unpack4x8unorm(sprite.colour));
}

@fragment
fn shade(corner: Corner) -> @location(0) vec4f {
    // Lowering the Gaussian to zero at the quad's edge keeps that edge from showing.
    let weight = max(exp(-0.5 * dot(corner.offset, corner.offset)) - exp(-0.5 * EXTENT * EXTENT), 0.0);
    return vec4f(corner.colour.rgb, 1.0) * corner.colour.a * weight;
}
