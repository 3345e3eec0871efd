//! What to sort and how, as one value.

use super::options::{Count, CountSource, Destination, FloatOrder, KeyType, Layout, Order, Payload};
use crate::error::{Result, check_limit, invalid};
use std::ops::Range;

/// The most keys, or segments, in one sort. Device limits may be lower.
pub const MAX_CAPACITY: u32 = 1 << 30;

/// Describes a sort. The library picks the algorithm, and every algorithm gives the bytes of a stable CPU sort.
///
/// ```
/// use vksort::{CountSource, KeyType, Order, Payload, SortDesc};
///
/// let back_to_front = SortDesc::new(1 << 20, KeyType::F32)
///     .with_order(Order::Descending)
///     .with_payload(Payload::Indices)
///     .with_count_source(CountSource::Gpu);
/// assert_eq!(back_to_front.capacity(), 1 << 20);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[must_use]
pub struct SortDesc {
    capacity: u32,
    key_type: KeyType,
    order: Order,
    float_order: FloatOrder,
    bits: (u32, u32),
    payload: Payload,
    layout: Layout,
    destination: Destination,
    top_k: Option<u32>,
    count_source: CountSource,
}

impl SortDesc {
    /// An ascending, in-place sort of one buffer of at most `capacity` keys.
    pub const fn new(capacity: u32, key_type: KeyType) -> Self {
        Self {
            capacity,
            key_type,
            order: Order::Ascending,
            float_order: FloatOrder::Total,
            bits: (0, key_type.bits()),
            payload: Payload::None,
            layout: Layout::Whole,
            destination: Destination::InPlace,
            top_k: None,
            count_source: CountSource::Host,
        }
    }

    /// Sets the most keys that a recording may sort.
    pub const fn with_capacity(self, capacity: u32) -> Self {
        Self { capacity, ..self }
    }

    /// Sets the direction. Equal keys keep their input order in both.
    pub const fn with_order(self, order: Order) -> Self {
        Self { order, ..self }
    }

    /// Sets where NaN and -0 go. Integer keys ignore it.
    pub const fn with_float_order(self, float_order: FloatOrder) -> Self {
        Self { float_order, ..self }
    }

    /// Compares only these bits of the order-preserving key. The other bits travel untouched.
    ///
    /// That key is the stored one with its sign bit inverted if it is signed, and with all bits
    /// inverted if it is a negative float.
    pub const fn with_bits(self, bits: Range<u32>) -> Self {
        Self { bits: (bits.start, bits.end), ..self }
    }

    /// Sets what travels with each key.
    pub const fn with_payload(self, payload: Payload) -> Self {
        Self { payload, ..self }
    }

    /// Sets how the keys divide into runs that are sorted separately.
    pub const fn with_layout(self, layout: Layout) -> Self {
        Self { layout, ..self }
    }

    /// Sets where the result lands. In output ranges, a segment has the positions that it has in the input.
    pub const fn with_destination(self, destination: Destination) -> Self {
        Self { destination, ..self }
    }

    /// Keeps only the first `k` entries of the sorted buffer, or of each sorted chunk or segment.
    ///
    /// Needs an output destination. Chunk or segment `c` lands at `c * k`; where it has fewer than `k` keys, the
    /// remaining entries stay untouched. `k` is at most the chunk length, or the capacity.
    pub const fn with_top_k(self, k: u32) -> Self {
        Self { top_k: Some(k), ..self }
    }

    /// Sets whether the number of keys comes from the host or from a GPU buffer.
    pub const fn with_count_source(self, count_source: CountSource) -> Self {
        Self { count_source, ..self }
    }

    /// The most keys that a recording may sort.
    pub const fn capacity(&self) -> u32 {
        self.capacity
    }

    /// The type of the keys.
    pub const fn key_type(&self) -> KeyType {
        self.key_type
    }

    /// The direction.
    pub const fn order(&self) -> Order {
        self.order
    }

    /// Where NaN and -0 go.
    pub const fn float_order(&self) -> FloatOrder {
        self.float_order
    }

    /// The bits that are compared.
    pub const fn bits(&self) -> Range<u32> {
        self.bits.0..self.bits.1
    }

    /// What travels with each key.
    pub const fn payload(&self) -> Payload {
        self.payload
    }

    /// How the keys divide into runs.
    pub const fn layout(&self) -> Layout {
        self.layout
    }

    /// Where the result lands.
    pub const fn destination(&self) -> Destination {
        self.destination
    }

    /// How many entries of each sorted run are kept, if not all.
    pub const fn top_k(&self) -> Option<u32> {
        self.top_k
    }

    /// Where the number of keys comes from.
    pub const fn count_source(&self) -> CountSource {
        self.count_source
    }

    /// Elements that an output or index range must hold: the capacity, or with top-k, `k` for each chunk or segment.
    pub fn output_len(&self) -> u64 {
        match (self.top_k, self.layout) {
            (Some(k), Layout::Segments(segments)) => u64::from(segments.capacity()) * u64::from(k),
            (Some(k), _) => u64::from(self.chunk_count(self.capacity)) * u64::from(k),
            (None, _) => self.capacity.into(),
        }
    }

    /// Chunks among `keys` keys, a short last one included. Other layouts count as one chunk.
    pub(crate) fn chunk_count(&self, keys: u32) -> u32 {
        keys.div_ceil(self.chunk_length().max(1))
    }

