//! A camera that circles the origin.

use bytemuck::{Pod, Zeroable};
use glam::{EulerRot, Quat, Vec2, Vec3};
use web_time::Instant;

const RADIANS_PER_SECOND: f32 = 0.12;
const RADIANS_PER_PIXEL: f32 = 0.005;
const ROLL: f32 = -0.3;

/// The uniform buffer of `cull.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Camera {
    view: [[f32; 4]; 3],
    image_size: [f32; 2],
    focal_length: f32,
    padding: f32,
}

pub struct Orbit {
    pub is_paused: bool,
    /// The user is dragging.
    pub is_held: bool,
    yaw: f32,
    pitch: f32,
    distance: f32,
    advanced_at: Instant,
}

impl Orbit {
    pub fn new(is_paused: bool) -> Self {
        Self { is_paused, is_held: false, yaw: 0.0, pitch: 0.3, distance: 4.3, advanced_at: Instant::now() }
    }

    pub fn advance(&mut self) {
        // After a long wait, as in a hidden tab, the camera goes on from where it was.
        let seconds = self.advanced_at.elapsed().as_secs_f32().min(0.5);
        self.advanced_at = Instant::now();
        if !self.is_paused && !self.is_held {
            self.yaw = (self.yaw + RADIANS_PER_SECOND * seconds) % std::f32::consts::TAU;
        }
    }

    pub fn drag(&mut self, pixels: Vec2) {
        if self.is_held {
            self.yaw -= RADIANS_PER_PIXEL * pixels.x;
            self.pitch = (self.pitch + RADIANS_PER_PIXEL * pixels.y).clamp(-1.5, 1.5);
        }
    }

    pub fn zoom(&mut self, steps: f32) {
        self.distance = (self.distance * 0.9f32.powf(steps)).clamp(1.6, 12.0);
    }

    pub fn camera(&self, width: u32, height: u32) -> Camera {
        let rotation = Quat::from_euler(EulerRot::YXZ, self.yaw, -self.pitch, ROLL);
        let eye = rotation * Vec3::Z * self.distance;
        let axes = [Vec3::X, Vec3::Y, Vec3::NEG_Z].map(|axis| rotation * axis);
        Camera {
            view: axes.map(|axis| axis.extend(-axis.dot(eye)).into()),
            image_size: [width as f32, height as f32],
            focal_length: 1.35 * width.min(height) as f32,
            padding: 0.0,
        }
    }
}
