//! The binary search for many keys.

use crate::cases::{Case, Outcome, rng, run};
use crate::shapes::{Shape, around, even_and_odd_shapes};
use fastrand::Rng;

const WIDE_CAPACITY: u32 = 8;

#[test]
fn keys_find_the_last_threshold_that_they_reach() {
    let mut rng = rng();
    for shape in even_and_odd_shapes() {
        let capacity = 1 << shape.tile().ilog2();
        let mut cases = Vec::new();
        // Each halving skips a step of the search, up to three.
        for entries in around(&[1, 32, capacity / 8, capacity / 4, capacity / 2, capacity], capacity) {
            for wide_entries in 1..=WIDE_CAPACITY {
                // Every other case has equal thresholds.
                let bits = if wide_entries % 2 == 0 { u64::MAX } else { 0x8000_0001_8000_0003 };
                let narrow = rows(shape, entries, bits & 0xFFFF_FFFF, &mut rng);
                let rows = [narrow, rows(shape, wide_entries, bits, &mut rng)].concat();
                cases.push(Case { arguments: vec![entries, wide_entries], rows });
            }
        }
        for outcome in run(&shader!("TestSearch"), shape, &[capacity], cases) {
            let [entries, wide_entries] = outcome.arguments();
            check(shape, &outcome, capacity, entries, false);
            check(shape, &outcome, WIDE_CAPACITY, wide_entries, true);
        }
    }
}

/// The low and high words of the thresholds, and of keys on them, beside them and at both ends.
fn rows(shape: Shape, entries: u32, bits: u64, rng: &mut Rng) -> Vec<Vec<u32>> {
    let mut thresholds: Vec<_> = (0..entries).map(|_| rng.u64(..) & bits).collect();
    thresholds.sort_unstable();
    let near = |_| thresholds[rng.usize(..thresholds.len())].wrapping_add_signed(rng.i64(-1..=1));
    let keys: Vec<_> = [0, u64::MAX].into_iter().chain((2..shape.tile()).map(near)).collect();
    let halves = |keys: &[u64]| [0, 32].map(|shift| keys.iter().map(|key| (key >> shift) as u32).collect::<Vec<_>>());
    [halves(&thresholds), halves(&keys)].concat()
}

fn check(shape: Shape, outcome: &Outcome, capacity: u32, entries: u32, wide: bool) {
    let (given, result, all_ones) = if wide { (4, 2, u64::MAX) } else { (0, 0, u32::MAX.into()) };
    let keys = |row, count| -> Vec<_> {
        let halves = outcome.given(row, count).iter().zip(outcome.given(row + 1, count));
        halves.map(|(&low, &high)| (u64::from(high) << 32 | u64::from(low)) & all_ones).collect()
    };
    let mut thresholds = keys(given, entries);
    thresholds.resize(entries.next_power_of_two().max(capacity / 8) as usize, all_ones);
    let places = outcome.row(result + 1, thresholds.len() as u32);
    let are_close = places.iter().zip(0..).all(|(&place, entry)| place <= entry + 32);
    outcome.require(are_close && places.is_sorted_by(|a, b| a < b), format_args!("the places are {places:?}"));
    let reached = |key| places[thresholds[1..].partition_point(|&threshold| threshold <= key)];
    outcome.expect("vksSearch", result, keys(given + 2, shape.tile()).into_iter().map(reached));
}
