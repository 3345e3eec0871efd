//! The sorts, the steps and the errors through wgpu 31.

mod cases;
mod native;

use vksort_wgpu::v31 as api;
