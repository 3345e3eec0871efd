//! The buffers that a sorter's sorts and steps work in.
//!
//! They can all share them, since a device has one queue, and a recording expects nothing of what scratch holds.

use super::device::VECTOR_BYTES;
use super::wgpu::{self, BufferUsages};
use std::collections::HashMap;
use vksort::replay::{Part, Role};

/// What a buffer is for. wgpu tracks whole buffers, so each purpose has its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Purpose {
    Part(Part),
    /// A copy of one of the caller's slices.
    Staged(Role),
    /// A copy of indirect arguments, from a part that their dispatch writes.
    Arguments,
    /// Fills the binding with this number where a kernel has nothing to reach.
    StandIn(u32),
}

#[derive(Clone, Default)]
pub(super) struct Scratch(HashMap<Purpose, wgpu::Buffer>);

impl Scratch {
    pub fn bytes(&self) -> u64 {
        self.0.values().map(wgpu::Buffer::size).sum()
    }

    /// A buffer of at least `bytes`. A new one has room to grow into, but not past `most`, which its work can use.
    /// Commands that hold an earlier buffer keep it alive.
    pub fn buffer(&mut self, device: &wgpu::Device, purpose: Purpose, bytes: u64, most: u64) -> wgpu::Buffer {
        if let Some(buffer) = self.0.get(&purpose).filter(|buffer| buffer.size() >= bytes) {
            return buffer.clone();
        }
        let holds_grids = matches!(purpose, Purpose::Part(Part::Work | Part::Grids) | Purpose::Arguments);
        let buffer = device.create_buffer(&wgpu::BufferDescriptor {
            label: Some(&format!("vksort scratch: {purpose:?}")),
            size: bytes.next_power_of_two().min(most).max(bytes).next_multiple_of(VECTOR_BYTES),
            usage: if holds_grids { BufferUsages::STORAGE | BufferUsages::INDIRECT } else { BufferUsages::STORAGE },
            mapped_at_creation: false,
        });
        self.0.insert(purpose, buffer.clone());
        buffer
    }
}
