//! Seeded sort cases, their right results from a stable CPU sort, and a run on a device that compares the two.
//!
//! The tests, the soak and the benchmark share it. It is no part of the public API, and outside `internals` uses only that.

pub mod applications;
pub mod case;
pub mod draw;
pub mod images;
pub mod internals;
pub mod keys;
pub mod lengths;
pub mod patterns;
pub mod random;
pub mod reference;
pub mod runs;
#[cfg(feature = "headless")]
pub mod stage;
#[cfg(test)]
mod tests;
