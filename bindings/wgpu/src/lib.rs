//! Fast, stable GPU sorting for wgpu, recorded into your own command encoder.
//!
//! It runs the plans and kernels of [`vksort`] as WGSL, on any device with compute shaders: Vulkan, Metal, DirectX 12
//! and WebGPU in a browser.
//!
//! ```no_run
//! use vksort_wgpu::vksort::{KeyType, Payload, Result, SortDesc};
//! use vksort_wgpu::{Buffers, Sorter, wgpu};
//!
//! # fn example(device: &wgpu::Device, encoder: &mut wgpu::CommandEncoder, [depths, order]: [wgpu::Buffer; 2])
//! # -> Result<()> {
//! let sort = Sorter::new(device)?.prepare(&SortDesc::new(1 << 20, KeyType::F32).with_payload(Payload::Indices))?;
//!
//! // Each frame, between your own passes:
//! sort.record_with(encoder, &Buffers::new(depths.slice(..)).with_indices(order.slice(..)), 750_000)?;
//! # Ok(()) }
//! ```
//!
//! wgpu places the barriers, and every object may be dropped at any time.
//!
//! # Cargo features
//!
//! Turn on the one for your version of wgpu. Neither is on by default, and neither picks a back end.
//!
//! | Feature | Module |
//! |---|---|
//! | `wgpu-30` | `v30` |
//! | `wgpu-31` | `v31` |
//!
//! The crate's root has the items of the newest module. A library should name its module, since another crate in the
//! same program may turn on a newer one.
#![allow(clippy::duplicate_mod, reason = "the recorder is compiled once for each version of wgpu")]

#[cfg(not(any(feature = "wgpu-30", feature = "wgpu-31")))]
compile_error!("vksort-wgpu needs the feature for your version of wgpu: `wgpu-30` or `wgpu-31`");

mod catalog;
mod staging;
mod variant;
mod wgsl;

/// The sorter for wgpu 30.
#[cfg(feature = "wgpu-30")]
#[path = "."]
pub mod v30 {
    mod recorder;
    pub use recorder::*;
    pub use wgpu_30 as wgpu;
}

/// The sorter for wgpu 31.
#[cfg(feature = "wgpu-31")]
#[path = "."]
pub mod v31 {
    mod recorder;
    pub use recorder::*;
    pub use wgpu_31 as wgpu;
}

#[doc(hidden)]
pub use catalog::{browser_shaders, subgroup_shaders};
#[cfg(all(feature = "wgpu-30", not(feature = "wgpu-31")))]
pub use v30::*;
#[cfg(feature = "wgpu-31")]
pub use v31::*;
pub use vksort;

/// Compiles the Rust examples in the manual.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/wgpu.md")]
struct Manual;
