//! The device, the surface, and one frame.

use crate::camera::Orbit;
use crate::caption::Caption;
use crate::readings::Readings;
use crate::splats::Splats;
use anyhow::{Context, Result, bail};
use std::sync::Arc;
use std::time::Duration;
use web_time::Instant;
use wgpu::CurrentSurfaceTexture;
use winit::window::Window;

const BACKGROUND: wgpu::Color = wgpu::Color { r: 0.008, g: 0.012, b: 0.03, a: 1.0 };
/// Figures that change with every frame cannot be read.
const CAPTION_PERIOD: Duration = Duration::from_millis(250);
const HELP: &str = "Drag: turn   Wheel: zoom   Space: pause   S: sort on/off";

pub struct Viewer {
    window: Arc<Window>,
    surface: wgpu::Surface<'static>,
    configuration: wgpu::SurfaceConfiguration,
    device: wgpu::Device,
    queue: wgpu::Queue,
    device_name: String,
    splats: Splats,
    readings: Readings,
    caption: Caption,
    captioned_at: Instant,
}

impl Viewer {
    pub async fn new(window: Arc<Window>, splat_count: u32) -> Result<Self> {
        let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
        // Older validation layers reject the WGSL source that this flag embeds in shaders.
        descriptor.flags.remove(wgpu::InstanceFlags::DEBUG);
        let instance = wgpu::Instance::new(descriptor);
        let no_gpu = "there is no GPU to draw with (a browser needs WebGPU, and https or localhost)";
        let surface = instance.create_surface(window.clone()).context(no_gpu)?;
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::HighPerformance,
            compatible_surface: Some(&surface),
            ..Default::default()
        };
        let adapter = instance.request_adapter(&options).await.context(no_gpu)?;
        let recommended = vksort_wgpu::v31::recommend(&adapter);
        let descriptor = wgpu::DeviceDescriptor {
            required_features: recommended.features | (adapter.features() & wgpu::Features::TIMESTAMP_QUERY),
            required_limits: recommended.limits.using_resolution(adapter.limits()),
            ..Default::default()
        };
        let (device, queue) = adapter.request_device(&descriptor).await?;

        let mut configuration = surface.get_default_config(&adapter, 0, 0).context("the GPU cannot draw here")?;
        configuration.present_mode = wgpu::PresentMode::AutoVsync;
        // Splats are blended in the display's colour space, as in the renderers that train them.
        let format = configuration.format.remove_srgb_suffix();
        configuration.view_formats = vec![format];
        let info = adapter.get_info();
        Ok(Self {
            splats: Splats::new(&device, &queue, format, splat_count).await?,
            readings: Readings::new(&device),
            caption: Caption::new(&device, format),
            captioned_at: Instant::now(),
            device_name: format!("{:?}, {:?} {}", info.backend, info.device_type, info.name),
            window,
            surface,
            configuration,
            device,
            queue,
        })
    }

    pub fn draw(&mut self, orbit: &Orbit, is_sorting: bool) -> Result<()> {
        self.window.request_redraw();
        self.device.poll(wgpu::PollType::Poll)?;
        self.readings.collect(&self.queue)?;
        // A slow GPU is still at work on an earlier frame. More frames would only make it lag behind the input.
        if self.readings.are_overdue() {
            return Ok(());
        }
        let Some(frame) = self.next_frame()? else { return Ok(()) };
        self.update_caption(is_sorting);

        let mut encoder = self.device.create_command_encoder(&Default::default());
        let camera = orbit.camera(self.configuration.width, self.configuration.height);
        self.splats.cull(&self.queue, &mut encoder, &camera);
        if is_sorting {
            self.splats.sort(&mut encoder, self.readings.timestamp_writes())?;
        }
        self.paint(&mut encoder, &frame.texture);
        self.readings.request(&mut encoder, self.splats.count_in_view(), is_sorting);
        self.queue.submit([encoder.finish()]);
        self.window.pre_present_notify();
        self.queue.present(frame);
        Ok(())
    }

    /// `None` while there is nothing to draw on, as in a minimised window.
    fn next_frame(&mut self) -> Result<Option<wgpu::SurfaceTexture>> {
        let longest = self.device.limits().max_texture_dimension_2d;
        let size = <[u32; 2]>::from(self.window.inner_size()).map(|pixels| pixels.min(longest));
        if size.contains(&0) {
            return Ok(None);
        }
        if size != [self.configuration.width, self.configuration.height] {
            [self.configuration.width, self.configuration.height] = size;
            self.surface.configure(&self.device, &self.configuration);
            self.caption.place(&self.queue, size, self.window.scale_factor().floor().max(1.0) as f32);
        }
        match self.surface.get_current_texture() {
            CurrentSurfaceTexture::Success(frame) | CurrentSurfaceTexture::Suboptimal(frame) => return Ok(Some(frame)),
            CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded => {}
            CurrentSurfaceTexture::Outdated => self.surface.configure(&self.device, &self.configuration),
            CurrentSurfaceTexture::Lost | CurrentSurfaceTexture::Validation => bail!("the window's surface was lost"),
        }
        Ok(None)
    }

    fn paint(&self, encoder: &mut wgpu::CommandEncoder, picture: &wgpu::Texture) {
        let format = Some(picture.format().remove_srgb_suffix());
        let view = picture.create_view(&wgpu::TextureViewDescriptor { format, ..Default::default() });
        let ops = wgpu::Operations { load: wgpu::LoadOp::Clear(BACKGROUND), store: wgpu::StoreOp::Store };
        let target = wgpu::RenderPassColorAttachment { view: &view, depth_slice: None, resolve_target: None, ops };
        let descriptor = wgpu::RenderPassDescriptor { color_attachments: &[Some(target)], ..Default::default() };
        let mut pass = encoder.begin_render_pass(&descriptor);
        self.splats.draw(&mut pass);
        self.caption.draw(&mut pass);
    }

    fn update_caption(&mut self, is_sorting: bool) {
        let Some(in_view) = self.readings.count_in_view else { return };
        if self.captioned_at.elapsed() < CAPTION_PERIOD {
            return;
        }
        self.captioned_at = Instant::now();
        let time = match self.readings.sort_milliseconds {
            _ if !is_sorting => "Sort: off".into(),
            Some(milliseconds) => format!("Sort: {milliseconds:.3} ms on the GPU"),
            None if self.readings.timestamp_writes().is_some() => "Sort: being timed".into(),
            None => "Sort: not timed, as this device has no timestamp queries".into(),
        };
        let counts = format!("{in_view} of {} splats in view", self.splats.count());
        self.caption.write(&self.queue, &[&time, &counts, &self.device_name, HELP]);
        // In a browser this is the canvas's alternative text.
        self.window.set_title(&format!("vksort splat viewer. {counts}. {time}"));
    }
}
