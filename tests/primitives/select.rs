//! The selection of a tile's least words.

use crate::cases::{Case, draw, rng, run};
use crate::shapes::{around, shapes};

#[test]
fn lesser_keys_are_chosen_and_the_last_wanted_ones_stay_open() {
    let mut rng = rng();
    for shape in shapes() {
        let mut cases = Vec::new();
        for length in around(&[1, shape.group, shape.tile()], shape.tile()) {
            // Spread keys, keys that only the second word tells apart, many ties, and all equal.
            for masks in [[u32::MAX; 2], [1 << 31, u32::MAX], [0x8001_0001, 3], [0, 0]] {
                let rows = Vec::from(masks.map(|mask| draw(length, |_| rng.u32(..) & mask)));
                for wanted in [1, rng.u32(1..=length), length] {
                    cases.push(Case { arguments: vec![length, wanted], rows: rows.clone() });
                }
            }
        }
        for outcome in run(&shader!("TestSelect"), shape, &[], cases) {
            let [length, wanted] = outcome.arguments();
            let keys = Vec::from_iter(outcome.given(0, length).iter().zip(outcome.given(1, length)));
            let last = *keys.clone().select_nth_unstable(wanted as usize - 1).1;
            let states = keys.iter().map(|&key| 2 * u32::from(key < last) + u32::from(key == last));
            outcome.expect("the chosen and the open items", 0, states.chain(std::iter::repeat(0)));
            outcome.expect_in_all("wanted", 1, wanted - keys.iter().filter(|&&key| key < last).count() as u32);
        }
    }
}
