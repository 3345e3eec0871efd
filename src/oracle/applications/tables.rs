//! Keys of tables and graphs.

use crate::oracle::draw::{self, exponential, zipf};
use fastrand::Rng;

pub const VERTEX_BITS: u32 = 20;

/// The R-MAT model with Graph500's shares: each bit picks a quarter of the adjacency matrix.
pub fn edge(rng: &mut Rng) -> u64 {
    let quarter = |bit: u32| {
        let percent = rng.u32(..100);
        let (source, target) = (percent >= 76, (57..76).contains(&percent) | (percent >= 95));
        (u64::from(source) << VERTEX_BITS | u64::from(target)) << bit
    };
    (0..VERTEX_BITS).map(quarter).sum()
}

pub fn timestamp(seed: u64, rng: &mut Rng) -> u64 {
    const SECOND: u64 = 1_000_000_000;
    const MIDNIGHT: u64 = 1_767_225_600 * SECOND;
    let burst = &mut draw::stream(!seed, zipf(10_000, rng));
    let start = MIDNIGHT + burst.u64(..86_400 * SECOND);
    // A burst fades within a millisecond to ten seconds.
    let fading = 1e6 * 1e4f64.powf(burst.f64());
    start + (fading * exponential(rng)) as u64
}
