//! The public header, as `docs/shaders.md` describes it.

use crate::cases::{Case, Outcome, draw, exclusive_sums, rng, run_unguarded, sorted, sum};
use crate::shapes::{Shape, shapes};
use fastrand::Rng;

const ROUNDS: usize = 2;
const ROWS_OF_A_ROUND: usize = 5;

#[test]
fn sorts_and_scans_in_a_row() {
    let mut rng = rng();
    for shape in shapes() {
        let shader = match shape.items {
            2 => shader!("TestHeaderOf2Items"),
            4 => shader!("TestHeaderOf4Items"),
            8 => shader!("TestHeaderOf8Items"),
            _ => shader!("TestHeaderOf16Items"),
        };
        let mut cases = Vec::new();
        for count in [0, u32::MAX].into_iter().chain(shape.lengths()) {
            let mut sets = key_sets(shape, &mut rng);
            // Each sort finds in shared memory what one of another kind has left.
            rng.shuffle(&mut sets);
            let case = |rows: &[_]| Case { arguments: vec![count, rows.len() as u32], rows: rows.to_vec() };
            cases.extend(sets.chunks(ROUNDS).map(case));
        }
        for outcome in run_unguarded(&shader, shape, &[], cases) {
            (0..outcome.case.rows.len()).for_each(|round| check(shape, &outcome, round));
        }
    }
}

fn key_sets(shape: Shape, rng: &mut Rng) -> Vec<Vec<u32>> {
    let tile = shape.tile();
    let leading_bits = 32 - tile.ilog2();
    let mut sets = vec![
        draw(tile, |_| rng.u32(..)),
        draw(tile, |_| u32::MAX),
        draw(tile, |_| [0, u32::MAX][rng.usize(..2)]),
        draw(tile, |slot| slot),
        draw(tile, |slot| u32::MAX - slot * 100_003),
        draw(tile, |_| 1000 + rng.u32(..16)),
        draw(tile, |_| rng.u32(..) & rng.u32(..) & rng.u32(..) & rng.u32(..)),
        // The widest range that a word holds whole, and the next.
        draw(tile, |_| 77 + rng.u32(..1 << leading_bits)),
        draw(tile, |_| 77 + rng.u32(..2 << leading_bits)),
        // An outlier leaves the other keys to their last bits.
        draw(tile, |slot| if slot == 1 { u32::MAX } else { rng.u32(..3 * tile) }),
    ];
    // Chains that tie on their leading bits: descending, and with equal keys. Long ones outlast the repair.
    for chain in [2, 3, 5, 8, 9, 10, 14] {
        let leading = draw(tile, |index| if index == 0 { 0 } else { rng.u32(..) & !(tile - 1) });
        sets.push(draw(tile, |slot| leading[(slot / chain) as usize] + chain - 1 - slot % chain));
        sets.push(draw(tile, |slot| leading[(slot % (tile / chain)) as usize] + rng.u32(..3)));
    }
    sets
}

fn check(shape: Shape, outcome: &Outcome, round: usize) {
    let [count, _] = outcome.arguments();
    let (keys, row) = (outcome.given(round, shape.tile()), round * ROWS_OF_A_ROUND);
    let mut positions = draw(count.min(shape.tile()), |position| position);
    positions.sort_by_key(|&position| keys[position as usize]);
    outcome.expect("the keys of vksWorkgroupSort", row, positions.iter().map(|&position| keys[position as usize]));
    outcome.expect("the positions of vksWorkgroupSort", row + 1, positions);

    let values = outcome.given(round, shape.group);
    outcome.expect("vksWorkgroupScan", row + 2, exclusive_sums(values));
    outcome.expect_in_all("the total of vksWorkgroupScan", row + 3, sum(values));
    outcome.expect("vksSubgroupSort", row + 4, keys.chunks((shape.lanes * shape.items) as usize).flat_map(sorted));
}
