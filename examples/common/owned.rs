//! Vulkan handles that destroy themselves.

use std::ops::Deref;
use vksort::ash::{Device, prelude::VkResult, vk};

type Destroy<T> = unsafe fn(&Device, T, Option<&vk::AllocationCallbacks>);

pub struct Owned<'a, T: Copy> {
    device: &'a Device,
    handle: T,
    destroy: Destroy<T>,
}

impl<'a, T: Copy> Owned<'a, T> {
    /// # Safety
    /// `created` comes from `device`, `destroy` suits it, and no pending work uses it when the result is dropped.
    pub unsafe fn new(device: &'a Device, created: VkResult<T>, destroy: Destroy<T>) -> VkResult<Self> {
        Ok(Self { device, handle: created?, destroy })
    }
}

impl<T: Copy> Deref for Owned<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.handle
    }
}

impl<T: Copy> Drop for Owned<'_, T> {
    fn drop(&mut self) {
        // SAFETY: promised to `new`.
        unsafe { (self.destroy)(self.device, self.handle, None) }
    }
}
