// Makes the scene: a ringed planet of radius 1 at the origin, its moons, and a sky. The light is baked into the colours.

@group(0) @binding(0) var<storage, read_write> splats: array<Splat>;

const TAU = 6.2831853;
const UP = vec3f(0.0, 1.0, 0.0);
const SUN = normalize(vec3f(-0.75, 0.38, 0.55));
const RING_INSIDE = 1.3;
const RING_OUTSIDE = 2.45;
const SKY_RADIUS = 40.0;
const STAR_COUNT = 12000u;
const NEBULA_COUNT = 700u;
const MOON_COUNT = 3u;
// Each is a centre and a radius.
const MOONS = array(vec4f(2.5, 0.35, -1.9, 0.2), vec4f(-0.75, 0.75, 1.5, 0.085), vec4f(-2.7, -0.1, -0.9, 0.13));
// A splat's standard deviation, as a share of the distance to its neighbours.
const OVERLAP = 0.7;

fn splat(centre: vec3f, axes: mat3x3f, colour: vec3f, opacity: f32) -> Splat {
    return Splat(centre, pack4x8unorm(vec4f(colour, opacity)), axes);
}

fn ball(radius: f32) -> mat3x3f {
    return radius * mat3x3f(1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0);
}

// One of `count` flat splats that together cover `area`.
fn disc(normal: vec3f, area: f32, count: u32) -> mat3x3f {
    let tangent = normalize(cross(normal, vec3f(0.6, 0.0, 0.8)));
    return OVERLAP * sqrt(area / f32(count)) * mat3x3f(tangent, cross(normal, tangent), vec3f());
}

// Turning by the golden angle spreads any number of points evenly. Integers keep it exact for large indices.
fn spiral(index: u32, radius: f32, height: f32) -> vec3f {
    let angle = TAU * (f32(index * 0x9e3779b9u) / 0x1p32 - 0.5);
    return vec3f(radius * cos(angle), height, radius * sin(angle));
}

fn on_sphere(index: u32, count: u32) -> vec3f {
    let height = 1.0 - 2.0 * (f32(index) + 0.5) / f32(count);
    return spiral(index, sqrt(max(1.0 - height * height, 0.0)), height);
}

fn ring_opacity(radius: f32) -> f32 {
    let across = (radius - RING_INSIDE) / (RING_OUTSIDE - RING_INSIDE);
    let edges = smoothstep(0.0, 0.2, across) * (1.0 - smoothstep(0.95, 1.0, across));
    let gaps = smoothstep(0.015, 0.04, abs(across - 0.62)) * smoothstep(0.004, 0.014, abs(across - 0.86));
    return edges * gaps * clamp(2.2 * clouds(vec3f(across * 16.0, 0.0, 0.0)) - 0.35, 0.15, 0.97);
}

// The share of the sunlight that the planet lets reach a point.
fn beside_planet(point: vec3f) -> f32 {
    return select(smoothstep(0.96, 1.03, length(cross(point, SUN))), 1.0, dot(point, SUN) > 0.0);
}

// The same for the rings.
fn through_rings(point: vec3f) -> f32 {
    return select(1.0 - 0.85 * ring_opacity(length(point - SUN * point.y / SUN.y)), 1.0, point.y > 0.0);
}

fn lit(colour: vec3f, sunlight: f32) -> vec3f {
    return colour * mix(vec3f(0.10, 0.12, 0.22), vec3f(1.08, 1.04, 1.0), pow(max(sunlight, 1e-6), 0.65));
}

fn planet(index: u32, count: u32) -> Splat {
    let point = on_sphere(index, count);
    let swirl = clouds(point * vec3f(3.0, 7.0, 3.0) + 1.8 * clouds(point * 5.0));
    let latitude = point.y + 0.17 * (swirl - 0.5);
    let band = clouds(vec3f(0.0, latitude * 7.0, 3.0));
    let dark = mix(vec3f(0.55, 0.17, 0.12), vec3f(0.95, 0.55, 0.22), smoothstep(0.3, 0.48, band));
    let cloud = mix(dark, vec3f(1.0, 0.92, 0.76), smoothstep(0.48, 0.68, band));
    let colour = mix(cloud, vec3f(0.36, 0.42, 0.6), smoothstep(0.75, 1.05, abs(latitude)));
    return splat(point, disc(point, 2.0 * TAU, count), lit(colour, dot(point, SUN) * through_rings(point)), 0.95);
}

