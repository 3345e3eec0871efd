//! Random numbers, drawn on all cores. The result depends on the seed alone.

use fastrand::Rng;
use rayon::prelude::*;
use std::f32::consts::TAU;

/// Positions that draw from one generator, on one thread.
const BLOCK: usize = 1 << 12;

/// Gives the bits of the key at a position.
pub type KeySource = Box<dyn Fn(u64, &mut Rng) -> u64 + Sync>;

/// Sets each slot from its position and random numbers.
pub fn fill<T: Send>(slots: &mut [T], seed: u64, value: impl Fn(u64, &mut Rng) -> T + Sync) {
    slots.par_chunks_mut(BLOCK).enumerate().for_each(|(block, slots)| {
        let rng = &mut stream(seed, block as u64);
        for (slot, position) in slots.iter_mut().zip((block * BLOCK) as u64..) {
            *slot = value(position, rng);
        }
    });
}

/// One of a seed's many unrelated generators.
pub fn stream(seed: u64, number: u64) -> Rng {
    Rng::with_seed(mix(mix(seed).wrapping_add(number)))
}

/// Output `index` of SplitMix64: a one-to-one map whose bits look random.
#[inline]
pub fn mix(index: u64) -> u64 {
    let z = index.wrapping_add(1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    let z = (z ^ z >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let z = (z ^ z >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    z ^ z >> 31
}

pub fn pick<T: Copy>(choices: &[T], rng: &mut Rng) -> T {
    choices[rng.usize(..choices.len())]
}

/// A number from `low` to `high`.
pub fn between(low: f32, high: f32, rng: &mut Rng) -> f32 {
    low + (high - low) * rng.f32()
}

/// An exponential number of mean 1.
pub fn exponential(rng: &mut Rng) -> f64 {
    (1.0 - rng.f64()).ln().abs()
}

/// A standard normal number, by the Box-Muller transform.
pub fn normal(rng: &mut Rng) -> f32 {
    (2.0 * exponential(rng) as f32).sqrt() * (TAU * rng.f32()).cos()
}

/// A number below `count`, where k has a probability near 1 / (k + 1).
pub fn zipf(count: u64, rng: &mut Rng) -> u64 {
    (((count + 1) as f64).powf(rng.f64()) as u64).min(count) - 1
}
