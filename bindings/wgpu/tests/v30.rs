//! The sorts, the steps and the errors through wgpu 30.

mod cases;
mod native;

use vksort_wgpu::v30 as api;
