//! One row of the benchmark.

use super::input::{Bounds, Input, Keys};
use super::steps::cases::Step;
use std::fmt;
use vksort::oracle::keys::Distribution;
use vksort::oracle::lengths::Lengths;
use vksort::{BitonicSort, KeyType, Layout, Payload, SortDesc};

/// The code that is timed.
#[derive(Clone, Copy, PartialEq)]
pub enum Method {
    Sort,
    /// `BitonicSort::execute`.
    Execute,
    /// One key per invocation.
    Baseline,
    Copy,
    /// The workgroup sort of the GLSL header, with this many keys in each invocation.
    Block(u32),
    /// Rows whose shape is chosen when recording, or that are each a sort of their own.
    Rows(super::rows::Way),
    /// A step around a sort. Of the case's description, only the key type and the count's source apply.
    Step(Step),
    /// The check of a sort on the GPU, without the sort.
    Validate,
}

#[derive(Clone)]
pub struct Case {
    pub name: String,
    pub keys: u32,
    /// A length or capacity that tells cases of one name apart, or 0.
    pub parameter: u32,
    /// The result that is due, whatever the method. With `segments`, the layout is set once they are drawn.
    pub desc: SortDesc,
    pub source: Keys,
    pub segments: Option<Bounds>,
    pub method: Method,
}

impl Case {
    /// A whole-buffer sort of uniform bits.
    pub fn new(name: impl Into<String>, keys: u32, key_type: KeyType) -> Self {
        Self {
            name: name.into(),
            keys,
            parameter: 0,
            desc: SortDesc::new(keys, key_type),
            source: Keys::Drawn(Distribution::Uniform),
            segments: None,
            method: Method::Sort,
        }
    }

    pub fn with_desc(self, change: impl FnOnce(SortDesc) -> SortDesc) -> Self {
        Self { desc: change(self.desc), ..self }
    }

    pub fn in_chunks(self, length: u32) -> Self {
        Self { parameter: length, desc: self.desc.with_layout(Layout::Chunks(length)), ..self }
    }

    pub fn in_segments(self, parameter: u32, lengths: Lengths) -> Self {
        Self { parameter, segments: Some(Bounds::Drawn(lengths)), ..self }
    }

    pub fn of(self, distribution: Distribution) -> Self {
        Self { source: Keys::Drawn(distribution), ..self }
    }

    pub fn by(self, method: Method) -> Self {
        Self { method, ..self }
    }

    /// This case, and the same with 32-bit values.
    pub fn and_with_values(self) -> [Self; 2] {
        let name = format!("{}_u32", self.name);
        let pairs = Self { name, desc: self.desc.with_payload(Payload::Values32), ..self.clone() };
        [self, pairs]
    }

    pub fn shrunk_to(self, max_keys: u32) -> Self {
        let desc = self.desc.with_capacity(self.desc.capacity().min(max_keys));
        let is_whole_sort = self.method == Method::Sort && desc.layout() == Layout::Whole && self.segments.is_none();
        let names_capacity = is_whole_sort && self.parameter > 0;
        let parameter = if names_capacity { desc.capacity() } else { self.parameter };
        Self { keys: self.keys.min(max_keys), parameter, desc, ..self }
    }

    /// What `Method::Execute` passes as its group size.
    pub fn group_size(&self) -> u32 {
        self.parameter.max(BitonicSort::DEFAULT_GROUP_SIZE)
    }

    pub fn input(&self) -> Input {
        Input {
            keys: self.source.clone(),
            key_type: self.desc.key_type(),
            len: self.keys as usize,
            as_records: matches!(self.desc.payload(), Payload::Record(_)),
        }
    }
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}/{}", self.name, self.keys, self.parameter)
    }
}
