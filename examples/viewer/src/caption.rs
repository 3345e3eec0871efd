//! Lines of text in the picture's top left corner.

use crate::resources::{bind_group, buffer, quad_pipeline, shader};
use noto_sans_mono_bitmap::{FontWeight, RasterHeight, get_raster, get_raster_width};
use wgpu::BufferUsages;

const FONT_HEIGHT: RasterHeight = RasterHeight::Size20;
const LETTER_WIDTH: usize = get_raster_width(FontWeight::Regular, FONT_HEIGHT);
const WIDTH: usize = 80 * LETTER_WIDTH;
const HEIGHT: usize = 4 * FONT_HEIGHT.val();
const MARGIN: f32 = 12.0;

pub struct Caption {
    coverage: wgpu::Texture,
    placement: wgpu::Buffer,
    pipeline: wgpu::RenderPipeline,
    bind_group: wgpu::BindGroup,
}

impl Caption {
    pub fn new(device: &wgpu::Device, format: wgpu::TextureFormat) -> Self {
        let coverage = device.create_texture(&wgpu::TextureDescriptor {
            label: Some("caption"),
            size: wgpu::Extent3d { width: WIDTH as u32, height: HEIGHT as u32, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::R8Unorm,
            usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
            view_formats: &[],
            texture_binding_view_dimension: None,
        });
        let placement = buffer(device, "caption", 16, BufferUsages::UNIFORM | BufferUsages::COPY_DST);
        let module = shader(device, "caption", &[include_str!("shaders/caption.wgsl")]);
        let pipeline = quad_pipeline(device, &module, format, &[]);
        let view = coverage.create_view(&Default::default());
        let resources = [placement.as_entire_binding(), wgpu::BindingResource::TextureView(&view)];
        let bind_group = bind_group(device, &pipeline.get_bind_group_layout(0), resources);
        Self { coverage, placement, pipeline, bind_group }
    }

    pub fn write(&self, queue: &wgpu::Queue, lines: &[&str]) {
        let mut pixels = vec![[0; WIDTH]; HEIGHT];
        for (line, rows) in lines.iter().zip(pixels.chunks_mut(FONT_HEIGHT.val())) {
            let letters = line.chars().filter_map(|letter| get_raster(letter, FontWeight::Regular, FONT_HEIGHT));
            for (left, letter) in (0..WIDTH).step_by(LETTER_WIDTH).zip(letters) {
                for (row, letter_row) in rows.iter_mut().zip(letter.rows()) {
                    row[left..][..LETTER_WIDTH].copy_from_slice(letter_row);
                }
            }
        }
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(WIDTH as u32), ..Default::default() };
        queue.write_texture(self.coverage.as_image_copy(), pixels.as_flattened(), layout, self.coverage.size());
    }

    /// `scale` is the number of the picture's pixels along one pixel of the font.
    pub fn place(&self, queue: &wgpu::Queue, picture_size: [u32; 2], scale: f32) {
        let [width, height] = picture_size.map(|pixels| pixels as f32 / scale);
        queue.write_buffer(&self.placement, 0, bytemuck::bytes_of(&[MARGIN, MARGIN, width, height]));
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass) {
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.bind_group, &[]);
        pass.draw(0..4, 0..1);
    }
}
