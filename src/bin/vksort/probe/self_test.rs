//! The short self-test: one sort of each kind.

use super::Verdict;
use super::facts::Facts;
use rayon::prelude::*;
use vksort::KeyType::{F32, I32, U32, U64};
use vksort::headless::Context;
use vksort::oracle::case::Case;
use vksort::oracle::keys::Distribution;
use vksort::oracle::stage::{self, Placement};
use vksort::{CountSource, Destination, Layout, Order, Payload, Segments, SortDesc};

/// Too many for any device to sort on chip.
const KEYS: u32 = 50_021;

pub fn run(context: &Context) -> Verdict {
    let of = |key_type| SortDesc::new(KEYS, key_type);
    let scores = of(F32).with_order(Order::Descending).with_payload(Payload::Indices);
    let sorts = [
        (of(U32).with_layout(Layout::Chunks(256)), Distribution::Uniform),
        (of(U64), Distribution::Clusters),
        (scores.with_count_source(CountSource::Gpu), Distribution::NearZero),
        (of(U32).with_bits(4..20).with_payload(Payload::Values32), Distribution::Uniform),
        (of(I32).with_layout(Layout::Segments(Segments::offsets(200))), Distribution::LogUniform),
        (scores.with_destination(Destination::Output).with_top_k(40), Distribution::Specials),
    ];
    let failure = |&(desc, distribution)| {
        let error = stage::check(context, &Case::new(desc, distribution, 1), Placement::Crowded).err()?;
        Some(format!("{error:#}"))
    };
    let mut facts = Facts::default();
    facts.add("sorts", sorts.len());
    Verdict { facts, failures: sorts.par_iter().filter_map(failure).collect() }
}
