//! What is drawn, and from where. Scenes are about three units in radius, with +y up.

use anyhow::{Result, bail, ensure};
use bytemuck::{Pod, Zeroable};
use glam::{Vec3, vec3};
use std::{f32::consts::TAU, fs, path::Path};
use vksort::ash::vk;

/// A 3D Gaussian, as `splats_cull.comp` reads it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Splat {
    centre: [f32; 4],
    axes: [[f32; 4]; 3],
    colour: [f32; 4],
}

impl Splat {
    fn new(centre: Vec3, axes: [Vec3; 3], colour: Vec3, opacity: f32) -> Self {
        Self {
            centre: centre.extend(1.0).into(),
            axes: axes.map(|axis| axis.extend(0.0).into()),
            colour: colour.min(Vec3::ONE).extend(opacity).into(),
        }
    }
}

/// The push constants of `splats_cull.comp`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Camera {
    view: [[f32; 4]; 3],
    image_size: [f32; 2],
    focal_length: f32,
    pub splat_count: u32,
}

const EYE: Vec3 = vec3(0.0, 5.2, 7.6);

impl Camera {
    pub fn new(size: vk::Extent2D, splat_count: u32) -> Self {
        let forward = (vec3(0.0, -0.4, 0.0) - EYE).normalize();
        let view = [Vec3::X, forward.cross(Vec3::X), forward].map(|axis| axis.extend(-axis.dot(EYE)).into());
        let image_size = [size.width as f32, size.height as f32];
        Self { view, image_size, focal_length: 1.45 * image_size[1], splat_count }
    }
}

/// A knotted tube of flat splats above a floor that reaches out of view. `detail` splats go around the tube.
pub fn knot(detail: u32) -> Vec<Splat> {
    let (rings, tiles) = (detail * 10, detail * 2);
    let fraction = |index: u32, count: u32| index as f32 / count as f32;
    let tube = (0..rings * detail).map(|i| {
        let (along, around) = (fraction(i / detail, rings), fraction(i % detail, detail));
        let centre = tube_point(along, around);
        let tangents =
            [tube_point(along + 1.0 / rings as f32, around), tube_point(along, around + 1.0 / detail as f32)];
        let [first, second] = tangents.map(|neighbour| neighbour - centre);
        let colour = shade(rainbow(along), centre, (centre - knot_point(along)).normalize());
        Splat::new(centre, [first * 0.8, second * 0.8, Vec3::ZERO], colour, 0.85)
    });
    let floor = (0..tiles * tiles).map(|i| {
        let centre = vec3(fraction(i % tiles, tiles) * 18.0 - 9.0, -1.7, fraction(i / tiles, tiles) * 18.0 - 9.0);
        let axes = [Vec3::X, Vec3::Z, Vec3::ZERO].map(|axis| axis * 10.0 / tiles as f32);
        let is_light = (centre.x.floor() + centre.z.floor()) % 2.0 == 0.0;
        let colour = vec3(0.8, 0.87, 1.0) * if is_light { 0.42 } else { 0.22 };
        Splat::new(centre, axes, colour, (1.25 - centre.length() / 7.0).clamp(0.0, 1.0).powi(2))
    });
    tube.chain(floor).collect()
}

fn knot_point(along: f32) -> Vec3 {
    let (turn, twist) = (2.0 * TAU * along, 5.0 * TAU * along);
    let radius = 2.3 + 0.8 * twist.cos();
    vec3(radius * turn.cos(), 0.8 * twist.sin(), radius * turn.sin())
}

fn tube_point(along: f32, around: f32) -> Vec3 {
    let tangent = (knot_point(along + 1e-3) - knot_point(along - 1e-3)).normalize();
    let side = tangent.cross(Vec3::Y).normalize();
    let (sin, cos) = (TAU * around).sin_cos();
    knot_point(along) + 0.4 * (side * cos + side.cross(tangent) * sin)
}

fn rainbow(hue: f32) -> Vec3 {
    vec3(0.0, 0.33, 0.67).map(|phase| 0.58 + 0.4 * (TAU * (hue + phase)).cos())
}

fn shade(colour: Vec3, point: Vec3, normal: Vec3) -> Vec3 {
    let light = vec3(-0.5, 0.8, 0.4).normalize();
    let halfway = (light + (EYE - point).normalize()).normalize();
    colour * (0.3 + 0.7 * normal.dot(light).max(0.0)) + 0.5 * normal.dot(halfway).max(0.0).powi(40)
}

/// Round splats at the centres in a .npy file, turned upright, scaled to the view and coloured by height.
pub fn from_npy(path: &Path) -> Result<Vec<Splat>> {
    let bytes = fs::read(path)?;
    let file = npyz::NpyFile::new(&bytes[..])?;
    let count = match *file.shape() {
        [count @ (1..), 3] if count <= bytes.len() as u64 / 12 => count as usize,
        [count @ (1..), 3] => bail!("the file is too short for {count} centres of f32"),
        ref shape => bail!("the shape is {shape:?}, but centres need (n, 3) with n at least 1"),
    };
    let (row, column) = if file.order() == npyz::Order::C { (3, 1) } else { (1, count) };
    let numbers: Vec<f32> = file.into_vec()?;
    let centres: Vec<_> = (0..count).map(|i| Vec3::from([0, 1, 2].map(|c| numbers[i * row + c * column]))).collect();
    let mean = centres.iter().sum::<Vec3>() / count as f32;
    let spread = centres.iter().map(|centre| centre.distance(mean)).sum::<f32>() / count as f32;
    ensure!(spread.is_finite(), "a centre is NaN, infinite or too large");

    let scale = if spread > 0.0 { 1.7 / spread } else { 1.0 };
    let axes = Vec3::AXES.map(|axis| axis * (3.0 / (count as f32).sqrt()).min(0.2));
    let place = |centre: Vec3| Splat::new(centre, axes, rainbow(centre.y / 5.0), 0.7);
    Ok(centres.into_iter().map(|centre| place((centre - mean) * vec3(scale, -scale, -scale))).collect())
}
