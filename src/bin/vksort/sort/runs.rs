//! How the keys in memory divide into runs that are sorted separately.

use vksort::{Layout, Segments};

pub enum Runs {
    /// Rows, chunks or one whole array. `length` is at least 1, and the last run may be short.
    Equal { length: u32, keys: u32 },
    /// At least one offset, and none that decreases.
    Segments(Vec<u32>),
}

impl Runs {
    pub fn equal(length: u64, keys: u32) -> Self {
        Self::Equal { length: length.min(keys.into()).max(1) as u32, keys }
    }

    pub fn layout(&self) -> Layout {
        match *self {
            Self::Equal { length, keys } if length >= keys => Layout::Whole,
            Self::Equal { length, .. } => Layout::Chunks(length),
            Self::Segments(ref offsets) => Layout::Segments(Segments::offsets(offsets.len() as u32 - 1)),
        }
    }

    pub fn longest(&self) -> usize {
        match *self {
            Self::Equal { length, keys } => length.min(keys) as usize,
            Self::Segments(ref offsets) => offsets.windows(2).map(|pair| pair[1] - pair[0]).max().unwrap_or(0) as usize,
        }
    }

    /// Where in the input the run of this output position starts. A key outside every segment is its own run.
    pub fn start(&self, position: usize, top_k: Option<u32>) -> usize {
        match *self {
            Self::Equal { length, .. } => position / top_k.unwrap_or(length) as usize * length as usize,
            Self::Segments(ref offsets) => match offsets.partition_point(|&offset| offset as usize <= position) {
                next if next == 0 || next == offsets.len() => position,
                next => offsets[next - 1] as usize,
            },
        }
    }
}
