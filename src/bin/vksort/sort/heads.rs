//! Top-k of segments. The output holds the first k entries of each, or all of a shorter one, with nothing between.

use super::array::Array;
use anyhow::Result;

pub struct Heads {
    /// Where each segment starts in the input.
    input_offsets: Vec<u32>,
    output_offsets: Vec<u32>,
    /// The k that the library is given. With `None`, it sorts the segments whole and in place.
    pub top_k: Option<u32>,
}

impl Heads {
    pub fn new(offsets: &[u32], k: u32, keys: u32) -> Self {
        let lengths = offsets.windows(2).map(|pair| (pair[1] - pair[0]).min(k));
        let k = lengths.clone().max().unwrap_or(0);
        let mut output_offsets = vec![0];
        lengths.for_each(|length| output_offsets.push(output_offsets[output_offsets.len() - 1] + length));
        // Top-k needs room for k entries of every segment, which for many short ones is far more than all the keys.
        let room = (offsets.len() as u64 - 1) * u64::from(k);
        Self { input_offsets: offsets.to_vec(), output_offsets, top_k: (room <= keys.into()).then_some(k) }
    }

    pub fn len(&self) -> u64 {
        self.output_offsets[self.output_offsets.len() - 1].into()
    }

    /// Takes keys or indices as the library leaves them.
    pub fn pack(&self, sorted: &Array) -> Result<Array> {
        sorted.gather(&[self.len()], |position| {
            let segment = self.segment_at(position);
            let start = self.top_k.map_or(self.input_offsets[segment] as usize, |k| segment * k as usize);
            start + position - self.output_offsets[segment] as usize
        })
    }

    /// Where in the input the segment of this output position starts.
    pub fn start(&self, position: usize) -> usize {
        self.input_offsets[self.segment_at(position)] as usize
    }

    fn segment_at(&self, position: usize) -> usize {
        self.output_offsets.partition_point(|&offset| offset as usize <= position) - 1
    }
}
