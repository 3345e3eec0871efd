//! The right result of a case, from the standard library's stable sort and its comparisons of each type.

use super::case::{Arrays, Case, Role};
use super::runs::ends_start;
use crate::{Destination, FloatOrder, KeyType, Layout, Order, SortDesc};
use half::{bf16, f16};
use std::cmp::Ordering;
use std::ops::Range;

/// Every buffer as it must be after the sort.
pub struct Expected {
    pub arrays: Arrays,
    /// Leading elements of the written ranges that may hold anything, because segments overlap.
    pub unspecified: usize,
}

pub fn expected(case: &Case) -> Expected {
    let runs = runs(case);
    let mut arrays = case.arrays.clone();
    if overlap(&runs) {
        let keys = clamped(case, Role::Count, case.count.keys());
        return Expected { arrays, unspecified: case.desc.top_k().map_or(keys, |k| runs.len() * k as usize) };
    }
    let keys = case.keys();
    let mut moves = Vec::new();
    for (number, run) in runs.into_iter().enumerate() {
        let mut entries: Vec<_> = keys[run.clone()].iter().copied().zip(0u32..).collect();
        entries.sort_by(|a, b| compare(&case.desc, a.0, b.0));
        let mut target = run.start;
        if let Some(k) = case.desc.top_k() {
            entries.truncate(k as usize);
            target = number * k as usize;
        }
        for (&(_, index), to) in entries.iter().zip(target..) {
            moves.push(Move { from: run.start + index as usize, to, index });
        }
    }
    for (&role, words) in &mut arrays {
        apply(case, role, &moves, words);
    }
    Expected { arrays, unspecified: 0 }
}

struct Move {
    from: usize,
    to: usize,
    /// The position of `from` within its run.
    index: u32,
}

fn apply(case: &Case, role: Role, moves: &[Move], words: &mut [u32]) {
    let source = match role {
        Role::Keys | Role::Values if case.desc.destination() == Destination::InPlace => role,
        Role::KeysOut => Role::Keys,
        Role::ValuesOut => Role::Values,
        Role::Indices => return moves.iter().for_each(|step| words[step.to] = step.index),
        _ => return,
    };
    let (source, size) = (&case.arrays[&source], case.element_words(role));
    for step in moves {
        words[step.to * size..][..size].copy_from_slice(&source[step.from * size..][..size]);
    }
}

/// The keys of each separately sorted run.
pub fn runs(case: &Case) -> Vec<Range<usize>> {
    let keys = clamped(case, Role::Count, case.count.keys());
    let run = |begin: usize, end: usize| begin.min(keys)..end.max(begin).min(keys);
    match case.desc.layout() {
        Layout::Chunks(length) | Layout::CountedChunks(length) => {
            let counts = case.arrays.get(&Role::ChunkCounts);
            let filled = |chunk: usize| counts.map_or(length, |counts| counts[chunk].min(length)) as usize;
            (0..keys)
                .step_by(length as usize)
                .zip(0..)
                .map(|(begin, chunk)| run(begin, begin + filled(chunk)))
                .collect()
        }
        Layout::Segments(segments) => {
            let count = clamped(case, Role::SegmentCount, case.count.segments().unwrap_or(segments.capacity()));
            let (bounds, ends) = (&case.arrays[&Role::SegmentBounds], ends_start(segments));
            let begins = (0..).step_by(segments.stride().unwrap_or(1) as usize).take(count);
            begins.map(|at: usize| run(bounds[at] as usize, bounds[at + ends] as usize)).collect()
        }
        _ => vec![run(0, keys)],
    }
}

/// The recorded count, lowered to the GPU's if there is one.
fn clamped(case: &Case, role: Role, recorded: u32) -> usize {
    case.arrays.get(&role).map_or(recorded, |count| count[0].min(recorded)) as usize
}

fn overlap(runs: &[Range<usize>]) -> bool {
    let mut runs: Vec<_> = runs.iter().filter(|run| !run.is_empty()).collect();
    runs.sort_by_key(|run| run.start);
    runs.windows(2).any(|pair| pair[0].end > pair[1].start)
}

/// How the sort orders two keys, given by their bits.
pub fn compare(desc: &SortDesc, a: u64, b: u64) -> Ordering {
    let (key_type, bits) = (desc.key_type(), desc.bits());
    let ascending = match (desc.float_order(), float(key_type, a), float(key_type, b)) {
        (FloatOrder::NumPy, Some(a), Some(b)) => match a.partial_cmp(&b) {
            Some(ordering) => ordering,
            None => return a.is_nan().cmp(&b.is_nan()),
        },
        (FloatOrder::PyTorch, Some(a), Some(b)) => a.partial_cmp(&b).unwrap_or(a.is_nan().cmp(&b.is_nan())),
        _ if bits == (0..key_type.bits()) => total_order(key_type, a, b),
        _ => {
            let field = |key| (rank(key_type, key) % (1 << bits.end)) >> bits.start;
            field(a).cmp(&field(b))
        }
    };
    if desc.order() == Order::Descending { ascending.reverse() } else { ascending }
}

pub fn total_order(key_type: KeyType, a: u64, b: u64) -> Ordering {
    match key_type {
        KeyType::I16 => (a as i16).cmp(&(b as i16)),
        KeyType::I32 => (a as i32).cmp(&(b as i32)),
        KeyType::I64 => (a as i64).cmp(&(b as i64)),
        KeyType::F16 => f16::from_bits(a as u16).total_cmp(&f16::from_bits(b as u16)),
        KeyType::Bf16 => bf16::from_bits(a as u16).total_cmp(&bf16::from_bits(b as u16)),
        KeyType::F32 => f32::from_bits(a as u32).total_cmp(&f32::from_bits(b as u32)),
        KeyType::F64 => f64::from_bits(a).total_cmp(&f64::from_bits(b)),
        _ => a.cmp(&b),
    }
}

fn float(key_type: KeyType, key: u64) -> Option<f64> {
    match key_type {
        KeyType::F16 => Some(f16::from_bits(key as u16).into()),
        KeyType::Bf16 => Some(bf16::from_bits(key as u16).into()),
        KeyType::F32 => Some(f32::from_bits(key as u32).into()),
        KeyType::F64 => Some(f64::from_bits(key)),
        _ => None,
    }
}

/// How many keys of its type come before this one: the order-preserving key, found by counting.
fn rank(key_type: KeyType, key: u64) -> i128 {
    let negatives = 1i128 << (key_type.bits() - 1);
    match key_type {
        KeyType::I16 => negatives + i128::from(key as i16),
        KeyType::I32 => negatives + i128::from(key as i32),
        KeyType::I64 => negatives + i128::from(key as i64),
        KeyType::F16 | KeyType::Bf16 | KeyType::F32 | KeyType::F64 => {
            let magnitude = i128::from(key) % negatives;
            if i128::from(key) < negatives { negatives + magnitude } else { negatives - 1 - magnitude }
        }
        _ => key.into(),
    }
}
