//! The image that is drawn to, and its way back to the host.

use crate::common::owned::Owned;
use anyhow::Result;
use vksort::ash::{Device, vk};
use vksort::headless::{Buffer, Context};

const FORMAT: vk::Format = vk::Format::R8G8B8A8_UNORM;
pub const BACKGROUND: [f32; 4] = [0.06, 0.07, 0.10, 1.0];

pub struct Canvas<'a> {
    device: &'a Device,
    pub size: vk::Extent2D,
    pub pixels: Buffer<[u8; 4]>,
    framebuffer: Owned<'a, vk::Framebuffer>,
    pub render_pass: Owned<'a, vk::RenderPass>,
    _view: Owned<'a, vk::ImageView>,
    image: Owned<'a, vk::Image>,
    _memory: Owned<'a, vk::DeviceMemory>,
}

impl<'a> Canvas<'a> {
    pub fn new(context: &'a Context, size: vk::Extent2D) -> Result<Self> {
        let device = context.device();
        let pixels = context.buffer((size.width * size.height) as usize)?;
        let render_pass = create_render_pass(device)?;
        // SAFETY: every device can blend into and copy from this format, and every submission is waited for.
        unsafe {
            let info = vk::ImageCreateInfo::default()
                .image_type(vk::ImageType::TYPE_2D)
                .format(FORMAT)
                .extent(size.into())
                .mip_levels(1)
                .array_layers(1)
                .samples(vk::SampleCountFlags::TYPE_1)
                .usage(vk::ImageUsageFlags::COLOR_ATTACHMENT | vk::ImageUsageFlags::TRANSFER_SRC);
            let image = Owned::new(device, device.create_image(&info, None), Device::destroy_image)?;
            let needs = device.get_image_memory_requirements(*image);
            let info = vk::MemoryAllocateInfo::default()
                .allocation_size(needs.size)
                .memory_type_index(needs.memory_type_bits.trailing_zeros());
            let memory = Owned::new(device, device.allocate_memory(&info, None), Device::free_memory)?;
            device.bind_image_memory(*image, *memory, 0)?;

            let whole = vk::ImageSubresourceRange::default().level_count(1).layer_count(1);
            let info = vk::ImageViewCreateInfo::default()
                .image(*image)
                .view_type(vk::ImageViewType::TYPE_2D)
                .format(FORMAT)
                .subresource_range(whole.aspect_mask(vk::ImageAspectFlags::COLOR));
            let view = Owned::new(device, device.create_image_view(&info, None), Device::destroy_image_view)?;
            let info = vk::FramebufferCreateInfo::default()
                .render_pass(*render_pass)
                .attachments(std::slice::from_ref(&*view))
                .width(size.width)
                .height(size.height)
                .layers(1);
            let framebuffer = Owned::new(device, device.create_framebuffer(&info, None), Device::destroy_framebuffer)?;
            Ok(Self { device, size, pixels, framebuffer, render_pass, _view: view, image, _memory: memory })
        }
    }

    /// Clears the image, records `draw` inside the render pass, and copies the image to `pixels`.
    ///
    /// # Safety
    /// `commands` is recording, outside a render pass, on a graphics queue.
    pub unsafe fn record(&self, commands: vk::CommandBuffer, draw: impl FnOnce()) {
        let clear = [vk::ClearValue { color: vk::ClearColorValue { float32: BACKGROUND } }];
        let begin = vk::RenderPassBeginInfo::default()
            .render_pass(*self.render_pass)
            .framebuffer(*self.framebuffer)
            .render_area(self.size.into())
            .clear_values(&clear);
        let layer = vk::ImageSubresourceLayers::default().aspect_mask(vk::ImageAspectFlags::COLOR).layer_count(1);
        let region = vk::BufferImageCopy::default().image_subresource(layer).image_extent(self.size.into());
        let layout = vk::ImageLayout::TRANSFER_SRC_OPTIMAL;
        // SAFETY: the render pass leaves the image in that layout, and orders its writes before the copy.
        unsafe {
            self.device.cmd_begin_render_pass(commands, &begin, vk::SubpassContents::INLINE);
            draw();
            self.device.cmd_end_render_pass(commands);
            self.device.cmd_copy_image_to_buffer(commands, *self.image, layout, self.pixels.handle(), &[region]);
        }
    }
}

fn create_render_pass(device: &Device) -> Result<Owned<'_, vk::RenderPass>> {
    let attachments = [vk::AttachmentDescription::default()
        .format(FORMAT)
        .samples(vk::SampleCountFlags::TYPE_1)
        .load_op(vk::AttachmentLoadOp::CLEAR)
        .store_op(vk::AttachmentStoreOp::STORE)
        .final_layout(vk::ImageLayout::TRANSFER_SRC_OPTIMAL)];
    let colour = [vk::AttachmentReference::default().layout(vk::ImageLayout::COLOR_ATTACHMENT_OPTIMAL)];
    let subpasses = [vk::SubpassDescription::default().color_attachments(&colour)];
    let before_copy = [vk::SubpassDependency::default()
        .dst_subpass(vk::SUBPASS_EXTERNAL)
        .src_stage_mask(vk::PipelineStageFlags::COLOR_ATTACHMENT_OUTPUT)
        .src_access_mask(vk::AccessFlags::COLOR_ATTACHMENT_WRITE)
        .dst_stage_mask(vk::PipelineStageFlags::TRANSFER)
        .dst_access_mask(vk::AccessFlags::TRANSFER_READ)];
    let info =
        vk::RenderPassCreateInfo::default().attachments(&attachments).subpasses(&subpasses).dependencies(&before_copy);
    // SAFETY: `info` is complete, and every submission is waited for.
    Ok(unsafe { Owned::new(device, device.create_render_pass(&info, None), Device::destroy_render_pass) }?)
}
