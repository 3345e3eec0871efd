//! A Gaussian splat viewer, native and in the browser. `splats.rs` holds the part that sorts.
//!
//! `cargo run --release --package vksort-viewer` opens a window, and `make viewer` serves the page.

mod app;
mod camera;
mod caption;
mod options;
#[cfg_attr(target_family = "wasm", path = "platform/browser.rs")]
#[cfg_attr(not(target_family = "wasm"), path = "platform/native.rs")]
mod platform;
mod readings;
mod resources;
mod splats;
mod viewer;

fn main() {
    if let Err(cause) = options::Options::parse(platform::arguments()).and_then(platform::run) {
        platform::fail(&cause);
    }
}
