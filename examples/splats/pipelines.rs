//! The cull and draw pipelines, and the one descriptor set that they share.

use crate::canvas::Canvas;
use crate::common::compute::{Bindings, create_module, only, stage};
use crate::common::owned::Owned;
use anyhow::Result;
use vksort::ash::{Device, vk};

const CULL: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/splats_cull.comp.spv"));
const VERTEX: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/splats.vert.spv"));
const FRAGMENT: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/splats.frag.spv"));

pub struct Pipelines<'a> {
    pub cull: Owned<'a, vk::Pipeline>,
    pub draw: Owned<'a, vk::Pipeline>,
    pub bindings: Bindings<'a>,
}

impl<'a> Pipelines<'a> {
    /// # Safety
    /// `buffers` are storage buffers of `device`, in the order of the shaders' bindings.
    pub unsafe fn new(device: &'a Device, canvas: &Canvas, buffers: [vk::Buffer; 6]) -> Result<Self> {
        // SAFETY: by the caller's promise.
        unsafe {
            let bindings = Bindings::new(device, &buffers)?;
            let (cull, draw) = (bindings.compute_pipeline(CULL)?, create_draw(device, *bindings.layout, canvas)?);
            Ok(Self { cull, draw, bindings })
        }
    }
}

/// # Safety
/// `layout` and `canvas` belong to `device`, and `layout` matches the shaders.
unsafe fn create_draw<'a>(
    device: &'a Device,
    layout: vk::PipelineLayout,
    canvas: &Canvas,
) -> Result<Owned<'a, vk::Pipeline>> {
    let (vertex, fragment) = (create_module(device, VERTEX)?, create_module(device, FRAGMENT)?);
    let stages = [stage(vk::ShaderStageFlags::VERTEX, *vertex), stage(vk::ShaderStageFlags::FRAGMENT, *fragment)];
    let no_vertex_input = vk::PipelineVertexInputStateCreateInfo::default();
    let quads = vk::PipelineInputAssemblyStateCreateInfo::default().topology(vk::PrimitiveTopology::TRIANGLE_STRIP);
    let viewports = [vk::Viewport::default().width(canvas.size.width as f32).height(canvas.size.height as f32)];
    let scissors = [canvas.size.into()];
    let viewport = vk::PipelineViewportStateCreateInfo::default().viewports(&viewports).scissors(&scissors);
    let raster = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
    let samples = vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(vk::SampleCountFlags::TYPE_1);
    // "Over" does not commute, which is why splats need a sort.
    let over = [vk::PipelineColorBlendAttachmentState::default()
        .blend_enable(true)
        .src_color_blend_factor(vk::BlendFactor::ONE)
        .dst_color_blend_factor(vk::BlendFactor::ONE_MINUS_SRC_ALPHA)
        .dst_alpha_blend_factor(vk::BlendFactor::ONE)
        .color_write_mask(vk::ColorComponentFlags::RGBA)];
    let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&over);
    let info = vk::GraphicsPipelineCreateInfo::default()
        .stages(&stages)
        .vertex_input_state(&no_vertex_input)
        .input_assembly_state(&quads)
        .viewport_state(&viewport)
        .rasterization_state(&raster)
        .multisample_state(&samples)
        .color_blend_state(&blend)
        .layout(layout)
        .render_pass(*canvas.render_pass);
    // SAFETY: by the caller's promise.
    unsafe {
        let created = device.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None);
        Ok(Owned::new(device, only(created), Device::destroy_pipeline)?)
    }
}
