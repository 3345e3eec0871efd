//! Each primitive of `glsl/lib` against the contract in its comment, at the subgroup width and on the path that the
//! `VKSORT_TEST_*` settings give. Each module drives the shader of its name in `glsl/tests`.

/// Both variants of a module of `src/shader/build/test_modules.rs`.
macro_rules! shader {
    ($name:literal) => {
        crate::pipeline::Shader {
            emulated: include_bytes!(concat!(env!("OUT_DIR"), "/", $name, ".spv")),
            native: include_bytes!(concat!(env!("OUT_DIR"), "/", $name, ".native.spv")),
        }
    };
}

#[allow(dead_code, reason = "no whole sort is checked here")]
#[path = "../common/mod.rs"]
mod common;

mod cases;
mod pipeline;
mod shapes;

mod bins;
mod counting;
mod header;
mod network;
mod rank;
mod search;
mod select;
mod stretch_map;
mod sums;
mod tile;
