//! A tile's two layouts, its scan, its permutations, and the spread of its keys.

use crate::cases::{Case, Outcome, POISON, draw, exclusive_sums, permutation, rng, run, sum};
use crate::shapes::{Shape, shapes};
use fastrand::Rng;

#[test]
fn layouts_scans_permutations_and_spreads() {
    let mut rng = rng();
    for shape in shapes() {
        let mut cases = Vec::new();
        for [length, fitted] in shape.tiles() {
            for varying_bits in [0, 0xFF0, 0xFFFF_FFFF, 0xF00 << 32, 0x3_8000_0000, u64::MAX] {
                for (words, finds_low_bit) in [(1, 0), (1, 1), (2, rng.u32(..2))] {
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
    let (least_low, greatest_low) = if least_high == greatest_high { bounds(low) } else { (0, u32::MAX) };
    let extent = [greatest_low - least_low, greatest_high - least_high];
    let high_bit = 64 - (u64::from(extent[1]) << 32 | u64::from(extent[0])).leading_zeros();

    let keys = || low.iter().zip(high).map(|(&low, &high)| u64::from(high * (words - 1)) << 32 | u64::from(low));
    let zeroes = keys().map(u64::trailing_zeros).min().unwrap();
    let ones = keys().map(u64::trailing_ones).min().unwrap();
    let low_bit = finds_low_bit * zeroes.max(ones).min(high_bit);
    let fields = [least_low, least_high, extent[0], extent[1], low_bit, high_bit];
    outcome.expect("vksMeasureSpread", 9, draw(shape.group, |i| fields[i as usize % 6]));
}
