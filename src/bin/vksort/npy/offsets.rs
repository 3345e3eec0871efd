//! Reads segment offsets of any integer type, and guesses what wrong ones were meant to be.

use super::Source;
use anyhow::{Context, Result, bail, ensure};
use npyz::TypeChar;

/// Whether keys may lie before the first offset or after the last.
#[derive(Clone, Copy, PartialEq)]
pub enum Gaps {
    Allowed,
    Refused,
}

impl Source {
    /// They may neither decrease nor pass `end`.
    pub fn read_offsets(&mut self, end: u32) -> Result<Vec<u32>> {
        self.read_segments(end, Gaps::Allowed)
    }

    /// The offsets of segments among this many keys.
    pub fn read_segments(&mut self, keys: u32, gaps: Gaps) -> Result<Vec<u32>> {
        let path = self.name.clone();
        ensure!(self.form.shape.len() == 1, "the offsets in {path} must have one dimension, not {:?}", self.form.shape);
        ensure!(self.len > 0, "{path} is empty, but n segments need n + 1 offsets");
        match (self.form.dtype.kind(), self.form.dtype.bytes) {
            (Some(TypeChar::Uint), 1) => convert(&self.read::<u8>()?, keys, gaps),
            (Some(TypeChar::Uint), 2) => convert(&self.read::<u16>()?, keys, gaps),
            (Some(TypeChar::Uint), 4) => convert(&self.read::<u32>()?, keys, gaps),
            (Some(TypeChar::Uint), 8) => convert(&self.read::<u64>()?, keys, gaps),
            (Some(TypeChar::Int), 1) => convert(&self.read::<i8>()?, keys, gaps),
            (Some(TypeChar::Int), 2) => convert(&self.read::<i16>()?, keys, gaps),
            (Some(TypeChar::Int), 4) => convert(&self.read::<i32>()?, keys, gaps),
            (Some(TypeChar::Int), 8) => convert(&self.read::<i64>()?, keys, gaps),
            _ => bail!("{path} holds {}, but offsets must be integers", self.form.dtype),
        }
        .with_context(|| format!("bad offsets in {path}"))
    }
}

fn convert<T: Copy + Into<i128>>(offsets: &[T], keys: u32, gaps: Gaps) -> Result<Vec<u32>> {
    let (numbers, keys) = (offsets.iter().map(|&offset| offset.into()), i128::from(keys));
    let (first, last) = (offsets[0].into(), offsets[offsets.len() - 1].into());
    let fault = first_fault(numbers.clone(), keys);
    let is_in_order = fault.is_none();
    if is_in_order && (gaps == Gaps::Allowed || (first, last) == (0, keys)) {
        return Ok(numbers.map(|offset| offset as u32).collect());
    }
    let fault =
        fault.unwrap_or_else(|| format!("they run from {first} to {last}, and so leave out some of the {keys} keys"));
    let (sum, count) = (numbers.sum::<i128>(), offsets.len() as i128);
    let guesses = [
        (sum == keys, "If they are lengths, save their cumulative sum with a 0 in front".into()),
        (is_in_order && first > 0 && last == keys, "If they are the segments' ends, put a 0 in front".into()),
        (is_in_order && first == 0, format!("If they are the segments' starts, append {keys}")),
        (first == 1 && last == keys + 1, "If they count from 1, subtract 1".into()),
        (count == keys, "If they are each key's segment, turn them into lengths with numpy.bincount first".into()),
        (is_in_order, "To leave those keys unsorted, add --allow-gaps".into()),
    ];
    let advice: String = guesses.iter().filter(|(fits, _)| *fits).map(|(_, advice)| format!(". {advice}")).collect();
    bail!("{fault}{advice}")
}

fn first_fault(offsets: impl Iterator<Item = i128>, keys: i128) -> Option<String> {
    let mut previous = 0;
    offsets.enumerate().find_map(|(position, offset)| {
        let fault = match std::mem::replace(&mut previous, offset) {
            _ if offset < 0 => format!("is negative: {offset}"),
            previous if offset < previous => format!("decreases from {previous} to {offset}"),
            _ if offset > keys => format!("is {offset}, past the end of the {keys} keys"),
            _ => return None,
        };
        Some(format!("the offset at position {position} {fault}"))
    })
}
