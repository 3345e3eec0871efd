//! What engines expect around a sort, and the headless layer. A spy loader shows which Vulkan calls are made.

#[path = "../common/mod.rs"]
#[allow(dead_code, reason = "each test binary uses a part")]
mod common;
#[path = "../spy/mod.rs"]
#[allow(unused, reason = "each test binary uses a part")]
mod spy;

mod any_shape;
mod batch;
mod callbacks;
mod debugging;
mod disguised;
mod features;
mod fixture;
mod frames;
mod headless;
mod layers;
mod pieces;
mod pipelines;
mod recording;
