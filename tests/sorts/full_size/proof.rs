//! Checks a large sort in linear time, on all cores, where the reference would take minutes.
//!
//! With a payload, each entry names its input position. If it holds that position's key, and the pairs of key and
//! position strictly increase, the result is the stable sort. Keys alone must be in order and have the input's checksum.

use crate::common::context;
use crate::common::oracle::draw::mix;
use crate::common::oracle::reference::compare;
use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use std::ops::Range;
use vksort::headless::Buffer;
use vksort::{Buffers, CountSource, Layout, Payload, SortDesc};

/// Sorts `key(0..capacity)` in place, or for top-k, into outputs with indices. Segments get equal lengths.
pub fn prove(desc: SortDesc, key: impl Fn(usize) -> u64 + Sync) -> Result<()> {
    let len = desc.capacity() as usize;
    let run_length = match desc.layout() {
        Layout::Chunks(length) => length as usize,
        Layout::Segments(segments) => len.div_ceil(segments.capacity() as usize),
        _ => len,
    };
    let sorted = sort(desc, run_length, &key).with_context(|| format!("{desc:?}"))?;
    let kept = desc.top_k().map_or(run_length, |k| k as usize);
    (0..len.div_ceil(run_length)).into_par_iter().try_for_each(|run| {
        let input = run * run_length..len.min((run + 1) * run_length);
        let output = run * kept..run * kept + kept.min(input.len());
        check_run(desc, &sorted, &key, input, output).with_context(|| format!("run {run} of {desc:?}"))
    })
}

/// Elements of one or two words.
struct Elements {
    words: Vec<u32>,
    is_wide: bool,
}

impl Elements {
    fn get(&self, at: usize) -> u64 {
        match self.is_wide {
            true => u64::from(self.words[2 * at]) | u64::from(self.words[2 * at + 1]) << 32,
            false => self.words[at].into(),
        }
    }
}

struct Sorted {
    keys: Elements,
    payload: Option<Elements>,
}

fn upload(len: usize, is_wide: bool, element: impl Fn(usize) -> u64 + Sync) -> Result<Buffer<u32>> {
    const PIECE_WORDS: usize = 1 << 24;
    let word = |at: usize| if is_wide { element(at / 2) >> (at % 2 * 32) } else { element(at) } as u32;
    let words = len << usize::from(is_wide);
    let (buffer, mut piece) = (context().buffer(words)?, Vec::new());
    for first in (0..words).step_by(PIECE_WORDS) {
        (first..words.min(first + PIECE_WORDS)).into_par_iter().map(word).collect_into_vec(&mut piece);
        buffer.write(first, &piece)?;
    }
    Ok(buffer)
}

/// A 64-bit value holds its position in both words.
const BOTH_WORDS: u64 = 1 << 32 | 1;

fn sort(desc: SortDesc, run_length: usize, key: impl Fn(usize) -> u64 + Sync) -> Result<Sorted> {
    let (len, output_len) = (desc.capacity() as usize, desc.output_len() as usize);
    let (wide_keys, wide_values) = (desc.key_type().bits() == 64, desc.payload() == Payload::Values64);
    let keys = upload(len, wide_keys, key)?;
    let keys_out = desc.top_k().map(|_| upload(output_len, wide_keys, |_| 0)).transpose()?;
    let payload = match desc.payload() {
        Payload::None => None,
        Payload::Indices => Some(context().buffer(output_len)?),
        _ => Some(upload(len, wide_values, |position| (position % run_length) as u64 * BOTH_WORDS)?),
    };
    let count = context().upload(&[desc.capacity()])?;
    let segments = if let Layout::Segments(segments) = desc.layout() { segments.capacity() as usize } else { 0 };
    let offsets = upload(segments + 1, false, |segment| len.min(segment * run_length) as u64)?;
    let scratch = context().buffer::<u8>(context().sorter().scratch(&desc)?.size() as usize)?;

    let mut buffers = Buffers::new(keys.range()).with_scratch(scratch.range());
    if let Some(keys_out) = &keys_out {
        buffers = buffers.with_keys_out(keys_out.range());
    }
    if let Some(payload) = &payload {
        let with = if desc.payload() == Payload::Indices { Buffers::with_indices } else { Buffers::with_values };
        buffers = with(buffers, payload.range());
    }
    if desc.count_source() == CountSource::Gpu {
        buffers = buffers.with_count(count.range());
    }
    if segments > 0 {
        buffers = buffers.with_segment_offsets(offsets.range());
    }
    // SAFETY: the buffers are of this device, and outlive the submission.
    unsafe {
        let bound = context().sorter().prepare(&desc)?.bind(&buffers)?;
        context().submit(|commands| bound.record(commands, desc.capacity()))?;
    }
    drop(scratch);
    let payload = payload.map(|payload| payload.read()).transpose()?;
    Ok(Sorted {
        keys: Elements { words: keys_out.unwrap_or(keys).read()?, is_wide: wide_keys },
        payload: payload.map(|words| Elements { words, is_wide: wide_values }),
    })
}

fn check_run(
    desc: SortDesc,
    sorted: &Sorted,
    key: &(impl Fn(usize) -> u64 + Sync),
    input: Range<usize>,
    output: Range<usize>,
) -> Result<()> {
    let entry =
        |at| (sorted.keys.get(at), sorted.payload.as_ref().map_or(at, |payload| payload.get(at) as u32 as usize));
    let order = |a: (u64, usize), b: (u64, usize)| compare(&desc, a.0, b.0).then(a.1.cmp(&b.1));
    let disorder =
        (output.start + 1..output.end).into_par_iter().find_first(|&at| order(entry(at - 1), entry(at)).is_ge());
    ensure!(disorder.is_none(), "out of order: {:x?}", disorder.map(|at| (at, entry(at - 1), entry(at))));

    let Some(payload) = &sorted.payload else {
        let checksum = |key: &(dyn Fn(usize) -> u64 + Sync)| {
            input.clone().into_par_iter().map(|at| mix(key(at))).reduce(|| 0, u64::wrapping_add)
        };
        ensure!(checksum(key) == checksum(&|at| sorted.keys.get(at)), "keys were lost or changed");
        return Ok(());
    };
    let stray = output.clone().into_par_iter().find_first(|&at| {
        let (found, position) = entry(at);
        let is_torn = payload.is_wide && payload.get(at) != position as u64 * BOTH_WORDS;
        is_torn || position >= input.len() || key(input.start + position) != found
    });
    ensure!(stray.is_none(), "a key does not go with its payload: {:x?}", stray.map(|at| (at, entry(at))));
    if output.len() < input.len() {
        let last = entry(output.end - 1);
        let up_to_last =
            (0..input.len()).into_par_iter().filter(|&at| order((key(input.start + at), at), last).is_le());
        ensure!(up_to_last.count() == output.len(), "the top k leave out a key that comes before their last");
    }
    Ok(())
}
