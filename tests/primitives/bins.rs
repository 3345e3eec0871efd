//! The sort by bins, which may give up.

use crate::cases::{Case, Outcome, draw, rng, run, sorted};
use crate::shapes::even_and_odd_shapes;

/// Enough for uniform words with any number of items.
const MANY_PHASES: u32 = 40;

#[test]
fn bins_sort_or_give_up_on_a_crowd() {
    let mut rng = rng();
    for shape in even_and_odd_shapes() {
        let (mut even, mut crowded) = (Vec::new(), Vec::new());
        for [length, fitted] in shape.tiles() {
            // Around one bin for each value, where merging is left out.
            let bins = length.div_ceil(shape.items) * (shape.items | 1);
            let few =
                [0, 1, bins / 2, bins - 2, bins - 1, bins, 2 * bins].into_iter().flat_map(|it| [(it, 1), (it, 7)]);
            for (most, low_bit) in few.chain([(bins / 2, 0), (0xFFFF, 0), (1 << 31, 0), (u32::MAX, 0), (0xFF_FFFF, 8)])
            {
                let word = |value: u32| value << low_bit | 0x55 & ((1 << low_bit) - 1);
                let mut words = draw(shape.tile(), |_| word(rng.u32(..=most)));
                words[rng.usize(..length as usize)] = word(most);
                even.push(Case {
                    arguments: vec![length, fitted, word(most), low_bit, MANY_PHASES],
                    rows: vec![words],
                });
            }
            // A descending crowd in one bin takes all the phases that its length is given. Some are too long.
            for phases in (2..=11).cycle().take(20) {
                let crowd = rng.u32(1..=(phases + 1) * shape.items / 2);
                let start = rng.u32(1 << 20..);
                let words = draw(shape.tile(), |slot| if slot < crowd { start - slot } else { rng.u32(..) });
                crowded.push(Case { arguments: vec![length, fitted, u32::MAX, 0, phases], rows: vec![words] });
            }
        }
        let must_sort = even.len();
        even.extend(crowded);
        let outcomes = run(&shader!("TestBins"), shape, &[], even);
        let did_sort: Vec<_> = outcomes.iter().map(check).collect();
        for (outcome, &did_sort) in outcomes.iter().zip(&did_sort).take(must_sort) {
            outcome.require(did_sort, "it gave up on evenly spread words");
        }
        assert!(did_sort[must_sort..].contains(&true) && did_sort.contains(&false), "the crowds are all alike");
    }
}

/// Returns whether it sorted.
fn check(outcome: &Outcome) -> bool {
    let [length, _, _, _, _] = outcome.arguments();
    let did_sort = outcome.row(0, 1) == [1];
    outcome.expect_in_all("the verdict of vksSortByBins", 0, did_sort.into());
    if did_sort {
        outcome.expect("vksSortByBins", 1, sorted(outcome.given(0, length)));
    }
    did_sort
}

/// However many merges it may take. It takes ballots, and a band whose items lie at least 32 slots apart.
#[test]
fn bins_give_up_early_on_keys_that_repeat() {
    for shape in even_and_odd_shapes() {
        let words = draw(shape.tile(), |slot| (slot % 2) << 31 | slot);
        let case = Case { arguments: vec![shape.lanes * shape.items, 0, u32::MAX, 0, u32::MAX], rows: vec![words] };
        let outcomes = run(&shader!("TestBins"), shape, &[], vec![case]);
        let band = if shape.items % 2 == 1 { shape.items } else { 2 + 2 * u32::from(shape.items % 8 == 0) };
        let sees_repeats = shape.native && (band - 1) * shape.lanes >= 32;
        outcomes[0].require(check(&outcomes[0]) != sees_repeats, "it gives up just where it can see the repeats");
    }
}
