//! Fast, stable GPU sorting through raw Vulkan, recorded into your own command buffer.
//!
//! vksort sorts whole buffers, chunks and segments of 16-, 32- and 64-bit keys, with values or indices, and selects the
//! top k. On every device the result has the bytes of a stable CPU sort. It needs Vulkan 1.1 and no optional feature.
//!
//! | You have | Start at |
//! |---|---|
//! | Your own device and command buffers | [`Sorter`] and [`SortDesc`] |
//! | The same, on vulkano or another version of ash | [`raw`] |
//! | A wgpu device | The crate `vksort-wgpu` |
//! | Code that calls Falcor's `BitonicSort` | [`BitonicSort`] |
//! | Offsets, a prefix sum or a gather to run around a sort | [`StepDesc`] |
//! | A slice, and no device | `headless::Context` |
//! | A file from `vksort tune` | [`TuningProfile`] |
//! | Doubts about a result or a driver | [`Validator`] and [`WidthProbe`] |
//!
//! # In an engine
//!
//! The core allocates no GPU memory, submits nothing and never waits. Describe a sort, prepare it, bind it to your
//! buffer ranges, and record it as often as you like:
//!
//! ```no_run
//! use vksort::{BufferRange, Buffers, CountSource, DeviceDesc, KeyType, Order, Payload, SortDesc, Sorter, ash::vk};
//!
//! # unsafe fn example(
//! #     instance: &vksort::ash::Instance, physical_device: vk::PhysicalDevice, device: &vksort::ash::Device,
//! #     commands: vk::CommandBuffer, [depths, order, visible]: [BufferRange; 3],
//! #     allocate: impl Fn(u64, vk::BufferUsageFlags) -> BufferRange,
//! # ) -> vksort::Result<()> {
//! let sorter = unsafe { Sorter::new(&DeviceDesc::new(instance, physical_device, device, vk::API_VERSION_1_1)) }?;
//! let back_to_front = SortDesc::new(1 << 20, KeyType::F32)
//!     .with_order(Order::Descending)
//!     .with_payload(Payload::Indices)
//!     .with_count_source(CountSource::Gpu);
//! let prepared = sorter.prepare(&back_to_front)?;
//! let scratch = allocate(prepared.scratch().size(), prepared.scratch().usage());
//! let buffers = Buffers::new(depths).with_indices(order).with_count(visible).with_scratch(scratch);
//! let bound = unsafe { prepared.bind(&buffers) }?;
//!
//! // Each frame, between your own barriers to and from `vksort::STAGES` and `vksort::ACCESS`:
//! unsafe { bound.record(commands, 1 << 20) }?;
//! # Ok(()) }
//! ```
//!
//! Keep the [`Bound`] until its commands have run. `docs/embedding.md` in the package covers barriers, lifetimes
//! and limits, and `examples/embed.rs` is a whole program.
//!
//! # Cargo features
//!
//! All are on by default. With none, the crate is the core alone, on [`ash`], `bytemuck` and `miniz_oxide`.
//!
//! | Feature | Adds |
//! |---|---|
//! | `headless` | The module `headless`: a device made for you, typed buffers, sorts of slices |
//! | `half` | Sorts of slices of the `half` crate's `f16` and `bf16`, in `headless` |
//! | `cli` | The `vksort` program |
//! | `compile-shaders` | Compiles the GLSL with shaderc, instead of using the SPIR-V that ships in the package |

mod bitonic;
mod capabilities;
mod context;
mod description;
mod error;
#[cfg(feature = "headless")]
pub mod headless;
mod limits;
#[cfg(feature = "oracle")]
#[doc(hidden)]
pub mod oracle;
mod plan;
mod policy;
mod probe;
mod profile;
pub mod raw;
#[doc(hidden)]
pub mod replay;
mod shader;
mod sort;
mod sorter;
mod step;
mod tuning;
mod validate;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod workbench;

pub use ash;
pub use bitonic::{BitonicData, BitonicSort};
pub use capabilities::features::Features;
pub use capabilities::recommendation::{Recommendation, recommend};
pub use capabilities::report::Capabilities;
pub use capabilities::subgroups::{ProbedWidth, SubgroupChoice, SubgroupPath};
pub use context::desc::DeviceDesc;
pub use description::{
    Count, CountSource, Destination, FloatOrder, KeyType, KeyWord, Layout, MAX_CAPACITY, Order, Payload, Segments,
    SortDesc,
};
pub use error::{Error, Result};
pub use probe::WidthProbe;
pub use profile::TuningProfile;
pub use sorter::Sorter;
pub use sorter::buffers::{BufferRange, Buffers};
pub use sorter::prepared::{Bound, Prepared};
pub use sorter::program::ScratchRequirements;
pub use sorter::recorder::{ACCESS, STAGES};
pub use step::{BoundStep, PreparedStep, StepBuffers, StepDesc};
pub use tuning::Tuning;

#[doc(hidden)]
pub use context::statistics::pipeline_statistics;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use shader::bench as bench_spirv;
pub use validate::{BoundValidator, Report, Validator};

/// Compiles the Rust examples in the manual.
#[cfg(all(doctest, feature = "headless"))]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/sorts.md")]
#[doc = include_str!("../docs/embedding.md")]
#[doc = include_str!("../docs/shapes.md")]
#[doc = include_str!("../docs/migrating.md")]
#[doc = include_str!("../docs/steps.md")]
#[doc = include_str!("../docs/validation.md")]
struct Manual;
