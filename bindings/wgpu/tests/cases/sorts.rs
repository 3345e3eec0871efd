//! Sorts that reach every layout, width of key and algorithm.

use super::{Gpu, PLACEMENTS, check_prepared};
use anyhow::Result;
use vksort::oracle::case::Case;
use vksort::oracle::keys::Distribution;
use vksort::oracle::random::case_of;
use vksort::{
    Count, CountSource, Destination, FloatOrder, KeyType, KeyWord, Layout, Order, Payload, Segments, SortDesc,
};

/// Each description comes with four consecutive seeds, and so in every placement. The last two have random counts.
pub fn sorts() -> Vec<Case> {
    let cases = |(desc, seed): (SortDesc, u64)| {
        [
            Case::new(desc, Distribution::Uniform, seed),
            Case::new(desc, Distribution::FewDistinct, seed + 1),
            Case::new(desc, Distribution::Specials, seed + 2),
            Case::new(desc, Distribution::Clusters, seed + 3),
            case_of(desc, seed),
            case_of(desc, seed + 1),
        ]
    };
    descriptions().into_iter().zip((0..).step_by(4)).flat_map(cases).collect()
}

fn descriptions() -> Vec<SortDesc> {
    let (gpu, output) = (CountSource::Gpu, Destination::Output);
    let bare = SortDesc::new(20_000, KeyType::U32);
    let pairs = bare.with_payload(Payload::Values32);
    let depths = SortDesc::new(20_000, KeyType::F32).with_order(Order::Descending).with_payload(Payload::Indices);
    let wide = SortDesc::new(9000, KeyType::F64).with_payload(Payload::Values64).with_float_order(FloatOrder::NumPy);
    let halves = SortDesc::new(9001, KeyType::F16).with_payload(Payload::Indices);
    let records = SortDesc::new(5000, KeyType::I32).with_payload(Payload::Record(KeyWord::Second));
    let top = depths.with_destination(Destination::PayloadOnly);
    vec![
        pairs.with_capacity(3),
        pairs,
        pairs.with_bits(3..11),
        depths.with_count_source(gpu),
        wide.with_destination(output),
        halves,
        halves.with_destination(output).with_layout(Layout::Chunks(33)),
        records.with_layout(Layout::Chunks(200)).with_count_source(gpu),
        bare.with_layout(Layout::Chunks(32)),
        pairs.with_layout(Layout::CountedChunks(100)),
        pairs.with_layout(Layout::Chunks(3000)),
        pairs.with_layout(Layout::Segments(Segments::offsets(17_000))),
        pairs.with_capacity(1000).with_layout(Layout::Segments(Segments::ranges(40, 2).with_count_source(gpu))),
        top.with_capacity(1000).with_layout(Layout::Segments(Segments::offsets(30))).with_top_k(5),
        top.with_layout(Layout::Chunks(256)).with_top_k(4),
        top.with_top_k(10),
        top.with_top_k(2500).with_count_source(gpu),
    ]
}

/// One prepared sort takes rows of several lengths, with and without a top-k.
pub async fn check_shapes(gpu: &Gpu) -> Result<()> {
    let most = SortDesc::new(1 << 16, KeyType::F32)
        .with_payload(Payload::Indices)
        .with_destination(Destination::PayloadOnly)
        .with_layout(Layout::Chunks(5000))
        .with_top_k(5000);
    let prepared = gpu.sorter.prepare_shapes_async(&most).await?;
    let shapes = [(700, 2, 2), (90, 13, 1), (9, 600, 600), (3, 5000, 20), (2, 4999, 3000), (3, 2000, 2000)];
    for ((rows, length, k), placement) in shapes.into_iter().zip(PLACEMENTS.into_iter().cycle()) {
        let desc = most.with_capacity(rows * length).with_layout(Layout::Chunks(length)).with_top_k(k);
        let case = Case::new(desc, Distribution::RoundedNormal, length.into());
        check_prepared(gpu, &prepared, &case, Count::rows(rows, length).with_top_k(k), placement).await?;
    }
    Ok(())
}
