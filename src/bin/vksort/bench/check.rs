//! Checks a result on the CPU in linear time, with no second sort.
//!
//! Values are input positions. If (key, position) rises strictly and each key is the input's at its position,
//! the output is the stable sort. Keys alone must not fall, and must give the input's sum of 64-bit hashes.
//! Whole keys are compared, so a case with a bit range must have no bits set outside it.

use anyhow::{Result, ensure};
use rayon::prelude::*;
use std::ops::Range;
use vksort::oracle::draw::mix;
use vksort::{Destination, KeyType, Layout, Order, Payload, SortDesc};

/// A run longer than this is checked by several threads.
const BLOCK: usize = 1 << 14;

/// The buffers around one sort, as words. Records have their key first.
pub struct Outcome<'a> {
    pub key_count: usize,
    pub input: &'a [u32],
    pub offsets: &'a [u32],
    pub keys: &'a [u32],
    pub values: &'a [u32],
}

pub fn check(desc: &SortDesc, outcome: &Outcome) -> Result<()> {
    let checker = Checker { desc, outcome };
    let key_count = outcome.key_count;
    match desc.layout() {
        Layout::Segments(_) => outcome.offsets.par_windows(2).try_for_each(|ends| {
            let run = ends[0] as usize..ends[1] as usize;
            checker.run(run.clone(), run)
        }),
        layout => {
            let length = if let Layout::Chunks(length) = layout { length as usize } else { key_count };
            let kept = desc.top_k().map_or(length, |k| k as usize);
            (0..key_count.div_ceil(length)).into_par_iter().try_for_each(|chunk| {
                let run = chunk * length..key_count.min((chunk + 1) * length);
                checker.run(run.clone(), chunk * kept..chunk * kept + kept.min(run.len()))
            })
        }
    }
}

struct Checker<'a> {
    desc: &'a SortDesc,
    outcome: &'a Outcome<'a>,
}

impl Checker<'_> {
    fn run(&self, input: Range<usize>, output: Range<usize>) -> Result<()> {
        if self.desc.payload() == Payload::None { self.keys_alone(input) } else { self.pairs(input, output) }
    }

    fn keys_alone(&self, run: Range<usize>) -> Result<()> {
        let Outcome { input, keys, .. } = self.outcome;
        let difference = sum(run.clone(), |at| {
            let key = self.rank(keys, at);
            ensure!(at == run.start || self.rank(keys, at - 1) <= key, "key {at} is out of order");
            Ok(mix(key).wrapping_sub(mix(self.rank(input, at))))
        })?;
        ensure!(difference == 0, "the keys in {run:?} are not those of the input");
        Ok(())
    }

    fn pairs(&self, input: Range<usize>, output: Range<usize>) -> Result<()> {
        let input_entry = |at| (self.rank(self.outcome.input, at), at);
        let entry = |at| {
            let origin = self.origin(at, input.start);
            ensure!(input.contains(&origin), "value {at} does not come from {input:?}");
            Ok(input_entry(origin))
        };
        let has_keys = self.desc.destination() != Destination::PayloadOnly;
        sum(output.clone(), |at| {
            let (key, origin) = entry(at)?;
            ensure!(!has_keys || self.rank(self.outcome.keys, at) == key, "key {at} does not belong with its value");
            ensure!(at == output.start || entry(at - 1)? < (key, origin), "entry {at} is out of stable order");
            Ok(0)
        })?;
        if output.len() < input.len() {
            let last = entry(output.end - 1)?;
            let up_to_last = sum(input.clone(), |at| Ok((input_entry(at) <= last).into()))?;
            ensure!(up_to_last == output.len() as u64, "the entries in {output:?} are not the first of {input:?}");
        }
        Ok(())
    }

    /// The input position that the value at `at` names.
    #[inline]
    fn origin(&self, at: usize, run_start: usize) -> usize {
        match self.desc.payload() {
            Payload::Record(_) => self.outcome.keys[2 * at + 1] as usize,
            Payload::Indices => run_start + self.outcome.values[at] as usize,
            _ => self.outcome.values[at] as usize,
        }
    }

    /// Maps key `at`, one to one, to a number that rises in the wanted order.
    #[inline]
    fn rank(&self, words: &[u32], at: usize) -> u64 {
        const SIGN: u64 = 1 << 63;
        let key_type = self.desc.key_type();
        let bits = match self.desc.payload() {
            Payload::Record(_) => u64::from(words[2 * at]) << 32,
            _ if key_type.bits() == 16 => u64::from(words[at / 2] >> (at % 2 * 16)) << 48,
            _ if key_type.bits() == 32 => u64::from(words[at]) << 32,
            _ => u64::from(words[2 * at + 1]) << 32 | u64::from(words[2 * at]),
        };
        let ascending = match key_type {
            KeyType::U16 | KeyType::U32 | KeyType::U64 => bits,
            KeyType::F16 | KeyType::Bf16 | KeyType::F32 | KeyType::F64 if bits & SIGN != 0 => !bits,
            _ => bits ^ SIGN,
        };
        if self.desc.order() == Order::Descending { !ascending } else { ascending }
    }
}

