//! Sorts through the core API, compared word for word with a stable CPU sort.

#[path = "../common/mod.rs"]
mod common;

mod all_pipelines;
mod any_shape;
mod batch;
mod branches;
mod chunks;
mod cover;
mod errors;
mod falcor;
mod full_size;
mod half_keys;
mod harness;
mod known_answers;
mod known_faults;
mod loop_budget;
mod options;
mod policies;
mod random;
mod recording;
mod scratch;
mod segments;
mod shapes;
mod short_ranges;
mod top_k;
mod usage;
mod whole;
