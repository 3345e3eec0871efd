use crate::{SIZE, renderer::Renderer, scene, tiles};
use anyhow::Result;
use npyz::WriterBuilder;
use tempfile::NamedTempFile;
use vksort::ash::vk;
use vksort::headless::{Context, ContextOptions, ValidationLayer};

#[test]
fn the_image_is_that_of_the_cpu_order_and_not_that_of_the_unsorted_one() -> Result<()> {
    let options = ContextOptions::default().with_validation_layer(ValidationLayer::Synchronization);
    let context = Context::with_options(&options)?;
    let splats = scene::knot(32);
    let mut renderer = Renderer::new(&context, &splats, vk::Extent2D { width: 192, height: 96 })?;
    let gpu_sorted = renderer.render()?;
    let visible = renderer.visible()?;
    assert!(splats.len() / 2 < visible && visible < splats.len(), "{visible} of {} splats visible", splats.len());

    let (depths, ids) = (renderer.lists.depths.read()?, renderer.lists.ids.read()?);
    let mut slots: Vec<usize> = (0..visible).collect();
    slots.sort_by(|&a, &b| depths[b].total_cmp(&depths[a]));
    let cpu_order: Vec<u32> = slots.into_iter().map(|slot| ids[slot]).collect();
    let differences = |other: Vec<[u8; 4]>| gpu_sorted.iter().zip(other).filter(|(a, b)| *a != b).count();
    assert_eq!(differences(renderer.redraw(&cpu_order)?), 0);
    assert!(differences(renderer.redraw(&ids[..visible])?) > gpu_sorted.len() / 10);

    drop(renderer);
    assert_eq!(context.take_messages(), [""; 0]);
    Ok(())
}

/// The draw rounds to 8 bits after every splat, and the tiles only once.
#[test]
fn tiles_give_the_image_that_the_draw_gives() -> Result<()> {
    let options = ContextOptions::default().with_validation_layer(ValidationLayer::Synchronization);
    let context = Context::with_options(&options)?;
    // The last tiles reach past the image, and the first guess of the entries is too low.
    let (splats, size) = (scene::knot(12), vk::Extent2D { width: 203, height: 99 });
    let mut renderer = Renderer::new(&context, &splats, size)?;
    let tiled = tiles::render(&context, &renderer, size)?;
    let worst = |other: Vec<[u8; 4]>| {
        tiled.as_flattened().iter().zip(other.as_flattened()).map(|(a, b)| a.abs_diff(*b)).max().unwrap_or(0)
    };
    let drawn = worst(renderer.render()?);
    assert!(drawn <= 12, "a colour differs by {drawn}");
    let unsorted = renderer.lists.ids.read()?;
    assert!(worst(renderer.redraw(&unsorted)?) > 100);

    drop(renderer);
    assert_eq!(context.take_messages(), [""; 0]);
    Ok(())
}

fn npy_file(shape: &[u64], order: npyz::Order, numbers: &[f32]) -> Result<NamedTempFile> {
    let file = NamedTempFile::new()?;
    let mut writer = npyz::WriteOptions::new().default_dtype().shape(shape).order(order).writer(&file).begin_nd()?;
    writer.extend(numbers.iter().copied())?;
    writer.finish()?;
    Ok(file)
}

fn read_centres(shape: &[u64], order: npyz::Order, numbers: &[f32]) -> Result<Vec<f32>> {
    Ok(bytemuck::cast_slice(&scene::from_npy(npy_file(shape, order, numbers)?.path())?).to_vec())
}

#[test]
fn one_centre_becomes_a_spot_in_the_middle_of_a_png() -> Result<()> {
    let (centres, image) = (npy_file(&[1, 3], npyz::Order::C, &[4.0, 5.0, 6.0])?, NamedTempFile::with_suffix(".png")?);
    crate::run(&[image.path().into(), centres.path().into()])?;
    let (width, height) = (SIZE.width as usize, SIZE.height as usize);
    let mut pixels = vec![[0u8; 3]; width * height];
    png::Decoder::new(std::io::BufReader::new(image)).read_info()?.next_frame(pixels.as_flattened_mut())?;
    let red = |x: usize, y: usize| pixels[y * width + x][0];
    assert!(red(width / 2, height / 2 - 20) > 128 && red(0, 0) < 32);
    Ok(())
}

#[test]
fn centres_are_read_in_either_order_and_fitted_to_the_view() -> Result<()> {
    let by_rows = read_centres(&[2, 3], npyz::Order::C, &[1.0, 5.0, 7.0, 3.0, 5.0, 7.0])?;
    assert_eq!(by_rows[..3], [-1.7, 0.0, 0.0]);
    assert_eq!(by_rows, read_centres(&[2, 3], npyz::Order::Fortran, &[1.0, 3.0, 5.0, 5.0, 7.0, 7.0])?);
    Ok(())
}

#[test]
fn unusable_centres_are_refused() {
    let message = |shape, numbers| read_centres(shape, npyz::Order::C, numbers).unwrap_err().to_string();
    assert!(message(&[3], &[0.0; 3]).contains("(n, 3)"));
    assert!(message(&[0, 3], &[]).contains("at least 1"));
    assert!(message(&[1, 3], &[0.0, f32::NAN, 0.0]).contains("NaN"));
}
