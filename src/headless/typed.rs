//! The common sorts, with the description taken from the slices' types.
#![forbid(unsafe_code)]

use super::context::Context;
use super::slices::Slices;
use crate::error::{Result, check_limit, invalid};
use crate::{Destination, KeyType, MAX_CAPACITY, Payload, SortDesc};
use bytemuck::Pod;

mod sealed {
    pub trait Sealed {}
}

/// A type that can be sorted: an integer of 16, 32 or 64 bits, `f32` or `f64`. The feature `half` adds the `half`
/// crate's `f16` and `bf16`.
pub trait Key: Pod + sealed::Sealed {
    /// The type, for a [`SortDesc`].
    const TYPE: KeyType;
}

macro_rules! keys {
    ($($type:ty: $variant:ident),*) => {$(
        impl sealed::Sealed for $type {}

        impl Key for $type {
            const TYPE: KeyType = KeyType::$variant;
        }
    )*};
}

keys!(u16: U16, i16: I16, u32: U32, i32: I32, f32: F32, u64: U64, i64: I64, f64: F64);
#[cfg(feature = "half")]
keys!(half::f16: F16, half::bf16: Bf16);

impl Context {
    /// Sorts `keys` ascending, floats as `total_cmp` does. After an error they are as they were.
    pub fn sort<K: Key>(&self, keys: &mut [K]) -> Result<()> {
        self.run(&describe(keys)?, Slices::in_place(keys))
    }

    /// Sorts `keys` ascending and stably, and moves a value of 4 or 8 bytes with each.
    pub fn sort_pairs<K: Key, V: Pod>(&self, keys: &mut [K], values: &mut [V]) -> Result<()> {
        let payload = match size_of::<V>() {
            4 => Payload::Values32,
            8 => Payload::Values64,
            bytes => return invalid(format!("values have 4 or 8 bytes, not {bytes}: gather others by argsort")),
        };
        self.run(&describe(keys)?.with_payload(payload), Slices::in_place(keys).with_values(values))
    }

    /// The indices that sort `keys` ascending and stably.
    pub fn argsort<K: Key>(&self, keys: &[K]) -> Result<Vec<u32>> {
        let desc = describe(keys)?.with_payload(Payload::Indices).with_destination(Destination::PayloadOnly);
        let mut indices = vec![0; keys.len()];
        self.run(&desc, Slices::input(keys).with_indices(&mut indices))?;
        Ok(indices)
    }
}

fn describe<K: Key>(keys: &[K]) -> Result<SortDesc> {
    check_limit("keys", keys.len() as u64, "MAX_CAPACITY", MAX_CAPACITY.into())?;
    Ok(SortDesc::new(keys.len() as u32, K::TYPE))
}
