//! Seeded sort cases, their right results from a stable CPU sort, and a run on a device that compares the two.
//!
//! The tests, the soak and the benchmark share it. It uses only the public API, and is no part of that API.

pub mod applications;
pub mod case;
pub mod draw;
pub mod keys;
pub mod lengths;
pub mod random;
pub mod reference;
pub mod runs;
pub mod stage;
#[cfg(test)]
mod tests;
