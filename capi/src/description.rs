//! What to sort and how.

use crate::pointers::{Growable, growable};
use crate::result::{choose, invalid};
use crate::vulkan::VkBool32;
use std::ops::Range;
use vksort::{CountSource, Destination, FloatOrder, KeyType, KeyWord, Layout, Order, Payload, Result};
use vksort::{Segments, SortDesc};

/// The most keys, or segments, in one sort. Device limits may be lower.
pub const VKSORT_MAX_CAPACITY: u32 = 1 << 30;
/// cbindgen:ignore
const _: () = assert!(VKSORT_MAX_CAPACITY == vksort::MAX_CAPACITY);

/// The type of the keys. None needs a device feature.
pub type VksortKeyType = u32;
pub const VKSORT_KEY_U32: VksortKeyType = 0;
pub const VKSORT_KEY_I32: VksortKeyType = 1;
pub const VKSORT_KEY_F32: VksortKeyType = 2;
pub const VKSORT_KEY_U64: VksortKeyType = 3;
pub const VKSORT_KEY_I64: VksortKeyType = 4;
pub const VKSORT_KEY_F64: VksortKeyType = 5;
/// 16-bit keys lie two bytes apart. Their range includes the rest of its last 32-bit word, which keeps its value.
pub const VKSORT_KEY_U16: VksortKeyType = 6;
pub const VKSORT_KEY_I16: VksortKeyType = 7;
/// IEEE half floats.
pub const VKSORT_KEY_F16: VksortKeyType = 8;
/// bfloat16: the high half of a `float`.
pub const VKSORT_KEY_BF16: VksortKeyType = 9;

/// Where NaN and -0 go.
pub type VksortFloatOrder = u32;
/// IEEE 754 totalOrder: -NaN, -inf, ..., -0, +0, ..., +inf, +NaN.
pub const VKSORT_FLOAT_ORDER_TOTAL: VksortFloatOrder = 0;
/// Every NaN last, in both directions, and -0 equal to +0.
pub const VKSORT_FLOAT_ORDER_NUMPY: VksortFloatOrder = 1;
/// Every NaN is the largest key, so it comes first in a descending sort, and -0 equals +0.
pub const VKSORT_FLOAT_ORDER_PYTORCH: VksortFloatOrder = 2;

/// What travels with each key.
pub type VksortPayload = u32;
pub const VKSORT_PAYLOAD_NONE: VksortPayload = 0;
pub const VKSORT_PAYLOAD_VALUES_32: VksortPayload = 1;
pub const VKSORT_PAYLOAD_VALUES_64: VksortPayload = 2;
/// A generated `uint32_t`: the key's input position within its buffer, chunk or segment.
pub const VKSORT_PAYLOAD_INDICES: VksortPayload = 3;
/// The key range holds 8-byte records, with a 32-bit key in bytes 0 to 3.
pub const VKSORT_PAYLOAD_RECORD_KEY_FIRST: VksortPayload = 4;
/// The key range holds 8-byte records, with a 32-bit key in bytes 4 to 7.
pub const VKSORT_PAYLOAD_RECORD_KEY_SECOND: VksortPayload = 5;

/// How the keys divide into runs that are sorted separately.
pub type VksortLayout = u32;
pub const VKSORT_LAYOUT_WHOLE: VksortLayout = 0;
/// Consecutive chunks of `chunk_length`. The last may be short.
pub const VKSORT_LAYOUT_CHUNKS: VksortLayout = 1;
/// Such chunks, partly filled: `chunk_counts` holds one `uint32_t` for each.
pub const VKSORT_LAYOUT_COUNTED_CHUNKS: VksortLayout = 2;
/// Adjacent segments, from `segment_capacity + 1` offsets.
pub const VKSORT_LAYOUT_SEGMENT_OFFSETS: VksortLayout = 3;
/// Segments from begins and ends, each read every `segment_stride` words.
pub const VKSORT_LAYOUT_SEGMENT_RANGES: VksortLayout = 4;

