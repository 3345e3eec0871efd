//! Keys of simulations and spatial indices: cells, Morton codes and the matrices of meshes.

use crate::oracle::draw::between;
use fastrand::Rng;
use std::f32::consts::TAU;

const PARTICLES_PER_CELL: u64 = 12;
const ENTRIES_PER_ROW: u64 = 27;

/// The bits of a cell's number, in a tank that the fluid fills to at most a third.
pub fn grid_bits(particles: u64) -> u32 {
    (3 * particles.div_ceil(PARTICLES_PER_CELL)).next_power_of_two().ilog2()
}

/// Finds the cell that a particle was in from its position in the array, and moves it by one step of a swirl.
pub fn grid_cell(position: u64, particles: u64, rng: &mut Rng) -> u64 {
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
pub fn surface_point(rng: &mut Rng) -> [f64; 3] {
    let [around, through] = [rng.f64(), rng.f64()].map(|turns| turns * f64::from(TAU));
    let tube = 0.13 + 0.02 * (7.0 * around).sin() * (5.0 * through).cos();
    let radius = 0.34 + tube * through.cos();
    [0.5 + radius * around.cos(), 0.5 + radius * around.sin(), 0.5 + 3.0 * tube * through.sin()]
}

pub fn morton_code(point: [f64; 3], axis_bits: u32) -> u64 {
    let [x, y, z] = point.map(|coordinate| (coordinate * f64::from(1 << axis_bits)) as u64);
    (0..axis_bits).map(|bit| ((x >> bit & 1) << 2 | (y >> bit & 1) << 1 | z >> bit & 1) << (3 * bit)).sum()
}

/// The bits of a slot's number, in a hash table with at least one slot for each particle.
pub fn table_bits(particles: u64) -> u32 {
    particles.next_power_of_two().ilog2().max(1)
}

/// The slot of a particle's cell, in a cube of fluid. Each coordinate has a large prime factor of its own.
pub fn hashed_cell(particles: u64, rng: &mut Rng) -> u64 {
    let side = ((particles / PARTICLES_PER_CELL) as f64).cbrt() as u64 + 1;
    let [x, y, z] = [73_856_093, 19_349_663, 83_492_791].map(|prime| prime * rng.u64(..side));
    (x ^ y ^ z) % (1 << table_bits(particles))
}

/// The bits of a column's number, in a square matrix with this many entries.
pub fn column_bits(entries: u64) -> u32 {
    entries.div_ceil(ENTRIES_PER_ROW).next_power_of_two().ilog2().max(1)
}

/// The column of an entry, row by row, where each row couples a node of a cubic mesh with its 26 neighbours.
pub fn banded_column(position: u64, entries: u64) -> u64 {
    let rows = entries.div_ceil(ENTRIES_PER_ROW);
    let side = (rows as f64).cbrt() as u64;
    let (row, entry) = (position / ENTRIES_PER_ROW, position % ENTRIES_PER_ROW);
    let reach = |[x, y, z]: [u64; 3]| x + side * (y + side * z);
    (row + reach([entry % 3, entry / 3 % 3, entry / 9])).saturating_sub(reach([1; 3])).min(rows - 1)
}

/// The 24-bit Morton code of the point that a pixel sees on rolling ground, row by row. Near pixels share codes.
pub fn pixel_code(position: u64, pixels: u64) -> u64 {
    let width = (pixels as f64 * 16.0 / 9.0).sqrt().ceil() as u64;
    let across = (position % width) as f64 / width as f64 - 0.5;
    let distance = 0.99 / (1.0 + 7.0 * position as f64 / pixels as f64);
    let x = 0.5 + across * distance;
    morton_code([x, 0.5 + 0.1 * (23.0 * x).sin() * (17.0 * distance).cos(), distance], 8)
}
