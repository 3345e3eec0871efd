//! Reads segment offsets of any integer type.

use super::Source;
use anyhow::{Context, Result, bail, ensure};
use npyz::TypeChar;

impl Source {
    /// They may neither decrease nor pass `end`.
    pub fn read_offsets(&mut self, end: u32) -> Result<Vec<u32>> {
        let path = self.name.clone();
        ensure!(self.form.shape.len() == 1, "the offsets in {path} must have one dimension, not {:?}", self.form.shape);
        ensure!(self.len > 0, "{path} is empty, but n segments need n + 1 offsets");
        match (self.form.dtype.kind(), self.form.dtype.bytes) {
            (Some(TypeChar::Uint), 1) => check(self.read::<u8>()?, end),
            (Some(TypeChar::Uint), 2) => check(self.read::<u16>()?, end),
            (Some(TypeChar::Uint), 4) => check(self.read::<u32>()?, end),
            (Some(TypeChar::Uint), 8) => check(self.read::<u64>()?, end),
            (Some(TypeChar::Int), 1) => check(self.read::<i8>()?, end),
            (Some(TypeChar::Int), 2) => check(self.read::<i16>()?, end),
            (Some(TypeChar::Int), 4) => check(self.read::<i32>()?, end),
            (Some(TypeChar::Int), 8) => check(self.read::<i64>()?, end),
            _ => bail!("{path} holds {}, but offsets must be integers", self.form.dtype),
        }
        .with_context(|| format!("bad offsets in {path}"))
    }
}

fn check<T: Into<i128>>(offsets: Vec<T>, end: u32) -> Result<Vec<u32>> {
    let mut previous = 0;
    let check = |(position, offset): (usize, T)| {
        let offset = offset.into();
        ensure!(offset >= 0, "the offset at position {position} is negative: {offset}");
        ensure!(offset >= previous, "the offset at position {position} decreases from {previous} to {offset}");
        ensure!(offset <= end.into(), "the offset at position {position} is {offset}, past the end of the {end} keys");
        previous = offset;
        Ok(offset as u32)
    };
    offsets.into_iter().enumerate().map(check).collect()
}