    /// The length of a chunk. Other layouts count as one chunk.
    pub(crate) fn chunk_length(&self) -> u32 {
        match self.layout {
            Layout::Chunks(length) | Layout::CountedChunks(length) => length,
            Layout::Whole | Layout::Segments(_) => self.capacity,
        }
    }

    /// Bytes of an element of the key buffer.
    pub(crate) fn key_bytes(&self) -> u32 {
        match self.payload {
            Payload::Record(_) => 8,
            _ => self.key_type.bits() / 8,
        }
    }

    /// Words that an element of the key buffer takes in a kernel's registers.
    pub(crate) fn key_words(&self) -> u32 {
        self.key_bytes().div_ceil(4)
    }

    /// Words of an element of the value or index buffer.
    pub(crate) fn value_words(&self) -> u32 {
        match self.payload {
            Payload::None | Payload::Record(_) => 0,
            Payload::Values32 | Payload::Indices => 1,
            Payload::Values64 => 2,
        }
    }

    /// Whether all NaNs are equal, and so are both zeros. PyTorch's order differs only in where the NaNs go.
    pub(crate) fn uses_numpy_order(&self) -> bool {
        self.float_order != FloatOrder::Total && self.key_type.is_float()
    }

    pub(crate) fn compares_all_bits(&self) -> bool {
        self.bits == (0, self.key_type.bits())
    }

    /// The sort of exactly this count, or an error if this description does not allow the count.
    pub(crate) fn of_count(&self, count: Count) -> Result<Self> {
        if count.has_shape() {
            return invalid("the count gives rows or a top-k, which only a sort from prepare_shapes takes");
        }
        check_limit("keys", count.keys().into(), "the sort's capacity", self.capacity.into())?;
        let layout = match (count.segments(), self.layout) {
            (Some(count), Layout::Segments(segments)) => {
                check_limit("segments", count.into(), "the sort's segment capacity", segments.capacity().into())?;
                Layout::Segments(segments.with_capacity(count))
            }
            (Some(_), _) => return invalid("a number of segments was given, but this sort has no segments"),
            (None, layout) => layout,
        };
        Ok(Self { capacity: count.keys(), layout, ..*self })
    }

    /// The sort of exactly the rows and the k that the count gives. The capacity, chunk length and top-k are maxima.
    pub(crate) fn of_shape(&self, count: Count) -> Result<Self> {
        let Some((rows, length, k)) = count.shape() else {
            return invalid(
                "a sort from prepare_shapes needs the number of rows and their length, not a count of keys",
            );
        };
        if count.segments().is_some() {
            return invalid("a number of segments was given, but this sort has no segments");
        }
        check_limit("keys in a row", length.into(), "the sort's longest row", self.chunk_length().into())?;
        check_limit("keys", u64::from(rows) * u64::from(length), "the sort's capacity", self.capacity.into())?;
        let top_k = match (k, self.top_k) {
            (None, most) => most.map(|most| most.min(length)),
            (Some(_), None) => return invalid("a top-k was given, but this sort was prepared without one"),
            (Some(k), Some(most)) => {
                check_top_k(k, length)?;
                check_limit("top-k", k.into(), "the sort's greatest top-k", most.into())?;
                Some(k)
            }
        };
        let chunks =
            if matches!(self.layout, Layout::CountedChunks(_)) { Layout::CountedChunks } else { Layout::Chunks };
        Ok(Self { capacity: count.keys(), layout: chunks(length.max(1)), top_k, ..*self })
    }

    /// Checks what holds on every device.
    pub(crate) fn check(&self) -> Result<()> {
        check_limit("keys", self.capacity.into(), "MAX_CAPACITY", MAX_CAPACITY.into())?;
        let (bits, width) = (self.bits(), self.key_type.bits());
        check_bit_range(&bits, width)?;
        if self.uses_numpy_order() && !self.compares_all_bits() {
            let order = self.float_order;
            return invalid(format!("{order:?}'s float order needs the whole key, not the bit range {bits:?}"));
        }
        if matches!(self.payload, Payload::Record(_)) && width != 32 {
            return invalid(format!("a record holds a 32-bit key, not {:?}", self.key_type));
        }
        match (self.layout, self.top_k) {
            (Layout::Chunks(0) | Layout::CountedChunks(0), _) => invalid("the chunk length must be at least 1"),
            (Layout::Segments(segments), _) if segments.capacity() > MAX_CAPACITY => {
                invalid(format!("{} segments are more than the limit of {MAX_CAPACITY}", segments.capacity()))
            }
            (Layout::Segments(segments), _) if segments.stride() == Some(0) => {
                invalid("the stride of segment begins and ends must be at least 1")
            }
            _ if self.destination == Destination::PayloadOnly && self.value_words() == 0 => {
                invalid("a payload-only destination needs values or indices to write")
            }
            (_, Some(_)) if self.destination == Destination::InPlace => {
                invalid("top-k writes to output ranges: choose a destination other than in place")
            }
            (_, Some(k)) => check_top_k(k, self.chunk_length()),
            (_, None) => Ok(()),
        }
    }
}

pub(crate) fn check_bit_range(bits: &Range<u32>, key_bits: u32) -> Result<()> {
    if bits.start > bits.end || bits.end > key_bits {
        return invalid(format!("the bit range {bits:?} does not lie within the key's 0..{key_bits}"));
    }
    Ok(())
}

fn check_top_k(k: u32, length: u32) -> Result<()> {
    if k > length {
        return invalid(format!("top-k of {k} is more than the {length} keys to choose from"));
    }
    Ok(())
}
