//! Turns each of NumPy's key types into one that the library sorts, and back. No bit changes on the way.

use super::array::Array;
use super::runs::Runs;
use super::{FloatOrder, SortArgs};
use crate::npy::{Dtype, Source};
use anyhow::{Result, anyhow, bail, ensure};
use bytemuck::Pod;
use npyz::TypeChar;
use std::ops::Range;
use vksort::{KeyType, Order, SortDesc};

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Native(KeyType),
    /// An 8-bit integer or a bool, which travels as the high byte of this type.
    Byte(KeyType),
    /// datetime64 or timedelta64: an int64 whose lowest value is NaT.
    Time,
}

pub struct Coding {
    kind: Kind,
    dtype: Dtype,
    width: u32,
    bits: Range<u32>,
    is_descending: bool,
    float_order: Option<FloatOrder>,
}

impl Coding {
    pub fn new(args: &SortArgs, keys: &Source) -> Result<Self> {
        let (name, dtype) = (&keys.name, keys.form.dtype.clone());
        let kind = match (dtype.kind(), dtype.bytes) {
            (Some(TypeChar::Uint | TypeChar::Bool), 1) => Kind::Byte(KeyType::U16),
            (Some(TypeChar::Int), 1) => Kind::Byte(KeyType::I16),
            (Some(TypeChar::DateTime | TypeChar::TimeDelta), _) => Kind::Time,
            (None, _) => bail!("{name} is a structured array: save one field as the keys, and give this as --values"),
            _ => Kind::Native(keys.key_type().map_err(|_| {
                anyhow!(
                    "{name} holds {dtype}, but keys must be integers or floats of up to 64 bits, bool, datetime64 or \
                     timedelta64: convert with astype"
                )
            })?),
        };
        let width = dtype.bytes as u32 * 8;
        let bits = args.bits.clone().unwrap_or(0..width);
        ensure!(bits.start <= bits.end && bits.end <= width, "--bits {bits:?} is not within 0..{width} of {dtype}");
        if bits != (0..width) {
            ensure!(kind != Kind::Time, "--bits {bits:?} cannot put NaT last: save the {dtype} as int64");
            let is_numpy = dtype.kind() == Some(TypeChar::Float) && args.float_order == Some(FloatOrder::Numpy);
            ensure!(!is_numpy, "NumPy's float order needs the whole key, not --bits {bits:?}");
        }
        Ok(Self { kind, dtype, width, bits, is_descending: args.descending, float_order: args.float_order })
    }

    pub fn is_plain_u32(&self) -> bool {
        self.kind == Kind::Native(KeyType::U32)
    }

    /// A sort of `count` encoded keys.
    pub fn describe(&self, count: u32) -> SortDesc {
        let (key_type, shift) = match self.kind {
            Kind::Native(key_type) => (key_type, 0),
            Kind::Time => (KeyType::I64, 0),
            Kind::Byte(key_type) => (key_type, 8),
        };
        SortDesc::new(count, key_type)
            .with_order(if self.is_descending { Order::Descending } else { Order::Ascending })
            .with_bits(self.bits.start + shift..self.bits.end + shift)
            .with_float_order(match self.float_order {
                Some(FloatOrder::Numpy) => vksort::FloatOrder::NumPy,
                Some(FloatOrder::Total) | None => vksort::FloatOrder::Total,
            })
    }

    /// Takes keys in the machine's byte order.
    pub fn encode(&self, mut keys: Array) -> Result<Array> {
        if let Kind::Byte(_) = self.kind {
            return convert(&keys, Dtype::uint16()?, |key: u8| u16::from(key) << 8);
        }
        self.shift_times(&mut keys, -1);
        Ok(keys)
    }

    pub fn decode(&self, mut keys: Array) -> Result<Array> {
        if let Kind::Byte(_) = self.kind {
            return convert(&keys, self.dtype.clone(), |key: u16| (key >> 8) as u8);
        }
        self.shift_times(&mut keys, 1);
        Ok(keys)
    }

    /// One step down wraps NaT round to the highest value. A descending sort has it last already.
    fn shift_times(&self, keys: &mut Array, step: i64) {
        if self.kind == Kind::Time && !self.is_descending {
            keys.as_slice_mut::<i64>().iter_mut().for_each(|time| *time = time.wrapping_add(step));
        }
    }

    /// Whether a float order that the user did not ask for puts a NaN before a number. Takes keys as `encode` does.
    pub fn surprises_with_nan(&self, keys: &Array, runs: &Runs) -> bool {
        match self.kind {
            _ if self.float_order.is_some() || self.bits != (0..self.width) => false,
            Kind::Native(KeyType::F16) => self.puts_nan_first(keys.as_slice(), runs, half::f16::INFINITY.to_bits()),
            Kind::Native(KeyType::F32) => self.puts_nan_first(keys.as_slice(), runs, f32::INFINITY.to_bits()),
            Kind::Native(KeyType::F64) => self.puts_nan_first(keys.as_slice(), runs, f64::INFINITY.to_bits()),
            _ => false,
        }
    }

    fn puts_nan_first<T: Copy + Into<u64>>(&self, keys: &[T], runs: &Runs, infinity: T) -> bool {
        let sign = 1 << (self.width - 1);
        let is_nan = |&key: &T| key.into() & !sign > infinity.into();
        let goes_first = |key: &T| is_nan(key) && ((*key).into() & sign == 0) == self.is_descending;
        runs.ranges().map(|run| &keys[run]).any(|run| run.iter().any(goes_first) && !run.iter().all(is_nan))
    }
}

fn convert<From: Pod, To: Pod>(from: &Array, dtype: Dtype, map: impl Fn(From) -> To) -> Result<Array> {
    let mut to = from.like(dtype)?;
    to.as_slice_mut().iter_mut().zip(from.as_slice()).for_each(|(to, &from)| *to = map(from));
    Ok(to)
}