/// The wrapping sum of `term` over `range`.
fn sum(range: Range<usize>, term: impl Fn(usize) -> Result<u64> + Sync) -> Result<u64> {
    let serial = |mut block: Range<usize>| block.try_fold(0u64, |total, at| Ok(total.wrapping_add(term(at)?)));
    if range.len() <= BLOCK {
        return serial(range);
    }
    let starts = range.clone().into_par_iter().step_by(BLOCK);
    starts.map(|start| serial(start..range.end.min(start + BLOCK))).try_reduce(|| 0, |a, b| Ok(a.wrapping_add(b)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use vksort::{KeyWord, Segments};

    const DESC: SortDesc = SortDesc::new(4, KeyType::U32);
    const INPUT: [u32; 4] = [5, 1, 5, 3];

    fn passes(desc: SortDesc, input: &[u32], keys: &[u32], values: &[u32]) -> bool {
        let key_count = desc.capacity() as usize;
        check(&desc, &Outcome { key_count, input, offsets: &[0, 0, 3, 4], keys, values }).is_ok()
    }

    #[test]
    fn keys_must_be_ordered_and_the_same() {
        assert!(passes(DESC, &INPUT, &[1, 3, 5, 5], &[]));
        assert!(!passes(DESC, &INPUT, &[1, 5, 3, 5], &[]));
        assert!(!passes(DESC, &INPUT, &[1, 3, 3, 5], &[]));
    }

    #[test]
    fn half_floats_lie_two_to_a_word() {
        // 2, -1, 1 and -2.
        let (desc, input) = (SortDesc::new(4, KeyType::F16), [0xBC00_4000, 0xC000_3C00]);
        assert!(passes(desc, &input, &[0xBC00_C000, 0x4000_3C00], &[]));
        assert!(!passes(desc, &input, &[0xC000_BC00, 0x4000_3C00], &[]));
        assert!(!passes(desc, &input, &[0xBC00_C000, 0x4001_3C00], &[]));
    }

    #[test]
    fn keys_must_stay_in_their_run() {
        let chunks = DESC.with_layout(Layout::Chunks(2));
        let segments = DESC.with_layout(Layout::Segments(Segments::offsets(3)));
        assert!(passes(chunks, &INPUT, &[1, 5, 3, 5], &[]));
        assert!(passes(segments, &INPUT, &[1, 5, 5, 3], &[]));
        assert!(!passes(chunks, &INPUT, &[1, 3, 5, 5], &[]));
        assert!(!passes(segments, &INPUT, &[1, 3, 5, 5], &[]));
    }

    #[test]
    fn values_must_follow_their_keys_stably() {
        let pairs = DESC.with_payload(Payload::Values32);
        assert!(passes(pairs, &INPUT, &[1, 3, 5, 5], &[1, 3, 0, 2]));
        for wrong in [[1, 3, 2, 0], [1, 3, 0, 0], [3, 1, 0, 2], [1, 3, 0, 4]] {
            assert!(!passes(pairs, &INPUT, &[1, 3, 5, 5], &wrong), "{wrong:?}");
        }
        let records = DESC.with_capacity(2).with_payload(Payload::Record(KeyWord::First));
        assert!(passes(records, &[7, 0, 6, 1], &[6, 1, 7, 0], &[]));
        assert!(!passes(records, &[7, 0, 6, 1], &[6, 0, 7, 1], &[]));
    }

    #[test]
    fn indices_alone_must_give_the_stable_order() {
        let order = DESC.with_payload(Payload::Indices).with_destination(Destination::PayloadOnly);
        assert!(passes(order, &INPUT, &[], &[1, 3, 0, 2]));
        for wrong in [[1, 3, 2, 0], [1, 3, 0, 0], [3, 1, 0, 2], [1, 3, 0, 4]] {
            assert!(!passes(order, &INPUT, &[], &wrong), "{wrong:?}");
        }
    }

    #[test]
    fn top_k_must_leave_out_nothing_earlier() {
        let top = DESC.with_payload(Payload::Indices).with_destination(Destination::Output).with_top_k(2);
        let top = top.with_order(Order::Descending);
        assert!(passes(top, &INPUT, &[5, 5], &[0, 2]));
        assert!(!passes(top, &INPUT, &[5, 3], &[0, 3]));
    }

    #[test]
    fn a_fault_between_blocks_is_found() {
        let desc = DESC.with_capacity(2 * BLOCK as u32);
        let input: Vec<u32> = (0..desc.capacity()).collect();
        let mut keys = input.clone();
        assert!(passes(desc, &input, &keys, &[]));
        keys.swap(BLOCK - 1, BLOCK);
        assert!(!passes(desc, &input, &keys, &[]));
    }
}
