//! The headless context: a device, a queue, memory and a sorter.

use super::buffer::Buffer;
use super::device::OwnedDevice;
use super::memory::Gpu;
use super::options::ContextOptions;
use super::queue::full_barrier;
use super::selection::DeviceInfo;
use crate::{
    Buffers, Count, DeviceDesc, Features, ProbedWidth, Report, Result, SortDesc, Sorter, SubgroupChoice, Tuning,
    Validator, WidthProbe,
};
use ash::vk;
use bytemuck::Pod;
use std::fmt;
use std::sync::Arc;

/// A Vulkan device with a queue, an allocator and a [`Sorter`]. Threads may share it; their work runs in turn.
///
/// Buffers, and whatever is made from its sorter, keep the device alive.
pub struct Context {
    sorter: Sorter,
    probed_width: ProbedWidth,
    subgroups: SubgroupChoice,
    pub(super) gpu: Arc<Gpu>,
    device: Arc<OwnedDevice>,
}

impl Context {
    /// Opens the best device, and measures its subgroup width.
    pub fn new() -> Result<Self> {
        Self::with_options(&ContextOptions::default())
    }

    /// As [`new`](Self::new), with a choice of device, subgroup path and checks.
    pub fn with_options(options: &ContextOptions) -> Result<Self> {
        let device = Arc::new(OwnedDevice::new(options)?);
        // SAFETY: the device is new, and its queue is never handed out.
        let gpu = Arc::new(unsafe { Gpu::new(&device) }?);
        let probed_width = probe_width(&device, &gpu, &options.tuning)?;
        let desc = device.desc().with_probed_width(probed_width);
        // SAFETY: the description is true to the device, and keeps it alive.
        let sorter =
            unsafe { Sorter::new(&desc.with_subgroups(options.subgroups).with_tuning(options.tuning.clone())) }?;
        Ok(Self { sorter, probed_width, subgroups: options.subgroups, gpu, device })
    }

    /// The sorter on this device.
    pub fn sorter(&self) -> &Sorter {
        &self.sorter
    }

    /// A second sorter on this device, with pipelines of its own and another tuning.
    pub fn sorter_with_tuning(&self, tuning: Tuning) -> Result<Sorter> {
        let (mut desc, device) = (self.device_desc().with_tuning(tuning), self.sorter.capabilities());
        let offers_widths = device.subgroup_size_range().is_some_and(|(least, most)| least < most);
        if offers_widths && desc.unfitted_policy(device).lanes != self.sorter.device().policy.lanes {
            // The context's probe speaks only for the width that it ran at.
            desc.probed_width = Some(probe_width(&self.device, &self.gpu, &desc.tuning)?);
        }
        // SAFETY: the description is true to the device, and keeps it alive.
        unsafe { Sorter::new(&desc) }
    }

    /// Describes the device with its features, profile, subgroup choice and probed width, for a [`Sorter`] of your own.
    pub fn device_desc(&self) -> DeviceDesc<'_> {
        self.device.desc().with_probed_width(self.probed_width).with_subgroups(self.subgroups)
    }

    /// Which of the [`devices`](super::devices) this is.
    pub fn device_info(&self) -> &DeviceInfo {
        &self.device.info
    }

    /// What the width probe measured.
    pub fn probed_width(&self) -> ProbedWidth {
        self.probed_width
    }

    /// The loader.
    pub fn entry(&self) -> &ash::Entry {
        &self.device.instance.entry
    }

    /// The instance.
    pub fn instance(&self) -> &ash::Instance {
        &self.device.instance.raw
    }

    /// The physical device.
    pub fn physical_device(&self) -> vk::PhysicalDevice {
        self.device.physical
    }

    /// The device. Destroy what you create on it before the context is dropped.
    pub fn device(&self) -> &ash::Device {
        &self.device.raw
    }

    /// The family of the one queue. It has compute, and by default graphics too if the device does.
    pub fn queue_family(&self) -> u32 {
        self.device.queue_family
    }

    /// The optional features that are enabled.
    pub fn features(&self) -> Features {
        self.device.features
    }

    /// Nanoseconds in a timestamp tick, or `None` if the queue has no timestamps.
    pub fn timestamp_period(&self) -> Option<f32> {
        self.device.timestamp_period
    }

    /// The validation layer's warnings and errors since the last call.
    pub fn take_messages(&self) -> Vec<String> {
        self.device.instance.take_messages()
    }

    /// A buffer of `len` zeroed elements.
    pub fn buffer<T: Pod>(&self, len: usize) -> Result<Buffer<T>> {
        Buffer::zeroed(&self.gpu, len)
    }

    /// A buffer that holds a copy of `data`.
    pub fn upload<T: Pod>(&self, data: &[T]) -> Result<Buffer<T>> {
        let buffer = Buffer::with_undefined_contents(&self.gpu, data.len())?;
        buffer.write(0, data)?;
        Ok(buffer)
    }

    /// Lets `record` fill a command buffer between two full barriers, submits it and waits for it.
    /// If `record` fails, nothing is submitted.
    ///
    /// # Safety
    /// `record` records only valid commands, leaves the command buffer recording and outside a render pass, and
    /// keeps no handle to it. Everything that the commands use outlives this call.
    pub unsafe fn submit(&self, record: impl FnOnce(vk::CommandBuffer) -> Result<()>) -> Result<()> {
        // SAFETY: the caller's obligations are the same.
        unsafe { self.gpu.queue.submit(record) }
    }

    /// As [`submit`](Self::submit), between the two recordings of a [`Validator`].
    /// `record` is to sort `count` keys in `buffers` as `desc` says, and the report tells whether it did.
    ///
    /// # Safety
    /// As for `submit`, and for `buffers` as for [`Validator::bind`].
    pub unsafe fn submit_validated(
        &self,
        desc: &SortDesc,
        buffers: &Buffers,
        count: impl Into<Count>,
        record: impl FnOnce(vk::CommandBuffer) -> Result<()>,
    ) -> Result<Report> {
        let (validator, count) = (Validator::new(self.sorter(), desc)?, count.into());
        let scratch = Buffer::<u32>::with_undefined_contents(&self.gpu, (validator.scratch().size() / 4) as usize)?;
        // SAFETY: the scratch is a new buffer of this device that outlives the submission, and barriers separate the
        // three recordings. The rest is the caller's obligation.
        unsafe {
            let check = validator.bind(buffers, scratch.range())?;
            self.submit(|commands| {
                check.record_before(commands, count)?;
                full_barrier(self.device(), commands);
                record(commands)?;
                full_barrier(self.device(), commands);
                check.record_after(commands, count)
            })?;
        }
        let mut words = [0; Report::WORDS];
        scratch.read_into(0, &mut words)?;
        Ok(Report::from_words(words))
    }
}

fn probe_width(device: &Arc<OwnedDevice>, gpu: &Arc<Gpu>, tuning: &Tuning) -> Result<ProbedWidth> {
    let result = Buffer::<[u32; WidthProbe::RESULT_WORDS]>::zeroed(gpu, 1)?;
    // SAFETY: the description is true to the device, and the probe and its buffer outlive the submission.
    unsafe {
        let probe = WidthProbe::new(&device.desc().with_tuning(tuning.clone()), result.range())?;
        gpu.queue.submit(|commands| {
            probe.record(commands);
            Ok(())
        })?;
    }
    Ok(WidthProbe::read(result.read()?[0]))
}

impl fmt::Debug for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Context").field("sorter", &self.sorter).finish_non_exhaustive()
    }
}
