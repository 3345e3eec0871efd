//! Offsets from sorted keys.

use crate::stage::{Counted, Trial, random_words};
use fastrand::Rng;
use std::ops::Range;
use vksort::StepDesc;

/// Puts each number in the `bits` of a key whose other bits are noise.
fn check_in(key_bytes: u32, bits: Range<u32>, numbers: &[u32], segments: u32, counted: Counted) {
    let mut rng = Rng::with_seed(1);
    let mask = ((1u128 << bits.end) - (1u128 << bits.start)) as u64;
    let key = |&number: &u32| rng.u64(..) & !mask | (u128::from(number) << bits.start) as u64;
    let keys = numbers.iter().map(key);
    let words: Vec<_> = match key_bytes {
        4 => keys.map(|key| key as u32).collect(),
        _ => keys.flat_map(|key| [key as u32, (key >> 32) as u32]).collect(),
    };
    let mut right = vec![0; segments as usize + 1];
    for &number in numbers[..counted.effective()].iter().filter(|&&number| number < segments) {
        right[number as usize + 1] += 1;
    }
    (1..right.len()).for_each(|segment| right[segment] += right[segment - 1]);
    let desc = StepDesc::offsets(numbers.len() as u32, key_bytes, bits, segments);
    Trial::new(desc, counted, &words, key_bytes as usize / 4).with_output(3, right).check();
}

fn check(numbers: &[u32], segments: u32) {
    check_in(4, 0..32, numbers, segments, Counted::Host(numbers.len() as u32));
}

fn sorted(len: u32, below: u64) -> Vec<u32> {
    let mut numbers = random_words(len, below, 2);
    numbers.sort_unstable();
    numbers
}

#[test]
fn every_kind_of_count() {
    for (keys, segments) in [(0, 0), (0, 70), (1, 1), (9, 0), (256, 31), (257, 32), (4097, 33), (20_000, 700)] {
        // Some keys lie past the last segment.
        let numbers = sorted(keys, u64::from(segments) + 3);
        for counted in Counted::variants(keys) {
            check_in(4, 0..32, &numbers, segments, counted);
        }
    }
}

#[test]
fn any_bits_of_keys_and_records() {
    let narrow = [0..7, 9..20, 25..32, 5..5, 32..32].map(|bits| (4, bits));
    let wide = [0..7, 0..32, 28..36, 32..45, 32..64, 57..64, 1..33, 64..64].map(|bits| (8, bits));
    for (key_bytes, bits) in narrow.into_iter().chain(wide) {
        let mut numbers = sorted(3000, 100.min(1 << bits.len()));
        numbers.push(((1u64 << bits.len()) - 1) as u32);
        check_in(key_bytes, bits, &numbers, 100, Counted::Host(3001));
    }
}

/// A workgroup reads its keys if they are few, and otherwise searches among them.
#[test]
fn segments_that_are_read_and_that_are_searched() {
    for keys in [16_000, 17_000, 32_000, 34_000, 150_000] {
        check(&sorted(keys, 32), 40);
    }
    let mut crowded = [sorted(100_000, 3), sorted(20_000, 5000)].concat();
    crowded.sort_unstable();
    check(&crowded, 5000);
    check_in(8, 30..43, &crowded, 5000, Counted::Gpu { stored: 119_000, bound: 120_000 });
}

/// Each of these would pass lavapipe's budget of 65,535 iterations if one invocation walked it.
#[test]
fn long_gaps_and_runs() {
    const SEGMENTS: u32 = 70_000;
    for only in [0, 34_567, SEGMENTS - 1, u32::MAX] {
        check(&vec![only; 70_000], SEGMENTS);
    }
    check(&[1, SEGMENTS - 2], SEGMENTS);
}

/// With this many segments a workgroup writes a whole tile of offsets.
#[test]
fn whole_tiles() {
    const SEGMENTS: u32 = (1 << 20) + 5000;
    let mut numbers = [sorted(200_000, SEGMENTS.into()), sorted(70_000, 2000)].concat();
    numbers.sort_unstable();
    check(&numbers, SEGMENTS);
}

#[test]
fn unsorted_keys_touch_nothing_outside() {
    let descending: Vec<_> = (0..70_000).rev().collect();
    for keys in [random_words(70_000, 3000, 3), random_words(70_000, 1 << 32, 4), descending] {
        let desc = StepDesc::offsets(70_000, 4, 0..32, 3000);
        Trial::new(desc, Counted::Host(70_000), &keys, 1).with_any_output(3001).check();
    }
}
