//! All that names a type of wgpu. It is compiled once for each version, which the parent module calls `wgpu`.
#![cfg_attr(
    target_family = "wasm",
    allow(clippy::arc_with_non_send_sync, reason = "wgpu's objects are Send elsewhere")
)]

mod buffers;
mod copy;
mod device;
mod errors;
mod pipelines;
mod prepared;
mod program;
mod recording;
mod scratch;
mod self_test;
mod sorter;
mod step;

use super::wgpu;
pub use buffers::{Buffers, StepBuffers};
pub use device::{Recommendation, recommend};
pub use prepared::{Bound, Prepared};
pub use sorter::Sorter;
pub use step::{BoundStep, PreparedStep};
