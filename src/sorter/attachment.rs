//! A caller's ranges, turned into the descriptors of each pass.

use super::buffers::{BufferRange, Buffers};
use super::compiler::Compiler;
use super::ranges::Ranges;
use crate::context::descriptors::{DescriptorSets, Descriptors};
use crate::context::device::Device;
use crate::error::Result;
use crate::plan::{Bindings, Part, PassId, Plan, Resource, Role, first_word};
use ash::vk;
use std::fmt;

/// Bindings start at a multiple of this at least, so that kernels can load four words at once.
const LEAST_BINDING_ALIGNMENT: u64 = 16;

/// Where descriptors are pushed, it owns no Vulkan object and costs no allocation.
pub(crate) struct Attachment {
    pub(super) ranges: Ranges,
    sets: Option<DescriptorSets>,
}

impl Attachment {
    /// # Safety
    /// The ranges lie within live buffers of the compiler's device that have storage usage.
    pub unsafe fn new(Compiler { device, pipelines, .. }: &Compiler, plan: &Plan, buffers: &Buffers) -> Result<Self> {
        let mut attachment = Self { ranges: checked(device, plan, buffers)?, sets: None };
        if device.push_descriptors.is_none() && !plan.passes.is_empty() {
            let layouts = plan.passes.iter().map(|pass| Ok(pipelines.layout(device, &pass.bindings)?.set.handle()));
            // SAFETY: there is a layout for each pass, kept alive by the compiler and made without the push flag.
            attachment.sets = Some(unsafe { DescriptorSets::allocate(device, &layouts.collect::<Result<Vec<_>>>()?) }?);
            // SAFETY: the sets are new, and the ranges are the caller's obligation.
            unsafe { attachment.write_sets(device, plan) };
        }
        Ok(attachment)
    }

    /// Swaps the ranges, or on an error keeps the old ones.
    ///
    /// # Safety
    /// As for `new`, with the same device and plan. No pending work uses the sets.
    pub unsafe fn replace(&mut self, device: &Device, plan: &Plan, buffers: &Buffers) -> Result<()> {
        self.ranges = checked(device, plan, buffers)?;
        // SAFETY: the caller's obligations are the same.
        unsafe { self.write_sets(device, plan) };
        Ok(())
    }

    /// # Safety
    /// As for `replace`.
    unsafe fn write_sets(&self, device: &Device, plan: &Plan) {
        for (pass, &set) in plan.passes.iter().zip(self.sets.iter().flat_map(|sets| &sets.sets)) {
            // SAFETY: the ranges were checked, and the rest is the caller's obligation.
            let update =
                |writes: &[vk::WriteDescriptorSet<'_>]| unsafe { device.raw().update_descriptor_sets(writes, &[]) };
            self.descriptors(device, plan, &pass.bindings).with_writes(set, update);
        }
    }

    pub fn descriptors(&self, device: &Device, plan: &Plan, bindings: &Bindings) -> Descriptors {
        let mut descriptors = Descriptors::default();
        for (number, resource) in bindings.0.iter().enumerate() {
            let range =
                resource.and_then(|resource| self.ranges.locate(plan, resource).or_else(|| self.ranges.stand_in()));
            let Some(BufferRange { buffer, offset, size, .. }) = range else { continue };
            let lead_in = lead_in_bytes(device, offset);
            // Kernels reach 16-bit keys by whole words.
            let range = (lead_in + size).next_multiple_of(4);
            descriptors.buffers[number] = vk::DescriptorBufferInfo { buffer, offset: offset - lead_in, range };
            descriptors.first_word[number] = first_word(lead_in);
        }
        descriptors
    }

    /// The set of a pass, unless descriptors are pushed.
    pub fn set(&self, pass: PassId) -> Option<vk::DescriptorSet> {
        self.sets.as_ref().map(|sets| sets.sets[pass])
    }
}

impl fmt::Debug for Attachment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.ranges.uses().map(|used| used.to_string())).finish()
    }
}

/// The plan has checked each size against the limit on a binding, but the bytes before an unaligned range count too.
fn checked(device: &Device, plan: &Plan, buffers: &Buffers) -> Result<Ranges> {
    let ranges = Ranges::new(plan, &device.limits, buffers)?;
    let given = Role::ALL.into_iter().filter(|&role| role != Role::Scratch).map(|role| (role, Resource::Range(role)));
    for (role, resource) in given.chain(Part::ALL.map(|part| (Role::Scratch, part.into()))) {
        if let Some(range) = ranges.locate(plan, resource) {
            device.limits.check_binding(role.name(), lead_in_bytes(device, range.offset) + range.size)?;
        }
    }
    Ok(ranges)
}

/// Bytes between `start` and the aligned offset below it, where its binding begins. Alignments are powers of two.
fn lead_in_bytes(device: &Device, start: u64) -> u64 {
    start & (device.capabilities.offset_alignment().max(LEAST_BINDING_ALIGNMENT) - 1)
}