/// Where the result lands.
pub type VksortDestination = u32;
pub const VKSORT_DESTINATION_IN_PLACE: VksortDestination = 0;
/// In output ranges. The input stays untouched.
pub const VKSORT_DESTINATION_OUTPUT: VksortDestination = 1;
/// The same, but only the values or indices are written.
pub const VKSORT_DESTINATION_PAYLOAD_ONLY: VksortDestination = 2;

/// Describes a stable sort. The defaults are u32 keys alone, ascending, as one run, in place.
/// Setting a field that the other choices do not use is an error.
#[derive(Default)]
#[repr(C)]
pub struct VksortSortDesc {
    pub struct_size: u32,
    /// The most keys that a recording may sort. With `gpu_count` it cannot be 0.
    pub capacity: u32,
    pub key_type: VksortKeyType,
    pub descending: VkBool32,
    pub float_order: VksortFloatOrder,
    pub payload: VksortPayload,
    pub destination: VksortDestination,
    /// Whether the `count` range holds the number of keys. The recorded count is then its upper bound.
    pub gpu_count: VkBool32,
    pub layout: VksortLayout,
    pub chunk_length: u32,
    /// The most segments that a recording may sort. A segment layout needs it.
    pub segment_capacity: u32,
    /// 0 stands for 1.
    pub segment_stride: u32,
    /// As `gpu_count`, for the `segment_count` range.
    pub gpu_segment_count: VkBool32,
    /// Whether only the bits from `begin_bit` to before `end_bit` of the order-preserving key are compared.
    /// An `end_bit` of 0 stands for the key's width, but one of the two must be set.
    pub has_bit_range: VkBool32,
    pub begin_bit: u32,
    pub end_bit: u32,
    /// Whether only the first `top_k` entries of the buffer, or of each chunk or segment, are written.
    /// Not in place, and not 0. Chunk or segment `i` lands at `i * top_k`.
    pub has_top_k: VkBool32,
    pub top_k: u32,
}
growable!(VksortSortDesc ends with top_k: u32);

/// # Safety
/// `desc` is null, or has `struct_size` bytes.
pub unsafe fn read_description(desc: *const VksortSortDesc) -> Result<SortDesc> {
    // SAFETY: by the caller's obligation.
    unsafe { VksortSortDesc::read(desc) }?.to_rust()
}

impl VksortSortDesc {
    fn to_rust(&self) -> Result<SortDesc> {
        self.check_unused()?;
        self.check_missing()?;
        let key_types = [
            (VKSORT_KEY_U32, KeyType::U32),
            (VKSORT_KEY_I32, KeyType::I32),
            (VKSORT_KEY_F32, KeyType::F32),
            (VKSORT_KEY_U64, KeyType::U64),
            (VKSORT_KEY_I64, KeyType::I64),
            (VKSORT_KEY_F64, KeyType::F64),
            (VKSORT_KEY_U16, KeyType::U16),
            (VKSORT_KEY_I16, KeyType::I16),
            (VKSORT_KEY_F16, KeyType::F16),
            (VKSORT_KEY_BF16, KeyType::Bf16),
        ];
        let float_orders = [
            (VKSORT_FLOAT_ORDER_TOTAL, FloatOrder::Total),
            (VKSORT_FLOAT_ORDER_NUMPY, FloatOrder::NumPy),
            (VKSORT_FLOAT_ORDER_PYTORCH, FloatOrder::PyTorch),
        ];
        let payloads = [
            (VKSORT_PAYLOAD_NONE, Payload::None),
            (VKSORT_PAYLOAD_VALUES_32, Payload::Values32),
            (VKSORT_PAYLOAD_VALUES_64, Payload::Values64),
            (VKSORT_PAYLOAD_INDICES, Payload::Indices),
            (VKSORT_PAYLOAD_RECORD_KEY_FIRST, Payload::Record(KeyWord::First)),
            (VKSORT_PAYLOAD_RECORD_KEY_SECOND, Payload::Record(KeyWord::Second)),
        ];
        let destinations = [
            (VKSORT_DESTINATION_IN_PLACE, Destination::InPlace),
            (VKSORT_DESTINATION_OUTPUT, Destination::Output),
            (VKSORT_DESTINATION_PAYLOAD_ONLY, Destination::PayloadOnly),
        ];
        let mut desc = SortDesc::new(self.capacity, choose("key_type", self.key_type, &key_types)?)
            .with_order(if self.descending != 0 { Order::Descending } else { Order::Ascending })
            .with_float_order(choose("float_order", self.float_order, &float_orders)?)
            .with_payload(choose("payload", self.payload, &payloads)?)
            .with_destination(choose("destination", self.destination, &destinations)?)
            .with_count_source(source(self.gpu_count))
            .with_layout(self.layout()?);
        if self.has_bit_range != 0 {
            desc = desc.with_bits(bit_range(self.begin_bit, self.end_bit, desc.key_type().bits())?);
        }
        Ok(if self.has_top_k != 0 { desc.with_top_k(self.top_k) } else { desc })
    }

