//! The cases of `--shapes`. Each has a peer, which differs only in the second word of its name.

use super::case::{Case, Method};
use super::rows::{LONGEST_ROW, MOST_KEYS, Way};
use std::collections::BTreeSet;
use vksort::oracle::keys::Distribution;
use vksort::{Destination, KeyType, Order, Payload};

const BATCH_SORTS: u32 = 64;
const BATCH_PAIRS: u32 = 20_000;
/// A router's experts, a sampler's tokens, sparse attention's keys, and more than fits on chip.
const TOP_KS: [u32; 4] = [8, 40, 2048, 20_000];

/// Rows stay whole, so `max_keys` lowers their number or their length.
pub fn all(max_keys: u32) -> Vec<Case> {
    let most_keys = MOST_KEYS.min(max_keys);
    let edges = (0..=LONGEST_ROW.ilog2()).flat_map(|log| [(1 << log) - 1, 1 << log, (1 << log) + 1, 3 << log]);
    let lengths: BTreeSet<u32> = edges.filter(|length| (1..=LONGEST_ROW.min(most_keys)).contains(length)).collect();
    let shapes = lengths.into_iter().flat_map(|length| [(1, length), (most_keys / length, length)]);
    // One key alone is no sort.
    batches(max_keys).into_iter().chain(shapes.filter(|&shape| shape != (1, 1)).flat_map(of_shape)).collect()
}

fn batches(max_keys: u32) -> [Case; 2] {
    let sorts = BATCH_SORTS.min(max_keys);
    let length = BATCH_PAIRS.min(max_keys / sorts);
    [("together", Way::Together), ("in_turn", Way::InTurn)].map(|(name, way)| {
        let case = Case::new(format!("batch_{name}_u32_u32"), sorts * length, KeyType::U32).in_chunks(length);
        case.with_desc(|desc| desc.with_payload(Payload::Values32)).by(Method::Rows(way))
    })
}

fn of_shape((rows, length): (u32, u32)) -> Vec<Case> {
    let exact = ("exact", Method::Sort);
    let (any, any_k) = (("any", Method::Rows(Way::AnyShape)), ("any_k", Method::Rows(Way::AnyShapeAndK)));
    let new = |(way, method), kind: &str, key_type| {
        Case::new(format!("shape_{way}_{kind}"), rows * length, key_type).in_chunks(length).by(method)
    };
    let scores = |way, kind: &str| {
        new(way, kind, KeyType::F32).of(Distribution::Normal).with_desc(|desc| {
            desc.with_order(Order::Descending).with_payload(Payload::Indices).with_destination(Destination::Output)
        })
    };
    let mut cases = Vec::from([exact, any, any_k].map(|way| scores(way, "argsort_f32")));
    for k in TOP_KS.into_iter().filter(|&k| k < length) {
        cases.extend(
            [exact, any_k].map(|way| scores(way, &format!("top_{k}_f32")).with_desc(|desc| desc.with_top_k(k))),
        );
    }
    // Rows of one key are in order already.
    cases.extend([exact, any].into_iter().filter(|_| length > 1).map(|way| new(way, "u32", KeyType::U32)));
    cases
}
