//! Keys as applications make them, each from a small model of the application.

use super::draw::{self, KeySource, between, exponential, normal, zipf};
use crate::{KeyType, Payload, SortDesc};
use fastrand::Rng;
use rayon::prelude::*;
use std::f32::consts::TAU;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Application {
    /// View depths of splats: a dense object, and a quarter of them in a long-tailed background.
    Depths,
    /// Those depths, rounded to half floats and widened again.
    HalfDepths,
    /// Those depths, as 16-bit steps from the near plane to the far one.
    QuantizedDepths,
    /// Those depths, with infinity for the splats that are out of view.
    CulledDepths,
    /// Those depths in last frame's order, after the camera has circled the object a little.
    LastFrameDepths,
    /// For each screen tile that a splat covers, the tile's number above the depth's bits.
    TilesAndDepths,
    /// Those tiles alone.
    Tiles,
    /// Distances from the camera to the particles of a fountain.
    Particles,
    /// Grid cells of fluid particles, in last step's order.
    GridCells,
    /// Morton codes of points on a surface, with 10 bits for each axis.
    Morton30,
    /// The same with 21 bits for each axis.
    Morton63,
    /// Edges of a power-law graph: the source vertex above the target.
    Edges,
    /// The tokens of a text, in a vocabulary that lists frequent ones first.
    Tokens,
    /// The experts that a language model's router chose, some more often than others.
    Experts,
    /// Log-normal prices, rounded to cents.
    Prices,
    /// The times of a day's events, in nanoseconds since 1970. They come in bursts of very different sizes.
    Timestamps,
}

const NEAR_PLANE: f32 = 0.2;
const FAR_PLANE: f32 = 200.0;
const OBJECT_DEPTH: f32 = 4.0;
/// Half of the view's width and height, at a depth of 1.
const VIEW: [f32; 2] = [0.64, 0.36];
/// Tiles of 16 pixels on a screen of 1920 by 1080.
const SCREEN_TILES: [u64; 2] = [120, 68];
const TILE_BITS: u32 = 13;
const PARTICLES_PER_CELL: u64 = 12;
const VERTEX_BITS: u32 = 20;
const VOCABULARY: u64 = 128_256;

impl Application {
    pub const ALL: [Self; 16] = [
        Self::Depths,
        Self::HalfDepths,
        Self::QuantizedDepths,
        Self::CulledDepths,
        Self::LastFrameDepths,
        Self::TilesAndDepths,
        Self::Tiles,
        Self::Particles,
        Self::GridCells,
        Self::Morton30,
        Self::Morton63,
        Self::Edges,
        Self::Tokens,
        Self::Experts,
        Self::Prices,
        Self::Timestamps,
    ];

    /// The sort that the application asks for. No key has a bit set outside its range.
    pub fn desc(self, len: u32) -> SortDesc {
        use KeyType::{F32, U32, U64};
        let (key_type, bits, payload) = match self {
            Self::Depths | Self::HalfDepths | Self::CulledDepths | Self::Particles => (F32, 32, Payload::Indices),
            Self::Prices => (F32, 32, Payload::Indices),
            Self::QuantizedDepths => (U32, 16, Payload::Indices),
            Self::LastFrameDepths => (F32, 32, Payload::Values32),
            Self::TilesAndDepths => (U64, 32 + TILE_BITS, Payload::Values32),
            Self::Tiles => (U32, TILE_BITS, Payload::Values32),
            Self::GridCells => (U32, grid_bits(len.into()), Payload::Values32),
            Self::Morton30 => (U32, 30, Payload::Values32),
            Self::Morton63 => (U64, 63, Payload::Values32),
            Self::Edges => (U64, 2 * VERTEX_BITS, Payload::None),
            Self::Tokens => (U32, VOCABULARY.ilog2() + 1, Payload::Indices),
            Self::Experts => (U32, 8, Payload::Indices),
            Self::Timestamps => (U64, 64, Payload::Values32),
        };
        SortDesc::new(len, key_type).with_bits(0..bits).with_payload(payload)
    }

    pub(super) fn source(self, len: u64, seed: u64) -> KeySource {
        match self {
            Self::Depths => Box::new(|_, rng| float(splat(rng)[2])),
            Self::HalfDepths => Box::new(|_, rng| rounded_to_half(float(splat(rng)[2]))),
            Self::QuantizedDepths => {
                Box::new(|_, rng| ((splat(rng)[2] - NEAR_PLANE) / (FAR_PLANE - NEAR_PLANE) * 65535.0) as u64)
            }
            Self::CulledDepths => Box::new(|_, rng| {
                // The camera has turned aside, so that the view's left edge cuts through the object.
                let [x, _, z] = splat(rng);
                float(if x / z < -0.04 { f32::INFINITY } else { z })
            }),
            Self::LastFrameDepths => {
                let depths = depths_in_last_frames_order(len, seed);
                Box::new(move |position, _| float(depths[position as usize][1]))
            }
            Self::TilesAndDepths => Box::new(move |position, _| tile_and_depth(position, seed)),
            Self::Tiles => Box::new(move |position, _| tile_and_depth(position, seed) >> 32),
            Self::Particles => Box::new(|_, rng| float(fountain_distance(rng))),
            Self::GridCells => Box::new(move |position, rng| grid_cell(position, len, rng)),
            Self::Morton30 => Box::new(|_, rng| morton_code(surface_point(rng), 10)),
            Self::Morton63 => Box::new(|_, rng| morton_code(surface_point(rng), 21)),
            Self::Edges => Box::new(|_, rng| edge(rng)),
            Self::Tokens => Box::new(|_, rng| zipf(VOCABULARY, rng)),
            // An odd factor scatters the popular experts among the others.
            Self::Experts => Box::new(|_, rng| (rng.f32().powf(1.5) * 256.0) as u64 * 167 % 256),
            Self::Prices => Box::new(|_, rng| float((3000.0 * (1.2 * normal(rng)).exp()).round() / 100.0)),
            Self::Timestamps => Box::new(move |_, rng| timestamp(seed, rng)),
        }
    }
}

