//! Runs the examples of the README and of `docs/` at their stated sizes, and checks the links between the pages.
//!
//! rustdoc runs the Rust examples that are whole programs. The others are functions that need a device. Those have a
//! copy in `examples/`, which `engine.rs` calls and `pages.rs` compares with the page.

#[path = "../common/mod.rs"]
#[allow(dead_code, reason = "each test binary uses a part")]
mod common;

mod engine;
mod pages;
mod shader;
