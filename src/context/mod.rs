//! A thin layer over a borrowed Vulkan device.

pub(crate) mod debug;
pub(crate) mod desc;
pub(crate) mod descriptors;
pub(crate) mod device;
pub(crate) mod owned;
pub(crate) mod pipelines;
pub(crate) mod statistics;

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Locks despite poison: no lock in this crate guards state that a panic could leave half changed.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