fn float(value: f32) -> u64 {
    value.to_bits().into()
}

/// Keeps 10 bits of the mantissa, rounding to the nearest and then to even. Every depth is a normal half float.
fn rounded_to_half(bits: u64) -> u64 {
    (bits + 0xFFF + (bits >> 13 & 1)) & !0x1FFF
}

/// A splat's centre, with the camera at the origin and looking along z.
fn splat(rng: &mut Rng) -> [f32; 3] {
    if rng.u32(..4) > 0 {
        return [0.6 * normal(rng), 0.4 * normal(rng), (OBJECT_DEPTH + 0.5 * normal(rng)).max(NEAR_PLANE)];
    }
    // Photographs resolve a background evenly in disparity, the inverse of depth.
    let z = 1.0 / between(1.0 / FAR_PLANE, 0.5, rng);
    [z * between(-VIEW[0], VIEW[0], rng), z * between(-VIEW[1], VIEW[1], rng), z]
}

/// Each splat's depths in the last frame and in this one.
fn depths_in_last_frames_order(len: u64, seed: u64) -> Vec<[f32; 2]> {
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
fn tile_and_depth(position: u64, seed: u64) -> u64 {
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
fn fountain_distance(rng: &mut Rng) -> f32 {
    let age = between(0.0, 1.6, rng);
    let [x, y, z] = [normal(rng), 8.0 + normal(rng) - 4.9 * age, normal(rng)].map(|speed| speed * age);
    x.hypot(y - 1.7).hypot(z + 10.0)
}

/// The bits of a cell's number, in a tank that the fluid fills to at most a third.
fn grid_bits(particles: u64) -> u32 {
    (3 * particles.div_ceil(PARTICLES_PER_CELL)).next_power_of_two().ilog2()
}

/// Finds the cell that a particle was in from its position in the array, and moves it by one step of a swirl.
fn grid_cell(position: u64, particles: u64, rng: &mut Rng) -> u64 {
    let [width, height, length] = [2, 1, 0].map(|extra| 1u64 << ((grid_bits(particles) + extra) / 3));
    let wet_height = particles.div_ceil(PARTICLES_PER_CELL * width * length);
    let wet_cell = position / PARTICLES_PER_CELL;
    let [x, y, z] = [wet_cell % width, wet_cell / width % wet_height, wet_cell / width / wet_height];
    // Solvers keep a step below some 0.4 of a cell.
    let mut moved = |cell: u64, cells: u64, across: u64| {
        let step = 0.3 * (across as f32 / 5.0).sin() + between(-0.1, 0.1, rng);
        ((cell as f32 + rng.f32() + step) as u64).min(cells - 1)
    };
    moved(x, width, y) + width * (moved(y, height, z) + height * moved(z, length, x))
}

/// A point on a rippled torus in the unit cube.
fn surface_point(rng: &mut Rng) -> [f64; 3] {
    let [around, through] = [rng.f64(), rng.f64()].map(|turns| turns * f64::from(TAU));
    let tube = 0.13 + 0.02 * (7.0 * around).sin() * (5.0 * through).cos();
    let radius = 0.34 + tube * through.cos();
    [0.5 + radius * around.cos(), 0.5 + radius * around.sin(), 0.5 + 3.0 * tube * through.sin()]
}

fn morton_code(point: [f64; 3], axis_bits: u32) -> u64 {
    let [x, y, z] = point.map(|coordinate| (coordinate * f64::from(1 << axis_bits)) as u64);
    (0..axis_bits).map(|bit| ((x >> bit & 1) << 2 | (y >> bit & 1) << 1 | z >> bit & 1) << (3 * bit)).sum()
}

/// The R-MAT model with Graph500's shares: each bit picks a quarter of the adjacency matrix.
fn edge(rng: &mut Rng) -> u64 {
    let quarter = |bit: u32| {
        let percent = rng.u32(..100);
        let (source, target) = (percent >= 76, (57..76).contains(&percent) | (percent >= 95));
        (u64::from(source) << VERTEX_BITS | u64::from(target)) << bit
    };
    (0..VERTEX_BITS).map(quarter).sum()
}

fn timestamp(seed: u64, rng: &mut Rng) -> u64 {
    const SECOND: u64 = 1_000_000_000;
    const MIDNIGHT: u64 = 1_767_225_600 * SECOND;
    let burst = &mut draw::stream(!seed, zipf(10_000, rng));
    let start = MIDNIGHT + burst.u64(..86_400 * SECOND);
    // A burst fades within a millisecond to ten seconds.
    let fading = 1e6 * 1e4f64.powf(burst.f64());
    start + (fading * exponential(rng)) as u64
}