    fn layout(&self) -> Result<Layout> {
        let segments = |given: Segments| Layout::Segments(given.with_count_source(source(self.gpu_segment_count)));
        let layouts = [
            (VKSORT_LAYOUT_WHOLE, Layout::Whole),
            (VKSORT_LAYOUT_CHUNKS, Layout::Chunks(self.chunk_length)),
            (VKSORT_LAYOUT_COUNTED_CHUNKS, Layout::CountedChunks(self.chunk_length)),
            (VKSORT_LAYOUT_SEGMENT_OFFSETS, segments(Segments::offsets(self.segment_capacity))),
            (
                VKSORT_LAYOUT_SEGMENT_RANGES,
                segments(Segments::ranges(self.segment_capacity, self.segment_stride.max(1))),
            ),
        ];
        choose("layout", self.layout, &layouts)
    }

    /// A forgotten switch would otherwise give another sort without a word.
    fn check_unused(&self) -> Result<()> {
        let has_chunks = matches!(self.layout, VKSORT_LAYOUT_CHUNKS | VKSORT_LAYOUT_COUNTED_CHUNKS);
        let has_ranges = self.layout == VKSORT_LAYOUT_SEGMENT_RANGES;
        let has_segments = has_ranges || self.layout == VKSORT_LAYOUT_SEGMENT_OFFSETS;
        let fields = [
            ("chunk_length", self.chunk_length, has_chunks, "a chunk layout"),
            ("segment_capacity", self.segment_capacity, has_segments, "a segment layout"),
            ("gpu_segment_count", self.gpu_segment_count, has_segments, "a segment layout"),
            ("segment_stride", self.segment_stride, has_ranges, "VKSORT_LAYOUT_SEGMENT_RANGES"),
            ("begin_bit or end_bit", self.begin_bit | self.end_bit, self.has_bit_range != 0, "has_bit_range"),
            ("top_k", self.top_k, self.has_top_k != 0, "has_top_k"),
        ];
        match fields.into_iter().find(|&(_, value, is_used, _)| value != 0 && !is_used) {
            Some((field, _, _, switch)) => Err(invalid(format!("{field} is set, but it needs {switch}"))),
            None => Ok(()),
        }
    }

    /// A forgotten size would otherwise give a sort that succeeds and does nothing.
    fn check_missing(&self) -> Result<()> {
        let has_keys = self.capacity > 0;
        let has_segments = matches!(self.layout, VKSORT_LAYOUT_SEGMENT_OFFSETS | VKSORT_LAYOUT_SEGMENT_RANGES);
        require_set([
            ("capacity", self.capacity, self.gpu_count != 0, "gpu_count"),
            ("segment_capacity", self.segment_capacity, has_segments && has_keys, "a segment layout"),
            ("top_k", self.top_k, self.has_top_k != 0 && has_keys, "has_top_k"),
        ])
    }
}

