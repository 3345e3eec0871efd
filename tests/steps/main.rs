//! The steps around a sort, compared word for word with the CPU.

#[allow(dead_code, unused_imports, reason = "the checks of sorts are not needed")]
#[path = "../common/mod.rs"]
mod common;

mod errors;
mod gather;
mod headless;
mod offsets;
mod recording;
mod short_ranges;
mod stage;
mod sum;
