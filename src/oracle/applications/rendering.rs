//! Keys of renderers: splats, particles and draw calls.

use super::float;
use crate::oracle::draw::{self, between, normal, zipf};
use fastrand::Rng;
use rayon::prelude::*;

const NEAR_PLANE: f32 = 0.2;
const FAR_PLANE: f32 = 200.0;
const OBJECT_DEPTH: f32 = 4.0;
/// Half of the view's width and height, at a depth of 1.
const VIEW: [f32; 2] = [0.64, 0.36];
/// Tiles of 16 pixels on a screen of 1920 by 1080.
const SCREEN_TILES: [u64; 2] = [120, 68];
pub const TILE_BITS: u32 = 13;

/// Keeps 10 bits of the mantissa, rounding to the nearest and then to even. Every depth is a normal half float.
pub fn rounded_to_half(bits: u64) -> u64 {
    (bits + 0xFFF + (bits >> 13 & 1)) & !0x1FFF
}

/// A splat's centre, with the camera at the origin and looking along z.
pub fn splat(rng: &mut Rng) -> [f32; 3] {
    if rng.u32(..4) > 0 {
        return [0.6 * normal(rng), 0.4 * normal(rng), (OBJECT_DEPTH + 0.5 * normal(rng)).max(NEAR_PLANE)];
    }
    // Photographs resolve a background evenly in disparity, the inverse of depth.
    let z = 1.0 / between(1.0 / FAR_PLANE, 0.5, rng);
    [z * between(-VIEW[0], VIEW[0], rng), z * between(-VIEW[1], VIEW[1], rng), z]
}

/// Each splat's depths in the last frame and in this one.
pub fn depths_in_last_frames_order(len: u64, seed: u64) -> Vec<[f32; 2]> {
    // 30 degrees a second, at 60 frames a second.
    let (sin, cos) = 0.5f32.to_radians().sin_cos();
    let mut depths = vec![[0.0; 2]; len as usize];
    draw::fill(&mut depths, seed, |_, rng| {
        let [x, _, z] = splat(rng);
        [z, OBJECT_DEPTH + (z - OBJECT_DEPTH) * cos + x * sin]
    });
    depths.par_sort_unstable_by_key(|depths| depths.map(f32::to_bits));
    depths
}

/// A splat covers 1, 4 or 16 tiles, and its keys are neighbours.
pub fn tile_and_depth(position: u64, seed: u64) -> u64 {
    let side = draw::pick(&[1, 2, 2, 4], &mut draw::stream(!seed, position / 16));
    let nth_tile = position % (side * side);
    let rng = &mut draw::stream(seed, position - nth_tile);
    let [x, y, z] = loop {
        let [x, y, z] = splat(rng);
        if x.abs() <= z * VIEW[0] && y.abs() <= z * VIEW[1] {
            break [x, y, z];
        }
    };
    let first_tile = |axis: usize, slope: f32| {
        let tile = (0.5 + 0.5 * slope / VIEW[axis]) * SCREEN_TILES[axis] as f32;
        (tile as u64).min(SCREEN_TILES[axis] - side)
    };
    let (column, row) = (first_tile(0, x / z) + nth_tile % side, first_tile(1, y / z) + nth_tile / side);
    (row * SCREEN_TILES[0] + column) << 32 | float(z)
}

/// A particle of any age, thrown upwards 10 metres in front of the camera.
pub fn fountain_distance(rng: &mut Rng) -> f32 {
    let age = between(0.0, 1.6, rng);
    let [x, y, z] = [normal(rng), 8.0 + normal(rng) - 4.9 * age, normal(rng)].map(|speed| speed * age);
    x.hypot(y - 1.7).hypot(z + 10.0)
}

/// A splat's depth, as a step of this many bits from the near plane to the far one.
pub fn quantized_depth(bits: u32, rng: &mut Rng) -> u64 {
    ((splat(rng)[2] - NEAR_PLANE) / (FAR_PLANE - NEAR_PLANE) * ((1 << bits) - 1) as f32) as u64
}

/// A splat's depth from the object's centre, with the background on both sides.
pub fn signed_depth(rng: &mut Rng) -> f32 {
    let depth = splat(rng)[2] - OBJECT_DEPTH;
    if rng.bool() { depth } else { -depth }
}

/// Two bits for the pass, 14 for the pipeline and 16 for the material, above the depth's bits.
pub fn draw_call(seed: u64, rng: &mut Rng) -> u64 {
    // A few materials, such as foliage and terrain, take most of the calls.
    let material = zipf(2000, rng).min(zipf(2000, rng));
    let state = &mut draw::stream(!seed, material);
    let (pass, pipeline) = (draw::pick(&[0, 1, 1, 1, 2, 3], state), zipf(60, state));
    pass << 62 | pipeline << 48 | state.u64(..1 << 16) << 32 | float(between(NEAR_PLANE, FAR_PLANE, rng))
}
