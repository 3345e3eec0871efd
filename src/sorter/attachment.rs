//! A caller's ranges, turned into the descriptors of each pass.

use super::Sorter;
use super::buffers::{Buffers, Role};
use super::needs::{BINDING_LIMIT, Needs, Use};
use crate::context::descriptors::{DescriptorSets, Descriptors};
use crate::context::device::Device;
use crate::error::{Result, check_limit};
use crate::plan::{Bindings, Pass};
use crate::shader::abi::ODD_HALF_BIT;
use ash::vk;

/// Bindings start at a multiple of this at least, so that kernels can load four words at once.
const LEAST_BINDING_ALIGNMENT: u64 = 16;

/// Checked ranges. Where descriptors are pushed, it owns no Vulkan object and costs no allocation.
pub(crate) struct Attachment {
    needs: Needs,
    /// For a sort of any shape, whose needs follow from its ranges.
    maxima: Option<Needs>,
    buffers: Buffers,
    sets: Option<DescriptorSets>,
}

impl Attachment {
    /// # Safety
    /// The ranges lie within live buffers of the sorter's device that have storage usage.
    pub unsafe fn new(sorter: &Sorter, passes: &[Pass], needs: Needs, buffers: &Buffers) -> Result<Self> {
        let device = sorter.device();
        let mut attachment = Self { needs, maxima: None, buffers: *buffers, sets: None };
        attachment.check(device, passes)?;
        if device.push_descriptors.is_none() && !passes.is_empty() {
            let layout = |pass: &Pass| Ok(sorter.pipelines().layout(device, &pass.bindings)?.set.handle());
            let layouts = passes.iter().map(layout).collect::<Result<Vec<_>>>()?;
            // SAFETY: there is a layout for each pass, kept alive by the sorter and made without the push flag.
            attachment.sets = Some(unsafe { DescriptorSets::allocate(device, &layouts) }?);
            // SAFETY: the sets are new, and the ranges are the caller's obligation.
            unsafe { attachment.write_sets(device, passes) };
        }
        Ok(attachment)
    }

    /// Takes ranges of any size, as far as they go up to `maxima`.
    ///
    /// # Safety
    /// As for `new`.
    pub unsafe fn up_to(sorter: &Sorter, passes: &[Pass], maxima: Needs, buffers: &Buffers) -> Result<Self> {
        // SAFETY: the caller's obligations are the same.
        Ok(Self { maxima: Some(maxima), ..unsafe { Self::new(sorter, passes, maxima.cut_to(buffers), buffers) }? })
    }

    /// Swaps the ranges, or on an error keeps the old ones.
    ///
    /// # Safety
    /// As for `new`, with the same device and passes. No pending work uses the sets.
    pub unsafe fn replace(&mut self, device: &Device, passes: &[Pass], buffers: &Buffers) -> Result<()> {
        let needs = self.maxima.map_or(self.needs, |maxima| maxima.cut_to(buffers));
        Self { needs, maxima: None, buffers: *buffers, sets: None }.check(device, passes)?;
        (self.needs, self.buffers) = (needs, *buffers);
        // SAFETY: the caller's obligations are the same.
        unsafe { self.write_sets(device, passes) };
        Ok(())
    }

    pub fn needs(&self) -> &Needs {
        &self.needs
    }

    pub fn uses(&self) -> impl Iterator<Item = Use> + Clone {
        self.needs.uses(&self.buffers)
    }

    /// A sort of any shape may be bound to an empty range, and then records no shape whose passes need it.
    fn serves(&self, pass: &Pass) -> bool {
        pass.bindings.iter().flatten().all(|&resource| self.needs.locate(resource).2 > 0)
    }

    fn check(&self, device: &Device, passes: &[Pass]) -> Result<()> {
        self.needs.check(&self.buffers)?;
        for &resource in passes.iter().filter(|pass| self.serves(pass)).flat_map(|pass| &pass.bindings).flatten() {
            let (role, offset, bytes) = self.needs.locate(resource);
            let bound_bytes = (lead_in_bytes(device, self.address(role, offset).1) + bytes).next_multiple_of(4);
            check_limit(role.name(), bound_bytes, BINDING_LIMIT, device.profile.max_binding_bytes)?;
        }
        Ok(())
    }

    /// # Safety
    /// As for `replace`.
    unsafe fn write_sets(&self, device: &Device, passes: &[Pass]) {
        let sets = self.sets.iter().flat_map(|sets| &sets.sets);
        for (pass, &set) in passes.iter().zip(sets).filter(|(pass, _)| self.serves(pass)) {
            // SAFETY: the ranges were checked, and the rest is the caller's obligation.
            let update =
                |writes: &[vk::WriteDescriptorSet<'_>]| unsafe { device.raw().update_descriptor_sets(writes, &[]) };
            self.descriptors(device, &pass.bindings).with_writes(set, update);
        }
    }

    pub fn descriptors(&self, device: &Device, bindings: &Bindings) -> Descriptors {
        let mut descriptors = Descriptors::default();
        for (number, resource) in bindings.iter().enumerate() {
            let Some((role, offset, bytes)) = resource.map(|resource| self.needs.locate(resource)) else { continue };
            let (buffer, start) = self.address(role, offset);
            let lead_in = lead_in_bytes(device, start);
            // Kernels reach 16-bit keys by whole words.
            let range = (lead_in + bytes).next_multiple_of(4);
            descriptors.buffers[number] = vk::DescriptorBufferInfo { buffer, offset: start - lead_in, range };
            descriptors.first_word[number] =
                (lead_in / 4) as u32 | u32::from(!lead_in.is_multiple_of(4)) << ODD_HALF_BIT;
        }
        descriptors
    }

    /// The buffer and byte that `offset` within a range refers to.
    pub fn address(&self, role: Role, offset: u64) -> (vk::Buffer, u64) {
        let range = self.buffers.get(role).expect("every range that a plan uses was checked");
        (range.buffer, range.offset + offset)
    }

    /// The set of a pass, unless descriptors are pushed.
    pub fn set(&self, pass: usize) -> Option<vk::DescriptorSet> {
        self.sets.as_ref().map(|sets| sets.sets[pass])
    }
}

/// Bytes between `start` and the aligned offset below it, where its binding begins.
fn lead_in_bytes(device: &Device, start: u64) -> u64 {
    start % device.capabilities.offset_alignment().max(LEAST_BINDING_ALIGNMENT)
}
