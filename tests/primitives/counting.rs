//! The counting sort, and the repair that makes it stable whatever the order of atomics.

use crate::cases::{Case, Outcome, draw, rng, run, sorted};
use crate::shapes::{Shape, even_and_odd_shapes};
use fastrand::Rng;

/// The most words that are all out of order. lavapipe would end the loops of a longer repair.
const LONGEST_DISORDER: usize = 100;

#[test]
fn counting_sorts_and_settling_repairs_any_order() {
    let mut rng = rng();
    for shape in even_and_odd_shapes() {
        let low_bit = shape.tile().next_power_of_two().ilog2();
        let mut cases = Vec::new();
        for [length, fitted] in shape.tiles() {
            // The shader's digits have 4 bits.
            for (kind, bits) in [0, 1, 4, 5, 8, 32 - low_bit].into_iter().enumerate() {
                let high_bit = low_bit + bits;
                let above = rng.u32(..).checked_shl(high_bit).unwrap_or(0);
                let words = draw(shape.tile(), |slot| above | rng.u32(..1 << bits) << low_bit | slot);
                // Unused words would come first, if they were not left alone.
                let mut ascending = sorted(&draw(length, |_| rng.u32(1..=2 * length)));
                ascending.resize(shape.tile() as usize, 0);
                let rows = vec![words, ascending, disorder(shape, length, kind, &mut rng)];
                cases.push(Case { arguments: vec![length, fitted, low_bit, high_bit], rows });
            }
        }
        let outcomes = run(&shader!("TestCounting"), shape, &[], cases);
        outcomes.iter().for_each(check);
        assert!(outcomes.iter().any(|outcome| outcome.row(3, 1) == [1]), "no case was out of order");
    }
}

/// Where vksPlace puts each slot's word.
fn disorder(shape: Shape, length: u32, kind: usize, rng: &mut Rng) -> Vec<u32> {
    let mut slots = draw(shape.tile(), |slot| slot);
    let used = &mut slots[..length as usize];
    let last = used.len() - 1;
    match kind {
        0 => {}
        1 => used.swap(0, 1.min(last)),
        2 => used.swap(last.saturating_sub(1), last),
        // As if atomics served the lanes backwards.
        3 => used.chunks_mut(shape.lanes as usize).for_each(<[u32]>::reverse),
        4 => used[last.saturating_sub(LONGEST_DISORDER)..].rotate_left(1),
        _ => used.chunks_mut(LONGEST_DISORDER).for_each(|chunk| rng.shuffle(chunk)),
    }
    slots
}

fn check(outcome: &Outcome) {
    let [length, _, _, _] = outcome.arguments();
    let expected = sorted(outcome.given(0, length));
    outcome.expect("the words of vksSortByCounting", 0, expected.clone());
    outcome.expect("the cells of vksSortByCounting", 1, expected);

    let ascending = outcome.given(1, length);
    let mut placed = ascending.to_vec();
    for (&word, &slot) in ascending.iter().zip(outcome.given(2, length)) {
        placed[slot as usize] = word;
    }
    outcome.expect_in_all("the verdict of vksSettle", 3, (placed != ascending).into());
    outcome.expect("vksPlace", 2, placed);
    outcome.expect("the words of vksSettle", 4, ascending.to_vec());
    outcome.expect("the cells of vksSettle", 5, ascending.to_vec());
}
