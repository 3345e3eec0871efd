//! wgpu zeroes unwritten bytes when it first sees them used, which would erase a sort's output. A pass that binds them
//! and runs nothing makes that happen before the sort.

const DO_NOTHING: &str = "@group(0) @binding(0) var<storage, read_write> words: array<u32>;
                          @compute @workgroup_size(1) fn main() { _ = arrayLength(&words); }";

#[derive(Clone, Debug)]
pub struct Zeroing {
    pipeline: wgpu::ComputePipeline,
    layout: wgpu::BindGroupLayout,
}

impl Zeroing {
    pub fn new(device: &wgpu::Device) -> Self {
        let (label, source) = (Some("vksort zeroing"), wgpu::ShaderSource::Wgsl(DO_NOTHING.into()));
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label,
            layout: None,
            module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source }),
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        });
        Self { layout: pipeline.get_bind_group_layout(0), pipeline }
    }

    /// Groups that together bind every word that `slice` reaches into, but for a last one that the buffer cuts short.
    pub fn bind_groups(&self, device: &wgpu::Device, slice: wgpu::BufferSlice<'_>) -> Vec<wgpu::BindGroup> {
        let limits = device.limits();
        let start = slice.offset() - slice.offset() % u64::from(limits.min_storage_buffer_offset_alignment);
        let end = (slice.offset() + slice.size()).next_multiple_of(4).min(slice.buffer().size() / 4 * 4);
        // A power of two keeps each part's offset aligned.
        let part_bytes: u64 = 1 << limits.max_storage_buffer_binding_size.ilog2();
        let bind_part = |offset: u64| {
            let (buffer, size) = (slice.buffer(), wgpu::BufferSize::new(part_bytes.min(end - offset)));
            let resource = wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer, offset, size });
            let entries = &[wgpu::BindGroupEntry { binding: 0, resource }];
            device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout: &self.layout, entries })
        };
        (start..end).step_by(part_bytes as usize).map(bind_part).collect()
    }

    /// Every sort has this pass, since only wgpu knows whether an earlier one was submitted.
    pub fn encode(&self, encoder: &mut wgpu::CommandEncoder, groups: &[wgpu::BindGroup]) {
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&self.pipeline);
        for group in groups {
            pass.set_bind_group(0, group, &[]);
            pass.dispatch_workgroups(0, 0, 0);
        }
    }
}
