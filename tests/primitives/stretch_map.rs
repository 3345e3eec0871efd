//! The map from slots to the indices of many stretches.

use crate::cases::{Case, draw, rng, run, sum};
use crate::shapes::{around, shapes};

const ROUNDS: u32 = 2;
const LONGEST_STRETCH: u32 = 1 << 13;

#[test]
fn slots_map_to_the_indices_of_their_stretches() {
    let mut rng = rng();
    for shape in shapes() {
        let (tile, at_once) = (shape.tile(), shape.group.min(512));
        let mut cases = Vec::new();
        for stretches in around(&[1, shape.lanes, at_once], at_once) {
            let count = ROUNDS * stretches;
            for (least, most) in [(0, 0), (0, 1), (1, 1), (0, 9), (32, 32), (0, 300), (0, tile), (0, LONGEST_STRETCH)] {
                let rows = vec![draw(count, |_| rng.u32(..1 << 31)), draw(count, |_| rng.u32(least..=most))];
                let total = sum(&rows[1]);
                for skip in [0, rng.u32(..=total), total.saturating_sub(tile)] {
                    cases.push(Case { arguments: vec![stretches, skip], rows: rows.clone() });
                }
            }
        }
        for outcome in run(&shader!("TestStretchMap"), shape, &[], cases) {
            let [stretches, skip] = outcome.arguments();
            let [firsts, lengths] = [0, 1].map(|row| outcome.given(row, ROUNDS * stretches));
            let mapped = [sum(lengths) - skip, lengths.iter().filter(|&&length| length > 0).count() as u32];
            outcome.expect("the counts of vksMapStretches", 0, draw(shape.group, |i| mapped[i as usize % 2]));
            let indices = firsts.iter().zip(lengths).flat_map(|(&first, length)| first..first + length);
            outcome.expect("vksMappedIndex", 1, indices.skip(skip as usize));
        }
    }
}
