//! The choices that make up a [`SortDesc`](crate::SortDesc).

/// The type of the keys. None needs a device feature.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum KeyType {
    /// `u32`.
    U32,
    /// `i32`.
    I32,
    /// `f32`.
    F32,
    /// `u64`.
    U64,
    /// `i64`.
    I64,
    /// `f64`.
    F64,
    /// `u16`. 16-bit keys lie two bytes apart, as tensors store them.
    U16,
    /// `i16`.
    I16,
    /// IEEE half floats.
    F16,
    /// bfloat16: the high half of an `f32`.
    Bf16,
}

impl KeyType {
    /// The width of a key.
    pub const fn bits(self) -> u32 {
        match self {
            Self::U16 | Self::I16 | Self::F16 | Self::Bf16 => 16,
            Self::U32 | Self::I32 | Self::F32 => 32,
            Self::U64 | Self::I64 | Self::F64 => 64,
        }
    }

    pub(crate) const fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::Bf16 | Self::F32 | Self::F64)
    }

    pub(crate) const fn is_unsigned(self) -> bool {
        matches!(self, Self::U16 | Self::U32 | Self::U64)
    }

    /// Words that a kernel compares.
    pub(crate) const fn words(self) -> u32 {
        self.bits().div_ceil(32)
    }
}

/// The direction of a sort.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Order {
    /// Smallest first.
    #[default]
    Ascending,
    /// Largest first.
    Descending,
}

/// Where NaN and -0 go. No order changes a bit of any key.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FloatOrder {
    /// As [`f32::total_cmp`]: -NaN, -inf, ..., -0, +0, ..., +inf, +NaN.
    #[default]
    Total,
    /// As NumPy: every NaN last, in both directions, and -0 equal to +0.
    NumPy,
    /// As PyTorch: every NaN is the largest key, so it comes first in a descending sort, and -0 equals +0.
    PyTorch,
}

/// What travels with each key.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Payload {
    /// Nothing.
    #[default]
    None,
    /// A 32-bit value from a second buffer.
    Values32,
    /// A 64-bit value from a second buffer.
    Values64,
    /// A generated `u32`: the key's input position within its buffer, chunk or segment.
    Indices,
    /// The key buffer holds 8-byte records: a 32-bit key in the given word, and a value in the other.
    Record(KeyWord),
}

/// Which word of an 8-byte record is the key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum KeyWord {
    /// Bytes 0 to 3.
    First,
    /// Bytes 4 to 7.
    Second,
}

/// How the keys divide into runs that are sorted separately.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Layout {
    /// One run.
    #[default]
    Whole,
    /// Consecutive chunks of this length. The last may be short.
    Chunks(u32),
    /// Chunks of this length, partly filled: a GPU buffer holds one `u32` count for each.
    /// Counts are clamped to the chunk, and entries past a count stay untouched.
    CountedChunks(u32),
    /// Runs whose bounds are in GPU buffers. Keys outside every segment stay untouched.
    Segments(Segments),
}

/// How segments are given. Bounds are `u32` key positions, clamped to the number of keys.
///
/// A segment that ends before it begins is empty. If segments overlap, the contents of the sorted
/// ranges are unspecified, but nothing outside them is touched.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[must_use]
pub struct Segments {
    capacity: u32,
    stride: Option<u32>,
    count_source: CountSource,
}

impl Segments {
    /// At most `capacity` adjacent segments, from `capacity + 1` offsets.
    pub const fn offsets(capacity: u32) -> Self {
        Self { capacity, stride: None, count_source: CountSource::Host }
    }

    /// At most `capacity` segments, from a range of begins and one of ends, each read every `stride` words.
    ///
    /// For interleaved pairs, use a stride of 2 and start the ends 4 bytes after the begins.
    pub const fn ranges(capacity: u32, stride: u32) -> Self {
        Self { capacity, stride: Some(stride), count_source: CountSource::Host }
    }

    /// Sets whether the number of segments comes from the host or from a GPU buffer.
    pub const fn with_count_source(self, count_source: CountSource) -> Self {
        Self { count_source, ..self }
    }

    pub(crate) const fn with_capacity(self, capacity: u32) -> Self {
        Self { capacity, ..self }
    }

    /// The most segments that a recording may sort.
    pub const fn capacity(&self) -> u32 {
        self.capacity
    }

    /// Words between consecutive begins, and ends. `None` for offsets.
    pub const fn stride(&self) -> Option<u32> {
        self.stride
    }

    /// Where the number of segments comes from.
    pub const fn count_source(&self) -> CountSource {
        self.count_source
    }
}

/// Where the result lands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Destination {
    /// Over the input.
    #[default]
    InPlace,
    /// In output ranges. The input stays untouched.
    Output,
    /// As `Output`, but only the values or indices are written.
    PayloadOnly,
}

/// Where a count comes from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum CountSource {
    /// From the [`Count`] given when recording.
    #[default]
    Host,
    /// From a `u32` in a GPU buffer, read when the commands run and clamped to the recorded [`Count`].
    Gpu,
}

/// How much one recording sorts. A `u32` converts to a count of keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[must_use]
pub struct Count {
    keys: u32,
    segments: Option<u32>,
    /// The number of rows, and their length.
    rows: Option<(u32, u32)>,
    top_k: Option<u32>,
}

impl Count {
    /// This many keys, and with a segment layout, as many segments as its capacity.
    pub const fn new(keys: u32) -> Self {
        Self { keys, segments: None, rows: None, top_k: None }
    }

    /// This many consecutive rows of `length` keys, for a sort from [`prepare_shapes`](crate::Sorter::prepare_shapes).
    pub const fn rows(rows: u32, length: u32) -> Self {
        Self { rows: Some((rows, length)), ..Self::new(rows.saturating_mul(length)) }
    }

    /// Keeps the first `k` entries of each of those rows. Row `r` lands at `r * k`.
    ///
    /// Without it, `k` is the description's top-k, or the rows' length if that is less.
    pub const fn with_top_k(self, k: u32) -> Self {
        Self { top_k: Some(k), ..self }
    }

    /// Sets the number of segments.
    pub const fn with_segments(self, segments: u32) -> Self {
        Self { segments: Some(segments), ..self }
    }

    /// The number of keys.
    pub const fn keys(&self) -> u32 {
        self.keys
    }

    /// The number of segments, if one was set.
    pub const fn segments(&self) -> Option<u32> {
        self.segments
    }

    pub(crate) const fn has_shape(&self) -> bool {
        self.rows.is_some() || self.top_k.is_some()
    }

    /// The number of rows, their length, and k if it was set.
    pub(crate) fn shape(&self) -> Option<(u32, u32, Option<u32>)> {
        self.rows.map(|(rows, length)| (rows, length, self.top_k))
    }
}

impl From<u32> for Count {
    fn from(keys: u32) -> Self {
        Self::new(keys)
    }
}
