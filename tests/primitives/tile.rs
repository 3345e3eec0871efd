//! A tile's two layouts, its scan, its permutations, and the spread of its keys.

use crate::cases::{Case, Outcome, POISON, draw, exclusive_sums, permutation, rng, run, sum};
use crate::shapes::{Shape, even_and_odd_shapes};
use fastrand::Rng;

#[test]
fn layouts_scans_permutations_and_spreads() {
    let mut rng = rng();
    for shape in even_and_odd_shapes() {
        let mut cases = Vec::new();
        for [length, fitted] in shape.tiles() {
            // Two fields with a gap, and with the widest high word that is joined to the low one, and the next.
            let fields = [0xFF_0000_0FF0, 1 << 50 | 0xFF, 1 << 50 | 1 << 32 | 0xFF];
            for varying_bits in [0, 0xFF0, 0xFFFF_FFFF, 0xF00 << 32, 0x3_8000_0000, u64::MAX].into_iter().chain(fields)
            {
                for (words, finds_low_bit) in [(1, 0), (1, 1), (2, 0), (2, 1)] {
                    // A scan takes whole blocks of the slots in use.
                    let blocks = rng.choice([0, length / shape.items / 2, length / shape.items]).unwrap();
                    let [low, high] = keys(shape, length, varying_bits, &mut rng);
                    let rows = vec![low, high, permutation(shape, length, &mut rng)];
                    cases.push(Case { arguments: vec![length, fitted, blocks, words, finds_low_bit], rows });
                }
            }
        }
        for outcome in run(&shader!("TestTile"), shape, &[], cases) {
            check_layouts_and_scan(shape, &outcome);
            check_permutations(&outcome);
            check_spread(shape, &outcome);
        }
    }
}

/// The low words and the high ones. Slots that are not in use repeat the first key.
fn keys(shape: Shape, length: u32, varying_bits: u64, rng: &mut Rng) -> [Vec<u32>; 2] {
    let other_bits = [0, u64::MAX, rng.u64(..)][rng.usize(..3)] & !varying_bits;
    let mut keys: Vec<_> = (0..length).map(|_| rng.u64(..) & varying_bits | other_bits).collect();
    keys.resize(shape.tile() as usize, keys[0]);
    [0, 32].map(|shift| keys.iter().map(|key| (key >> shift) as u32).collect())
}

fn check_layouts_and_scan(shape: Shape, outcome: &Outcome) {
    let [length, _, blocks, _, _] = outcome.arguments();
    outcome.expect("striped to blocked", 0, outcome.given(0, length).to_vec());
    outcome.expect("blocked to striped", 2, outcome.given(1, length).to_vec());
    outcome.expect("vksInUse", 1, draw(shape.tile(), |slot| if slot < length { 1 } else { POISON }));

    let (scanned, rest) = outcome.given(1, length).split_at((blocks * shape.items) as usize);
    outcome.expect("vksScanCells", 3, [&exclusive_sums(scanned), rest].concat());
    outcome.expect_in_all("the total of vksScanCells", 4, sum(scanned));
}

fn check_permutations(outcome: &Outcome) {
    let [length, _, _, words, _] = outcome.arguments();
    let slots = outcome.given(2, length);
    for word in 0..2 {
        let given = outcome.given(word, length);
        let (mut gathered, mut scattered) = (given.to_vec(), given.to_vec());
        for (own, &other) in slots.iter().enumerate().filter(|_| word < words as usize) {
            gathered[own] = given[other as usize];
            scattered[other as usize] = given[own];
        }
        outcome.expect("vksGather", 5 + word, gathered);
        outcome.expect("vksScatter", 7 + word, scattered);
    }
}

fn check_spread(shape: Shape, outcome: &Outcome) {
    let [length, _, _, words, finds_low_bit] = outcome.arguments();
    let (low, high) = (outcome.given(0, length), outcome.given(1, length));
    let bounds = |words: &[u32]| (*words.iter().min().unwrap(), *words.iter().max().unwrap());
    let (least_high, greatest_high) = if words == 2 { bounds(high) } else { (0, 0) };
    let is_joined = greatest_high - least_high <= finds_low_bit << 18;
    let (least_low, greatest_low) = if is_joined { bounds(low) } else { (0, u32::MAX) };
    let extent = [greatest_low - least_low, greatest_high - least_high];
    let low_word_bits = if finds_low_bit == 1 { 32 - extent[0].leading_zeros() } else { 32 };
    let joined = |low: u32, high: u32| u64::from(high) << low_word_bits | u64::from(low);
    let high_bit = 64 - joined(extent[0], extent[1]).leading_zeros();

    let halves = || low.iter().zip(high).map(|(&low, &high)| (low, high * (words - 1)));
    let keys = || halves().map(|(low, high)| u64::from(high) << 32 | u64::from(low));
    let zeroes = keys().map(u64::trailing_zeros).min().unwrap();
    let ones = keys().map(u64::trailing_ones).min().unwrap();
    let dropped_bits = if low_word_bits == 0 { 32 } else { 0 };
    let low_bit = finds_low_bit * zeroes.max(ones).saturating_sub(dropped_bits).min(high_bit);
    let fields = [least_low, least_high, extent[0], extent[1], low_word_bits, low_bit, high_bit];
    outcome.expect("vksMeasureSpread", 9, draw(shape.group, |i| fields[i as usize % 7]));

    let reduced = || halves().map(|(low, high)| joined(low - least_low, high - least_high));
    outcome.require(reduced().all(|key| key.trailing_zeros() >= low_bit) || !is_joined, "keys differ below low_bit");
    let shifts = (0..32 * words).cycle();
    let bits = reduced().zip(shifts).map(|(key, shift)| (shift < low_word_bits + 32).then_some((key >> shift) as u32));
    outcome.expect_some("vksReducedBits", 10, bits);
}
