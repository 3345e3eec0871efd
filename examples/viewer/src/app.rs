//! The window and its input.

use crate::camera::Orbit;
use crate::options::Options;
use crate::platform;
use crate::viewer::Viewer;
use anyhow::Result;
use glam::{Vec2, vec2};
use std::sync::Arc;
use winit::application::ApplicationHandler;
use winit::dpi::PhysicalPosition;
use winit::event::{KeyEvent, MouseButton, MouseScrollDelta, Touch, TouchPhase, WindowEvent};
use winit::event_loop::{ActiveEventLoop, EventLoopProxy};
use winit::keyboard::{Key, NamedKey};
use winit::window::WindowId;

const PIXELS_PER_WHEEL_STEP: f32 = 100.0;

pub struct App {
    options: Options,
    /// Delivers the viewer once it is prepared, since a browser cannot wait for it.
    delivery: Option<EventLoopProxy<Result<Viewer>>>,
    viewer: Option<Viewer>,
    orbit: Orbit,
    pointer: Vec2,
    is_sorting: bool,
}

impl App {
    pub fn new(options: Options, delivery: EventLoopProxy<Result<Viewer>>) -> Self {
        let orbit = Orbit::new(options.is_still);
        Self { options, delivery: Some(delivery), viewer: None, orbit, pointer: Vec2::ZERO, is_sorting: true }
    }

    fn move_pointer(&mut self, position: PhysicalPosition<f64>) {
        let position = vec2(position.x as f32, position.y as f32);
        self.orbit.drag(position - self.pointer);
        self.pointer = position;
    }

    fn press(&mut self, key: Key<&str>) {
        match key {
            Key::Named(NamedKey::Space) => self.orbit.is_paused ^= true,
            Key::Character("s" | "S") => self.is_sorting ^= true,
            _ => {}
        }
    }

    fn redraw(&mut self) -> Result<()> {
        self.orbit.advance();
        self.viewer.as_mut().map_or(Ok(()), |viewer| viewer.draw(&self.orbit, self.is_sorting))
    }
}

fn stop(events: &ActiveEventLoop, cause: &anyhow::Error) {
    platform::fail(cause);
    events.exit();
}

impl ApplicationHandler<Result<Viewer>> for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        let Some(delivery) = self.delivery.take() else { return };
        let window = events.create_window(platform::window_attributes().with_title("vksort splat viewer"));
        let splat_count = self.options.splat_count;
        platform::spawn(async move {
            let viewer = async { Viewer::new(Arc::new(window?), splat_count).await }.await;
            // This fails only if the window has been closed meanwhile.
            let _ = delivery.send_event(viewer);
        });
    }

    fn user_event(&mut self, events: &ActiveEventLoop, viewer: Result<Viewer>) {
        let first_frame = viewer.and_then(|viewer| {
            self.viewer = Some(viewer);
            self.redraw()
        });
        match first_frame {
            Ok(()) => platform::announce_ready(),
            Err(cause) => stop(events, &cause),
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match event {
            WindowEvent::CloseRequested => events.exit(),
            WindowEvent::RedrawRequested => self.redraw().unwrap_or_else(|cause| stop(events, &cause)),
            WindowEvent::CursorMoved { position, .. } => self.move_pointer(position),
            WindowEvent::MouseInput { button: MouseButton::Left, state, .. } => self.orbit.is_held = state.is_pressed(),
            WindowEvent::Touch(Touch { phase, location, .. }) => {
                self.orbit.is_held = phase == TouchPhase::Moved;
                self.move_pointer(location);
            }
            WindowEvent::MouseWheel { delta, .. } => self.orbit.zoom(match delta {
                MouseScrollDelta::LineDelta(_, steps) => steps,
                MouseScrollDelta::PixelDelta(pixels) => pixels.y as f32 / PIXELS_PER_WHEEL_STEP,
            }),
            WindowEvent::KeyboardInput { event: KeyEvent { logical_key, state, repeat: false, .. }, .. }
                if state.is_pressed() =>
            {
                self.press(logical_key.as_ref());
            }
            _ => {}
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The surface must go before the connection to the display does.
        self.viewer = None;
    }
}
