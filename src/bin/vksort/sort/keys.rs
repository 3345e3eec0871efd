//! Turns each of NumPy's key types into one that the library sorts, and back. No bit changes on the way.

use super::array::Array;
use super::{FloatOrder, NamedDtype, SortArgs};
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
    bits: Range<u32>,
    is_descending: bool,
    float_order: vksort::FloatOrder,
}

impl Kind {
    fn of(keys: &Source, named: Option<NamedDtype>) -> Result<Self> {
        let (name, dtype) = (&keys.name, &keys.form.dtype);
        Ok(match (dtype.kind(), dtype.bytes, named) {
            (Some(TypeChar::RawData | TypeChar::Uint | TypeChar::Int), 2, Some(NamedDtype::Bfloat16)) => {
                Self::Native(KeyType::Bf16)
            }
            (_, _, Some(NamedDtype::Bfloat16)) => {
                bail!("--dtype bfloat16 needs two raw bytes or a 16-bit integer for each key, but {name} holds {dtype}")
            }
            (Some(TypeChar::RawData), 2, _) if !dtype.is_bfloat16() => {
                bail!("{name} holds two raw bytes for each key. If they are bfloat16, add --dtype bfloat16")
            }
            (Some(TypeChar::RawData), bytes, _) if bytes != 2 => bail!(
                "{name} holds raw bytes, which have no order. If they are numbers from ml_dtypes, convert them with \
                 astype(numpy.float32) before you save them"
            ),
            (Some(TypeChar::Uint | TypeChar::Bool), 1, _) => Self::Byte(KeyType::U16),
            (Some(TypeChar::Int), 1, _) => Self::Byte(KeyType::I16),
            (Some(TypeChar::DateTime | TypeChar::TimeDelta), ..) => Self::Time,
            (None, ..) => bail!("{name} is a structured array: save one field as the keys, and give this as --values"),
            _ => Self::Native(keys.key_type().map_err(|_| {
                anyhow!(
                    "{name} holds {dtype}, but keys must be integers or floats of up to 64 bits, bool, datetime64 or \
                     timedelta64: convert with astype"
                )
            })?),
        })
    }

    fn is_float(self) -> bool {
        matches!(self, Self::Native(KeyType::F16 | KeyType::Bf16 | KeyType::F32 | KeyType::F64))
    }
}

impl Coding {
    pub fn new(args: &SortArgs, keys: &Source) -> Result<Self> {
        let (kind, dtype) = (Kind::of(keys, args.dtype)?, keys.form.dtype.clone());
        let width = dtype.bytes as u32 * 8;
        let bits = args.bits.clone().unwrap_or(0..width);
        ensure!(bits.start <= bits.end && bits.end <= width, "--bits {bits:?} is not within 0..{width} of {dtype}");
        let default = if args.bits.is_some() { FloatOrder::Total } else { FloatOrder::Numpy };
        let float_order = match args.float_order.unwrap_or(default) {
            FloatOrder::Numpy if kind.is_float() => vksort::FloatOrder::NumPy,
            FloatOrder::Pytorch if kind.is_float() => vksort::FloatOrder::PyTorch,
            _ => vksort::FloatOrder::Total,
        };
        if bits != (0..width) {
            ensure!(kind != Kind::Time, "--bits {bits:?} cannot put NaT last: save the {dtype} as int64");
            let is_total = float_order == vksort::FloatOrder::Total;
            ensure!(is_total, "{float_order:?}'s float order needs the whole key, not --bits {bits:?}");
        }
        Ok(Self { kind, dtype, bits, is_descending: args.descending, float_order })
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
            .with_float_order(self.float_order)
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

    /// NaT is the lowest int64, so subtracting 1 makes it the highest. A descending sort has it last already.
    fn shift_times(&self, keys: &mut Array, step: i64) {
        if self.kind == Kind::Time && !self.is_descending {
            keys.as_slice_mut::<i64>().iter_mut().for_each(|time| *time = time.wrapping_add(step));
        }
    }
}

fn convert<From: Pod, To: Pod>(from: &Array, dtype: Dtype, map: impl Fn(From) -> To) -> Result<Array> {
    let mut to = from.like(dtype)?;
    to.as_slice_mut().iter_mut().zip(from.as_slice()).for_each(|(to, &from)| *to = map(from));
    Ok(to)
}