// Faint enough to show only at the planet's edge, where many lie behind one another.
fn haze(index: u32, count: u32) -> Splat {
    let point = on_sphere(index, count);
    let opacity = 0.03 * smoothstep(-0.35, 0.4, dot(point, SUN));
    return splat(1.02 * point, disc(point, 2.0 * TAU, count), vec3f(0.55, 0.72, 1.0), opacity);
}

fn ring(index: u32, count: u32) -> Splat {
    let squares = vec2f(RING_INSIDE * RING_INSIDE, RING_OUTSIDE * RING_OUTSIDE);
    let radius = sqrt(mix(squares.x, squares.y, f32(index) / f32(count)));
    let point = spiral(index, radius, 0.0);
    let tint = smoothstep(0.3, 0.7, clouds(vec3f(radius * 9.0, 5.0, 0.0)));
    let colour = lit(mix(vec3f(0.3, 0.55, 0.8), vec3f(0.85, 0.92, 0.96), tint), beside_planet(point));
    // This many splats cover each point, and together they must have the ring's opacity.
    let layers = TAU * OVERLAP * OVERLAP;
    let opacity = 1.0 - pow(1.0 - ring_opacity(radius), 1.0 / layers);
    return splat(point, disc(UP, TAU / 2.0 * (squares.y - squares.x), count), colour, opacity);
}

fn moon(which: u32, index: u32, count: u32) -> Splat {
    let place = MOONS[which];
    let normal = on_sphere(index, count);
    let point = place.xyz + place.w * normal;
    let ground = smoothstep(0.35, 0.6, clouds(2.5 * normal + place.xyz));
    let colour = lit(mix(vec3f(0.42, 0.42, 0.5), vec3f(0.9, 0.87, 0.82), ground), dot(normal, SUN) * beside_planet(point));
    return splat(point, disc(normal, 2.0 * TAU * place.w * place.w, count), colour, 0.95);
}

fn star(index: u32) -> Splat {
    let height = 2.0 * random(index, 0) - 1.0;
    let point = SKY_RADIUS * spiral(index, sqrt(1.0 - height * height), height);
    let brightness = pow(random(index, 1) + 1e-6, 10.0);
    let colour = mix(vec3f(0.65, 0.78, 1.0), vec3f(1.0, 0.87, 0.7), random(index, 2));
    return splat(point, ball(0.008 + 0.035 * brightness), colour, 0.25 + 0.75 * brightness);
}

fn nebula(index: u32) -> Splat {
    let along = spiral(index, 1.0, 0.6 * (random(index, 3) + random(index, 4) - 1.0));
    let direction = normalize(along + UP * (0.3 * along.z - 0.75 * along.x));
    let colour = mix(vec3f(0.1, 0.3, 0.75), vec3f(0.6, 0.18, 0.6), smoothstep(0.35, 0.65, clouds(2.0 * direction)));
    return splat(1.2 * SKY_RADIUS * direction, ball(1.2 + 2.2 * random(index, 5)), colour, 0.06);
}

fn make_splat(id: u32, total: u32) -> Splat {
    let share = (total - STAR_COUNT - NEBULA_COUNT) / 100;
    var index = id;
    if index < STAR_COUNT { return star(index); }
    index -= STAR_COUNT;
    if index < NEBULA_COUNT { return nebula(index); }
    index -= NEBULA_COUNT;
    if index < MOON_COUNT * share { return moon(index / share, index % share, share); }
    index -= MOON_COUNT * share;
    if index < 40 * share { return planet(index, 40 * share); }
    index -= 40 * share;
    if index < 4 * share { return haze(index, 4 * share); }
    index -= 4 * share;
    return ring(index, total - (id - index));
}

@compute @workgroup_size(GROUP_SIZE)
fn make_scene(@builtin(global_invocation_id) invocation: vec3u) {
    let total = arrayLength(&splats);
    if invocation.x < total {
        splats[invocation.x] = make_splat(invocation.x, total);
    }
}
