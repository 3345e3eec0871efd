//! A headless Gaussian splat renderer. One command buffer culls, sorts by depth with the GPU-side count, draws
//! back to front and copies the image out.
//!
//!     cargo run --example splats -- [--tiles] OUT.png [CENTRES.npy]
//!
//! With `--tiles` it draws in compute shaders instead, from a list of splats for each tile of the screen.
//! `CENTRES.npy` holds `f32` positions of shape (n, 3), with +y down as in trained splat scenes. Without it the
//! example makes its own scene.

mod canvas;
#[path = "../common/mod.rs"]
mod common;
mod pipelines;
mod renderer;
mod scene;
#[cfg(test)]
mod tests;
mod tiles;

use anyhow::{Context as _, Result, bail};
use renderer::Renderer;
use std::path::{Path, PathBuf};
use vksort::{ash::vk, headless::Context};

const SIZE: vk::Extent2D = vk::Extent2D { width: 880, height: 440 };

fn main() -> Result<()> {
    run(&Vec::from_iter(std::env::args_os().skip(1).map(PathBuf::from)))
}

fn run(arguments: &[PathBuf]) -> Result<()> {
    let by_tiles = arguments.first().is_some_and(|first| first.as_os_str() == "--tiles");
    let (output, splats) = match &arguments[usize::from(by_tiles)..] {
        [output] if is_png(output) => (output, scene::knot(96)),
        [output, centres] if is_png(output) => {
            (output, scene::from_npy(centres).with_context(|| format!("reading {}", centres.display()))?)
        }
        _ => bail!("usage: splats [--tiles] OUT.png [CENTRES.npy]"),
    };
    let context = Context::new()?;
    let renderer = Renderer::new(&context, &splats, SIZE)?;
    let pixels = if by_tiles { tiles::render(&context, &renderer, SIZE)? } else { renderer.render()? };
    std::fs::write(output, encode_png(&pixels, SIZE)?).with_context(|| format!("writing {}", output.display()))?;
    println!("{}: {} of {} splats visible", output.display(), renderer.visible()?, splats.len());
    Ok(())
}

/// Keeps a forgotten argument from turning the input into the output.
fn is_png(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png"))
}

fn encode_png(pixels: &[[u8; 4]], size: vk::Extent2D) -> Result<Vec<u8>> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, size.width, size.height);
    encoder.set_color(png::ColorType::Rgb);
    let rgb: Vec<u8> = pixels.iter().flat_map(|&[red, green, blue, _]| [red, green, blue]).collect();
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&rgb)?;
    writer.finish()?;
    Ok(file)
}
