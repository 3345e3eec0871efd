//! No legal policy changes a result.

use crate::common::oracle::case::Case;
use crate::common::oracle::draw::pick;
use crate::common::oracle::internals::random_row;
use crate::common::oracle::keys::Distribution;
use crate::common::oracle::stage;
use crate::common::{context, context_with, expect_right, placement, settings};
use crate::shapes::{keys, pairs, wide_pairs};
use anyhow::Context as _;
use fastrand::Rng;
use vksort::{CountSource, Destination, Layout, Segments, SortDesc};

/// Each algorithm once. The row decides which takes which.
fn sorts(element: SortDesc, tile: u32, rng: &mut Rng) -> [SortDesc; 6] {
    let source = pick(&[CountSource::Host, CountSource::Gpu], rng);
    let desc = element.with_capacity(rng.u32(2 * tile..20 * tile)).with_count_source(source);
    [
        desc,
        desc.with_bits(2..rng.u32(3..20)),
        desc.with_layout(Layout::Chunks((rng.u32(..tile) >> rng.u32(..8)) + 2)),
        desc.with_layout(Layout::Chunks(rng.u32(tile + 1..2 * tile))),
        desc.with_layout(Layout::Segments(Segments::offsets(rng.u32(1..200) >> rng.u32(..4)))),
        desc.with_destination(Destination::Output).with_top_k(rng.u32(1..100)),
    ]
}

#[test]
fn random_rows_give_the_same_bytes() {
    let (first, most_items) = (settings::number("SEED", 0), settings::number("MAX_ITEMS", 4) as u32);
    for seed in first..first + settings::number("ROWS", 2) {
        let (row, rng) = (random_row(context().sorter(), most_items, seed), &mut Rng::with_seed(seed));
        let tile = row.iter().filter(|(name, _)| name.starts_with("largest.")).map(|(_, value)| value).product();
        let (tuned, element) = (context_with(&row), [pairs(0), keys(0), wide_pairs(0)][seed as usize % 3]);
        let replay = || format!("only this row: VKSORT_TEST_SEED={seed} VKSORT_TEST_ROWS=1\n{row:?}");
        for desc in sorts(element, tile, rng) {
            for distribution in [Distribution::Uniform, Distribution::And(4), Distribution::Clusters] {
                let case = Case::new(desc, distribution, seed);
                expect_right(&tuned, stage::check(&tuned, &case, placement(&case)).with_context(replay));
            }
        }
    }
}
