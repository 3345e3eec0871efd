//! The map from slots to the indices of many stretches.

use crate::cases::{Case, draw, rng, run, sum};
use crate::shapes::even_and_odd_shapes;

const ROUNDS: u32 = 2;
/// As `VKS_OWN_STRETCHES`.
const OWN_STRETCHES: usize = 4;
const LONGEST_STRETCH: u32 = 1 << 13;

#[test]
fn slots_map_to_the_indices_of_their_stretches() {
    let mut rng = rng();
    for shape in even_and_odd_shapes() {
        let tile = shape.tile();
        let mut cases = Vec::new();
        for invocations in shape.invocation_counts() {
            let count = ROUNDS * invocations;
            for (least, most) in [(0, 0), (0, 1), (1, 1), (0, 9), (32, 32), (0, 300), (0, tile), (0, LONGEST_STRETCH)] {
                // Rows of first indices and of lengths take turns.
                let stretches = |_| [draw(count, |_| rng.u32(..1 << 31)), draw(count, |_| rng.u32(least..=most))];
                let rows: Vec<_> = (0..OWN_STRETCHES).flat_map(stretches).collect();
                let total: u32 = rows.iter().skip(1).step_by(2).map(|lengths| sum(lengths)).sum();
                for skip in [0, rng.u32(..=total), total.saturating_sub(tile)] {
                    cases.push(Case { arguments: vec![invocations, skip], rows: rows.clone() });
                }
            }
        }
        for outcome in run(&shader!("TestStretchMap"), shape, &[], cases) {
            let ([invocations, skip], rows) = (outcome.arguments(), &outcome.case.rows);
            let of_invocation = |own: usize| rows.chunks(2).map(move |rows| rows[0][own]..rows[0][own] + rows[1][own]);
            let stretches = (0..(ROUNDS * invocations) as usize).flat_map(of_invocation);
            let total: usize = stretches.clone().map(|stretch| stretch.len()).sum();
            outcome.expect_in_all("the total of vksMapStretches", 0, total as u32 - skip);
            outcome.expect("vksMappedIndex", 1, stretches.flatten().skip(skip as usize));
        }
    }
}
