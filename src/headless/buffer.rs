//! Typed device-local buffers, read and written through staging memory.

use super::memory::{BLOCK_BYTES, Gpu, RawBuffer};
use crate::BufferRange;
use crate::error::{Result, invalid};
use ash::vk;
use bytemuck::Pod;
use gpu_allocator::MemoryLocation;
use std::fmt;
use std::marker::PhantomData;
use std::ops::Range;
use std::sync::Arc;

/// Copies go in pieces of this size, so that staging memory stays small whatever the buffer's size.
const STAGING_BYTES: usize = BLOCK_BYTES as usize / 2;

/// Elements of type `T` in device-local memory, with storage, indirect and transfer usage.
///
/// Its size is rounded up to whole words, as 16-bit keys need. It keeps its device alive,
/// so it may outlive its [`Context`](super::Context).
pub struct Buffer<T> {
    raw: RawBuffer,
    len: usize,
    element: PhantomData<T>,
}

impl<T: Pod> Buffer<T> {
    pub(super) fn with_undefined_contents(gpu: &Arc<Gpu>, len: usize) -> Result<Self> {
        if size_of::<T>() == 0 {
            return invalid("the elements of a buffer cannot have a size of 0");
        }
        let bytes = (len as u64).saturating_mul(size_of::<T>() as u64);
        Ok(Self { raw: RawBuffer::new(gpu, bytes, MemoryLocation::GpuOnly)?, len, element: PhantomData })
    }

    pub(super) fn zeroed(gpu: &Arc<Gpu>, len: usize) -> Result<Self> {
        let buffer = Self::with_undefined_contents(gpu, len)?;
        // SAFETY: the buffer has transfer usage, and outlives the submission.
        unsafe {
            gpu.queue.submit(|commands| {
                gpu.parent.device.cmd_fill_buffer(commands, buffer.handle(), 0, vk::WHOLE_SIZE, 0);
                Ok(())
            })
        }?;
        Ok(buffer)
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The Vulkan buffer.
    pub fn handle(&self) -> vk::Buffer {
        self.raw.handle()
    }

    /// All elements, as a range to bind.
    pub fn range(&self) -> BufferRange {
        self.slice(0..self.len)
    }

    /// Some elements, as a range to bind.
    ///
    /// # Panics
    /// If `elements` does not lie within the buffer, as slicing does.
    pub fn slice(&self, elements: Range<usize>) -> BufferRange {
        assert!(elements.start <= elements.end && elements.end <= self.len, "{elements:?} is not in 0..{}", self.len);
        let range = BufferRange::new(self.handle(), Self::bytes(elements.start), Self::bytes(elements.len()));
        BufferRange { is_in_whole_words: true, ..range }
    }

    /// Copies `data` to the elements from `first` on, and waits for it.
    pub fn write(&self, first: usize, data: &[T]) -> Result<()> {
        self.check_within(first, data.len())?;
        let data: &[u8] = bytemuck::cast_slice(data);
        let mut staging = self.staging(data.len())?;
        for (piece, offset) in data.chunks(STAGING_BYTES).zip((Self::bytes(first)..).step_by(STAGING_BYTES)) {
            staging.mapped()?[..piece.len()].copy_from_slice(piece);
            // SAFETY: the piece lies within both buffers.
            unsafe { copy((&staging, 0), (&self.raw, offset), piece.len()) }?;
        }
        Ok(())
    }

    /// Copies all elements to the host.
    pub fn read(&self) -> Result<Vec<T>> {
        let mut data = vec![T::zeroed(); self.len];
        self.read_into(0, &mut data)?;
        Ok(data)
    }

    /// Fills `data` with the elements from `first` on. After an error, `data` may be partly filled.
    pub fn read_into(&self, first: usize, data: &mut [T]) -> Result<()> {
        self.check_within(first, data.len())?;
        let data: &mut [u8] = bytemuck::cast_slice_mut(data);
        let mut staging = self.staging(data.len())?;
        for (piece, offset) in data.chunks_mut(STAGING_BYTES).zip((Self::bytes(first)..).step_by(STAGING_BYTES)) {
            // SAFETY: the piece lies within both buffers.
            unsafe { copy((&self.raw, offset), (&staging, 0), piece.len()) }?;
            piece.copy_from_slice(&staging.mapped()?[..piece.len()]);
        }
        Ok(())
    }

    /// Cached host memory serves both directions. The other kind would use up a GPU's small mappable heap.
    fn staging(&self, bytes: usize) -> Result<RawBuffer> {
        RawBuffer::new(self.raw.gpu(), bytes.min(STAGING_BYTES) as u64, MemoryLocation::GpuToCpu)
    }

    fn check_within(&self, first: usize, len: usize) -> Result<()> {
        if first.checked_add(len).is_none_or(|end| end > self.len) {
            return invalid(format!("{len} elements from {first} do not lie within a buffer of {}", self.len));
        }
        Ok(())
    }

    fn bytes(elements: usize) -> u64 {
        elements as u64 * size_of::<T>() as u64
    }
}

/// # Safety
/// The buffers are different ones of one device, and both hold `bytes`, not 0, from their offsets.
unsafe fn copy(from: (&RawBuffer, u64), to: (&RawBuffer, u64), bytes: usize) -> Result<()> {
    let gpu = from.0.gpu();
    let region = [vk::BufferCopy { src_offset: from.1, dst_offset: to.1, size: bytes as u64 }];
    // SAFETY: both buffers have transfer usage and outlive the submission. The rest is the caller's obligation.
    unsafe {
        gpu.queue.submit(|commands| {
            gpu.parent.device.cmd_copy_buffer(commands, from.0.handle(), to.0.handle(), &region);
            Ok(())
        })
    }
}

impl<T> fmt::Debug for Buffer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Buffer").field("handle", &self.raw.handle()).field("len", &self.len).finish()
    }
}
