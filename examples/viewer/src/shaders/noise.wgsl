// Random numbers from integer hashes, so that every device makes the same scene.

fn scramble(seed: u32) -> u32 {
    var bits = (seed ^ (seed >> 15)) * 0x9e3779b1u;
    bits = (bits ^ (bits >> 13)) * 0x85ebca6bu;
    return bits ^ (bits >> 16);
}

// From 0 to 1. Each `draw` gives another number for the same seed.
fn random(seed: u32, draw: u32) -> f32 {
    return f32(scramble(scramble(seed + 1) + draw) >> 8) / 0x1p24;
}

// Smooth, from 0 to 1, with features of about one unit.
fn noise(point: vec3f) -> f32 {
    let cell = bitcast<vec3u>(vec3i(floor(point)));
    let blend = smoothstep(vec3f(0.0), vec3f(1.0), fract(point));
    var sum = 0.0;
    for (var corner = 0u; corner < 8; corner++) {
        let side = (vec3u(corner) >> vec3u(0, 1, 2)) & vec3u(1);
        let weights = mix(1.0 - blend, blend, vec3f(side));
        let node = cell + side;
        sum += weights.x * weights.y * weights.z * random(node.x + scramble(node.y), node.z);
    }
    return sum;
}

// Noise with ever finer detail, around 0.5.
fn clouds(point: vec3f) -> f32 {
    var sum = 0.0;
    var scale = 1.0;
    for (var octave = 0; octave < 5; octave++) {
        sum += noise(point * scale + 7.3 * scale) / scale;
        scale *= 2.0;
    }
    return sum / 1.9375;
}
