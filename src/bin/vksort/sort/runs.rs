//! How the keys in memory divide into runs that are sorted separately.

use std::ops::Range;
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

    pub fn ranges(&self) -> Box<dyn Iterator<Item = Range<usize>> + '_> {
        match *self {
            Self::Equal { length, keys } => {
                let (length, keys) = (length as usize, keys as usize);
                Box::new((0..keys).step_by(length).map(move |start| start..keys.min(start + length)))
            }
            Self::Segments(ref offsets) => Box::new(offsets.windows(2).map(|pair| pair[0] as usize..pair[1] as usize)),
        }
    }

    pub fn longest(&self) -> usize {
        match *self {
            Self::Equal { length, keys } => length.min(keys) as usize,
            Self::Segments(_) => self.ranges().map(|run| run.len()).max().unwrap_or(0),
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
