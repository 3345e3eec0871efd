//! Short ways to make wgpu's objects. Every pipeline has one bind group, with its layout taken from the shader.

use wgpu::{BindGroup, BindGroupLayout, BindingResource, Buffer, BufferUsages, Device, ShaderModule};

pub fn buffer(device: &Device, label: &str, size: u64, usage: BufferUsages) -> Buffer {
    device.create_buffer(&wgpu::BufferDescriptor { label: Some(label), size, usage, mapped_at_creation: false })
}

/// A module of several files, since WGSL has no includes.
pub fn shader(device: &Device, label: &str, files: &[&str]) -> ShaderModule {
    let source = wgpu::ShaderSource::Wgsl(files.concat().into());
    device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some(label), source })
}

pub fn bind_group<'a>(
    device: &Device,
    layout: &BindGroupLayout,
    resources: impl IntoIterator<Item = BindingResource<'a>>,
) -> BindGroup {
    let entries: Vec<_> =
        (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
    device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
}

/// Draws quads of four vertices, and blends their premultiplied colours over the picture.
pub fn quad_pipeline(
    device: &Device,
    module: &ShaderModule,
    format: wgpu::TextureFormat,
    buffers: &[Option<wgpu::VertexBufferLayout>],
) -> wgpu::RenderPipeline {
    let blend = Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState { module, entry_point: None, compilation_options: Default::default(), buffers },
        primitive: wgpu::PrimitiveState { topology: wgpu::PrimitiveTopology::TriangleStrip, ..Default::default() },
        depth_stencil: None,
        multisample: Default::default(),
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(wgpu::ColorTargetState { format, blend, write_mask: wgpu::ColorWrites::ALL })],
        }),
        multiview_mask: None,
        cache: None,
    })
}

/// A compute shader with its buffers, which runs one invocation for each splat.
pub struct SplatKernel {
    pipeline: wgpu::ComputePipeline,
    bind_group: BindGroup,
}

impl SplatKernel {
    /// As in `splat.wgsl`.
    const GROUP_SIZE: u32 = 128;

    pub fn new(device: &Device, module: &ShaderModule, buffers: &[&Buffer]) -> Self {
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: None,
            module,
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        });
        let resources = buffers.iter().map(|buffer| buffer.as_entire_binding());
        Self { bind_group: bind_group(device, &pipeline.get_bind_group_layout(0), resources), pipeline }
    }

    pub fn most_splats(limits: &wgpu::Limits) -> u32 {
        limits.max_compute_workgroups_per_dimension.saturating_mul(Self::GROUP_SIZE)
    }

    pub fn record(&self, encoder: &mut wgpu::CommandEncoder, splat_count: u32) {
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.bind_group, &[]);
        pass.dispatch_workgroups(splat_count.div_ceil(Self::GROUP_SIZE), 1, 1);
    }
}
