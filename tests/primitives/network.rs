//! The bitonic network: in registers, between lanes and through shared memory.

use crate::cases::{Case, draw, rng, run, sorted};
use crate::shapes::{Shape, shapes};

#[test]
fn runs_of_a_power_of_two() {
    for shape in shapes() {
        // Steps of both kinds, at any width.
        let shuffle_bits = (shape.lanes.ilog2() - 1).min(3);
        check(shape, shuffle_bits, shape.tile().ilog2());
    }
}

#[test]
fn runs_of_three_times_a_power_of_two() {
    for shape in shapes() {
        // Shuffles must serve all steps, so a run stays within a subgroup.
        let items = if shape.tile() >= 1024 { shape.items / 2 * 3 } else { shape.items / 4 * 3 }.max(6);
        let lane_bits = shape.lanes.ilog2();
        check(Shape { items, ..shape }, lane_bits, (items / 3).ilog2() + lane_bits);
    }
}

fn check(shape: Shape, shuffle_bits: u32, most_levels: u32) {
    let mut rng = rng();
    let written_merges = if shape.native && shape.lanes >= 8 && shape.items > 4 { 6 } else { 0 };
    let mut cases = Vec::new();
    for levels in 0..=most_levels {
        // A network that sorts all zeroes and ones sorts anything, so those find its faults best.
        let mut rows: Vec<_> = (1..8).map(|ones| draw(shape.tile(), |_| u32::from(rng.u32(..8) < ones))).collect();
        rows.push(draw(shape.tile(), |_| rng.u32(..)));
        rows.push(draw(shape.tile(), |slot| u32::MAX - slot));
        cases.extend(rows.into_iter().map(|words| Case { arguments: vec![levels, 1], rows: vec![words] }));
    }
    for outcome in run(&shader!("TestNetwork"), shape, &[shuffle_bits, written_merges], cases) {
        let [levels, _] = outcome.arguments();
        let run_length = if shape.items.is_multiple_of(3) { 3 } else { 1 } << levels;
        outcome.expect("vksSortByNetwork", 0, outcome.given(0, shape.tile()).chunks(run_length).flat_map(sorted));
    }
}
