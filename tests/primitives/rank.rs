//! One step of a counting sort.

use crate::cases::{Case, Outcome, POISON, draw, rng, run, sorted};
use crate::shapes::{Shape, even_and_odd_shapes};

const UNSTABLE_VALUES: u32 = 16;

#[test]
fn slots_follow_the_digits() {
    let mut rng = rng();
    for shape in even_and_odd_shapes() {
        // As `VKS_COUNTER_WORDS`.
        let spare_cells = if shape.items % 2 == 1 { (shape.tile() / 32).max(shape.lanes) } else { shape.group };
        let own_counters = (shape.items | 1).min(if shape.group > 256 { 7 } else { 9 });
        let most_values = (own_counters * shape.group).min(shape.tile() + spare_cells + 1 - shape.lanes);
        let mut cases = Vec::new();
        for [length, fitted] in shape.tiles() {
            for values in [1, 3, shape.items + 1, most_values / 5, most_values / 3, most_values - 1, most_values] {
                let random = draw(shape.tile(), |_| rng.u32(..values));
                // Some subgroups have one digit, and others two.
                let steps = draw(shape.tile(), |slot| (3 - slot * 3 / shape.tile()) % values);
                let all_last = vec![values - 1; shape.tile() as usize];
                let crowded = draw(shape.tile(), |_| if rng.u32(..4) == 0 { rng.u32(..values) } else { values / 2 });
                let case = |digits| Case { arguments: vec![length, fitted, values], rows: vec![digits] };
                cases.extend([random, steps, all_last, crowded].map(case));
            }
        }
        let outcomes = run(&shader!("TestRank"), shape, &[], cases);
        for outcome in &outcomes {
            let [_, _, values] = outcome.arguments();
            check(shape, outcome, values, true, 0);
            check(shape, outcome, values.min(UNSTABLE_VALUES), false, 2);
        }
        // Only native subgroups look for a crowd.
        let has_crowd = |outcome: &Outcome| outcome.row(4, shape.group).contains(&1);
        let kinds = [0, 3].map(|kind| outcomes.iter().skip(kind).step_by(4).filter(|it| has_crowd(it)).count());
        assert!(if shape.native { kinds[0] < kinds[1] } else { kinds == [0, 0] }, "{kinds:?} crowds for {shape:?}");
    }
}

fn check(shape: Shape, outcome: &Outcome, values: u32, stable: bool, row: usize) {
    let [length, fitted, _] = outcome.arguments();
    let digits: Vec<_> = outcome.given(0, length).iter().map(|digit| digit % values).collect();
    let slots = outcome.row(row, length);
    outcome.require(sorted(slots) == draw(length, |slot| slot), format_args!("{slots:?} is no permutation"));
    // A fitted tile does not hold all its unused slots.
    let is_unused = |slot| slot >= length && (fitted == 0 || outcome.row(row, slot + 1)[slot as usize] != POISON);
    outcome.expect_some("unused slots", row, (0..shape.tile()).map(|slot| is_unused(slot).then_some(slot)));

    // Slots that may be served in any order: one item of native lanes, or all of an emulated subgroup, whose lanes
    // do not keep step. In a fitted tile, that one's share depends on the length.
    let unordered = match (stable, shape.native, fitted) {
        (true, true, _) => shape.lanes,
        (true, false, 0) => shape.lanes * shape.items,
        _ => shape.tile(),
    };
    let mut placed = vec![(0, 0); length as usize];
    for (origin, &slot) in slots.iter().enumerate() {
        placed[slot as usize] = (digits[origin], origin as u32 / unordered);
    }
    outcome.require(placed.is_sorted(), format_args!("digits and origins are out of order: {placed:?}"));

    let below = |value| placed.partition_point(|&(digit, _)| digit < value) as u32;
    outcome.expect("vksItemsBelowDigit", row + 1, draw(shape.tile(), below));
}
