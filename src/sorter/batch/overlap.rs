//! Finds two ranges of a batch that overlap, one of them written, without allocating and without trying every pair.
#![forbid(unsafe_code)]

use crate::error::Result;
use crate::sorter::ranges::{Use, overlap};
use ash::vk;
use std::fmt;

/// This many written ranges are ordered at a time, on the stack. Every other range is looked up among them.
const BLOCK: usize = 256;

#[derive(Clone, Copy)]
struct Claim {
    sort: usize,
    used: Use,
}

impl Claim {
    fn start(&self) -> (vk::Buffer, u64) {
        (self.used.range.buffer, self.used.range.offset)
    }

    fn end(&self) -> (vk::Buffer, u64) {
        (self.used.range.buffer, self.used.range.offset + self.used.range.size)
    }

    fn check_apart(&self, other: &Self) -> Result<()> {
        match self.used.range.overlaps(other.used.range) {
            true if self.sort <= other.sort => overlap(self, other),
            true => overlap(other, self),
            false => Ok(()),
        }
    }
}

impl fmt::Display for Claim {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of sort {}", self.used, self.sort)
    }
}

/// Takes the ranges of each sort, none of which is empty.
pub(super) fn check(sorts: impl Iterator<Item = impl Iterator<Item = Use> + Clone> + Clone) -> Result<()> {
    let claims = sorts.enumerate().flat_map(|(sort, uses)| uses.map(move |used| Claim { sort, used }));
    let read = claims.clone().filter(|claim| !claim.used.written);
    let mut written = claims.filter(|claim| claim.used.written);
    while let Some(first) = written.next() {
        let mut block = [first; BLOCK];
        let more = block[1..].iter_mut().zip(&mut written).fold(0, |taken, (slot, claim)| {
            *slot = claim;
            taken + 1
        });
        let block = &mut block[..=more];
        block.sort_unstable_by_key(Claim::start);
        block.windows(2).try_for_each(|pair| pair[0].check_apart(&pair[1]))?;
        // The block's ranges do not overlap, so a claim can only overlap one if it overlaps the last that starts
        // before the claim's end.
        for claim in read.clone().chain(written.clone()) {
            let before = &block[..block.partition_point(|other| other.start() < claim.end())];
            before.last().map_or(Ok(()), |other| other.check_apart(&claim))?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests;
