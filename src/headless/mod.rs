//! A device made for you, with typed buffers and sorts of host slices.
//!
//! ```
//! let context = vksort::headless::Context::new()?;
//! let mut depths = [2.5f32, -1.0, 0.25];
//! assert_eq!(context.argsort(&depths)?, [1, 2, 0]);
//! context.sort(&mut depths)?;
//! assert_eq!(depths, [-1.0, 0.25, 2.5]);
//! # Ok::<(), vksort::Error>(())
//! ```

mod buffer;
mod check;
mod context;
mod device;
mod instance;
mod memory;
mod options;
mod pieces;
mod queue;
mod reports;
mod run;
mod segments;
mod selection;
mod slices;
mod steps;
mod typed;

pub use buffer::Buffer;
pub use context::Context;
pub use options::{ContextOptions, DeviceChoice, ValidationLayer};
pub use selection::{DeviceInfo, devices};
pub use slices::Slices;
pub use typed::Key;
