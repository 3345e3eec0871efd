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
        // They are apart, so the last that starts before a range's end also reaches furthest.
        for claim in read.clone().chain(written.clone()) {
            let before = &block[..block.partition_point(|other| other.start() < claim.end())];
            before.last().map_or(Ok(()), |other| other.check_apart(&claim))?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::plan::Role;
    use crate::sorter::buffers::BufferRange;
    use ash::vk::Handle;

    fn used(buffer: u64, offset: u64, size: u64, written: bool) -> Use {
        Use { role: Role::Keys, written, range: BufferRange::new(vk::Buffer::from_raw(buffer), offset, size) }
    }

    fn check_each(uses: &[Use]) -> Result<()> {
        check(uses.iter().map(|&used| std::iter::once(used)))
    }

    #[test]
    fn one_shared_byte_is_found_within_and_across_blocks() {
        // Ranges that touch, in no order, in two buffers. Every fifth is only read.
        let total = 3 * BLOCK as u64 + 1;
        let apart: Vec<_> = (0..total).map(|at| used(1 + at % 2, at / 2 * 37 % total * 8, 8, at % 5 != 0)).collect();
        check_each(&apart).unwrap();
        for (sort, &Use { range, written: is_written, .. }) in apart.iter().enumerate().step_by(7) {
            for (byte, written) in [(0, true), (7, true), (0, false), (7, false)] {
                let intruder = used(range.buffer.as_raw(), range.offset + byte, 1, written);
                for (uses, names) in [
                    ([&apart[..], &[intruder]].concat(), [sort, apart.len()]),
                    ([&[intruder], &apart[..]].concat(), [0, sort + 1]),
                ] {
                    let cause = check_each(&uses).err().map(|error| error.to_string());
                    assert_eq!(cause.is_some(), written || is_written, "byte {byte} of sort {sort}");
                    assert!(cause.iter().all(|cause| names.iter().all(|it| cause.contains(&format!("sort {it} ")))));
                }
            }
        }
    }
}
