//! A prepared sort with its buffers.

use crate::{Buffers, Commands, Prepared, vulkan};
use std::sync::Arc;
use vksort::ash::vk;
use vksort::{BufferRange, Count, Error, Result};
use wgpu::wgc::resource::ParentDevice;

/// A sort that is ready to encode, any number of times and from any thread. It keeps its buffers alive.
#[derive(Clone, Debug)]
pub struct Bound(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    // Declared first, so that it is dropped before the buffers and the device.
    bound: vksort::Bound,
    /// Each with its name, the scratch included.
    buffers: Vec<(&'static str, wgpu::Buffer)>,
    to_zero: Vec<wgpu::BindGroup>,
    prepared: Prepared,
}

impl Bound {
    /// # Safety
    /// As for [`Prepared::bind`].
    pub(crate) unsafe fn new(prepared: &Prepared, slices: &Buffers<'_>) -> Result<Self> {
        if prepared.desc().key_type().bits() == 16 {
            slices.keys().try_for_each(|(name, slice)| check_whole_words(name, slice.buffer()))?;
        }
        let (sorter, mut buffers, mut to_zero) = (&prepared.sorter, Vec::new(), Vec::new());
        let mut range_of = |name, slice: wgpu::BufferSlice<'_>| {
            check_buffer(name, slice.buffer(), &sorter.device)?;
            buffers.push((name, slice.buffer().clone()));
            Ok(BufferRange::new(live_handle(name, slice.buffer())?, slice.offset(), slice.size()))
        };
        let mut ranges = slices.to_ranges(|name, slice| {
            let range = range_of(name, slice)?;
            to_zero.extend(sorter.zeroing.bind_groups(&sorter.device, slice));
            Ok(range)
        })?;
        if let Some(scratch) = &prepared.scratch {
            ranges = ranges.with_scratch(range_of("scratch", scratch.slice(..))?);
        }
        // SAFETY: wgpu checked that each slice lies within its buffer, and gives no two buffers the same memory. They
        // are storage buffers of this device, with whole words for 16-bit keys, were alive just now, and stay so by the
        // caller's obligation.
        let bound = unsafe { prepared.prepared.bind(&ranges) }?;
        Ok(Self(Arc::new(Shared { bound, buffers, to_zero, prepared: prepared.clone() })))
    }

    /// A sort of `count` keys, to [`submit`](crate::submit). With a count on the GPU, `count` is its upper bound.
    pub fn encode(&self, count: impl Into<Count>) -> Result<Commands> {
        let Shared { bound, buffers, to_zero, prepared } = &*self.0;
        let (sorter, count) = (&prepared.sorter, count.into());
        let create_encoder =
            || sorter.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some("vksort") });
        buffers.iter().try_for_each(|(name, buffer)| live_handle(name, buffer).map(drop))?;

        // An encoder takes either wgpu's commands or raw ones, so the sort has its own.
        let mut sort = create_encoder();
        // SAFETY: the encoder is new, and the buffers are alive. `Commands` holds `self` until the work is done, and
        // submits it right after `declare`, which brings the barriers.
        let recorded = unsafe { vulkan::record(&mut sort, |commands| bound.record(commands, count)) };
        recorded
            .ok_or_else(|| Error::NoDevice("wgpu could not begin a command buffer: the device is lost".into()))??;

        // wgpu cannot see raw commands. Told of their buffers, it places the barriers before and after them, refuses a
        // buffer that is mapped or destroyed, and delays a later `destroy`.
        let mut declare = create_encoder();
        sorter.zeroing.encode(&mut declare, to_zero);
        let state = wgpu::BufferUses::STORAGE_READ_WRITE;
        let uses = buffers.iter().map(|(_, buffer)| wgpu::BufferTransition { buffer, state });
        declare.transition_resources(uses, std::iter::empty());
        Ok(Commands::of_sort([declare.finish(), sort.finish()], self.clone()))
    }
}

fn check_buffer(name: &str, buffer: &wgpu::Buffer, device: &wgpu::Device) -> Result<()> {
    // SAFETY: the buffer's state is not changed.
    let buffer_and_device = unsafe { buffer.as_core() }.zip(device.as_core());
    if !buffer_and_device.is_some_and(|(buffer, device)| Arc::ptr_eq(buffer.device(), &device)) {
        return Err(Error::InvalidArgument(format!("the {name} buffer belongs to another device than the sorter")));
    }
    if !buffer.usage().contains(wgpu::BufferUsages::STORAGE) {
        return Err(Error::InvalidArgument(format!("the {name} buffer lacks STORAGE usage")));
    }
    Ok(())
}

fn check_whole_words(name: &str, buffer: &wgpu::Buffer) -> Result<()> {
    match buffer.size() {
        size if size.is_multiple_of(4) => Ok(()),
        size => Err(Error::InvalidArgument(format!(
            "the {name} buffer has {size} bytes, but one of 16-bit keys needs a multiple of 4"
        ))),
    }
}

fn live_handle(name: &str, buffer: &wgpu::Buffer) -> Result<vk::Buffer> {
    let gone = || Error::InvalidArgument(format!("the {name} buffer was destroyed, or wgpu failed to create it"));
    vulkan::buffer_handle(buffer).ok_or_else(gone)
}
