//! Fast, stable sorting of wgpu buffers where they lie, with [`vksort`] on wgpu's Vulkan back end.
//!
//! ```no_run
//! use vksort_wgpu::vksort::{KeyType, Payload, SortDesc};
//! use vksort_wgpu::{Buffers, Sorter};
//!
//! # fn example(
//! #     device: &wgpu::Device, queue: &wgpu::Queue, [depths, order]: [wgpu::Buffer; 2],
//! #     [before, after]: [wgpu::CommandEncoder; 2],
//! # ) -> vksort::Result<()> {
//! let sorter = Sorter::new(device)?;
//! let prepared = sorter.prepare(&SortDesc::new(1 << 20, KeyType::F32).with_payload(Payload::Indices))?;
//! // SAFETY: no other thread destroys these buffers.
//! let bound = unsafe { prepared.bind(&Buffers::new(depths.slice(..)).with_indices(order.slice(..))) }?;
//!
//! // Each frame:
//! vksort_wgpu::submit(queue, [before.finish().into(), bound.encode(750_000)?, after.finish().into()]);
//! # Ok(()) }
//! ```
//!
//! wgpu places the barriers. Every object may be dropped at any time: submitted work keeps alive what it uses.

mod bound;
mod buffers;
mod commands;
#[cfg(all(test, target_os = "linux"))]
#[allow(dead_code, reason = "only shows that it compiles")]
mod no_vulkan;
// The systems on which wgpu's feature `vulkan` gives it that back end.
mod sorter;
#[cfg_attr(not(any(windows, target_os = "linux", target_os = "android", target_os = "freebsd")), path = "no_vulkan.rs")]
mod vulkan;
mod zeroing;

pub use bound::Bound;
pub use buffers::Buffers;
pub use commands::{Commands, submit};
pub use sorter::{Prepared, Sorter};
pub use vksort;

fn not_vulkan(device: &wgpu::Device) -> vksort::Error {
    let backend = device.adapter_info().backend;
    vksort::Error::Unsupported(format!("vksort needs wgpu's Vulkan back end, but this device is on {backend:?}"))
}

/// Compiles the Rust examples in the manual.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/wgpu.md")]
struct Manual;