/// Each entry is a field's name, its value, whether it must be set, and what needs it.
pub fn require_set<const N: usize>(fields: [(&str, u32, bool, &str); N]) -> Result<()> {
    match fields.into_iter().find(|&(_, value, is_needed, _)| value == 0 && is_needed) {
        Some((field, _, _, user)) => Err(invalid(format!("{field} is 0, but {user} needs it"))),
        None => Ok(()),
    }
}

/// Two zeros could mean the whole key or none of it, so they are refused.
pub fn bit_range(begin_bit: u32, end_bit: u32, key_bits: u32) -> Result<Range<u32>> {
    match (begin_bit, end_bit) {
        (0, 0) => Err(invalid(format!("begin_bit and end_bit are both 0: the whole key has an end_bit of {key_bits}"))),
        (_, 0) => Ok(begin_bit..key_bits),
        _ => Ok(begin_bit..end_bit),
    }
}

pub fn source(on_gpu: VkBool32) -> CountSource {
    if on_gpu != 0 { CountSource::Gpu } else { CountSource::Host }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn convert(set: impl FnOnce(&mut VksortSortDesc)) -> Result<SortDesc> {
        let mut desc = VksortSortDesc::default();
        set(&mut desc);
        desc.to_rust()
    }

    #[test]
    fn zero_is_each_fields_default() {
        assert_eq!(convert(|_| ()), Ok(SortDesc::new(0, KeyType::U32)));
    }

    #[test]
    fn an_end_bit_and_a_stride_of_zero_have_defaults() -> Result<()> {
        assert_eq!(convert(|c| (c.has_bit_range, c.begin_bit, c.end_bit) = (1, 3, 9))?.bits(), 3..9);
        assert_eq!(convert(|c| (c.has_bit_range, c.begin_bit, c.end_bit) = (1, 3, 3))?.bits(), 3..3);
        assert_eq!(convert(|c| (c.has_bit_range, c.begin_bit, c.key_type) = (1, 3, VKSORT_KEY_U64))?.bits(), 3..64);
        let ranges = convert(|c| (c.layout, c.segment_capacity) = (VKSORT_LAYOUT_SEGMENT_RANGES, 5))?;
        assert_eq!(ranges.layout(), Layout::Segments(Segments::ranges(5, 1)));
        Ok(())
    }

    #[test]
    fn key_types_keep_their_numbers() -> Result<()> {
        use KeyType::*;
        for (number, key_type) in (0..).zip([U32, I32, F32, U64, I64, F64, U16, I16, F16, Bf16]) {
            assert_eq!(convert(|c| c.key_type = number)?.key_type(), key_type);
        }
        Ok(())
    }

    #[test]
    fn float_orders_keep_their_numbers() -> Result<()> {
        for (number, float_order) in (0..).zip([FloatOrder::Total, FloatOrder::NumPy, FloatOrder::PyTorch]) {
            assert_eq!(convert(|c| c.float_order = number)?.float_order(), float_order);
        }
        Ok(())
    }

    #[test]
    fn unknown_and_unused_values_are_refused() {
        let cause = |set: fn(&mut VksortSortDesc)| convert(set).unwrap_err().to_string();
        assert!(cause(|c| c.key_type = 10).contains("key_type is 10"));
        assert!(cause(|c| c.top_k = 4).contains("has_top_k"));
        assert!(cause(|c| c.end_bit = 8).contains("has_bit_range"));
        assert!(cause(|c| c.chunk_length = 8).contains("a chunk layout"));
        assert!(cause(|c| c.segment_capacity = 8).contains("a segment layout"));
    }
}
