//! The sorts that a policy is judged by. Their sizes and keys differ from the benchmark's, to keep that a fair test.

use crate::bench::case::Case;
use crate::bench::input::Keys;
use anyhow::{Result, ensure};
use regex_lite::Regex;
use vksort::oracle::applications::Application::{self, *};
use vksort::oracle::keys::Distribution;
use vksort::oracle::lengths::Lengths;
use vksort::{CountSource, Destination, Layout, Order, Payload, Segments, SortDesc};

const SEED: u64 = 0x7C4E;
const K: u32 = 1000;
/// Enough runs to fill a large GPU several times.
const KEYS_IN_RUNS: u32 = 4500 * K;

/// A change must not speed up one of these at the cost of another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Whole,
    Chunks,
    Segments,
    TopK,
}

impl Kind {
    pub const NAMED: [(Self, &str); 4] =
        [(Self::Whole, "whole buffers"), (Self::Chunks, "chunks"), (Self::Segments, "segments"), (Self::TopK, "top-k")];

    pub fn of(desc: &SortDesc) -> Self {
        match desc.layout() {
            _ if desc.top_k().is_some() => Self::TopK,
            Layout::Whole => Self::Whole,
            Layout::Segments(_) => Self::Segments,
            _ => Self::Chunks,
        }
    }
}

/// The smallest first.
pub fn select(filter: Option<&Regex>) -> Result<Vec<Case>> {
    let mut cases = [whole_buffers(), runs()].concat();
    cases.sort_by_key(|case| case.keys);
    let names: Vec<_> = cases.iter().map(Case::to_string).collect();
    cases.retain(|case| filter.is_none_or(|filter| filter.is_match(&case.to_string())));
    ensure!(!cases.is_empty(), "no workload matches the filter; there are: {}", names.join(", "));
    Ok(cases)
}

fn application(name: &str, application: Application, keys: u32) -> Case {
    let desc = application.desc(keys);
    Case { desc, ..Case::new(name, keys, desc.key_type()).of(Distribution::Application(application)) }
}

fn bare(case: Case) -> Case {
    Case { name: format!("{}_bare", case.name), ..case }.with_desc(|desc| desc.with_payload(Payload::None))
}

/// Around the sizes at which the algorithm changes, each size is at most twice the one before. Most workloads share one
/// width of key and value, because each further width adds pipelines that every candidate must compile.
fn whole_buffers() -> Vec<Case> {
    let workloads: [(_, _, &[u32]); 14] = [
        ("particles", Particles, &[700, 3 * K, 20 * K, 90 * K]),
        ("depths", Depths, &[350 * K, 800 * K, 1300 * K, 2500 * K, 5000 * K, 9000 * K]),
        ("culled_depths", CulledDepths, &[1700 * K]),
        ("half_depths", HalfDepths, &[3500 * K]),
        ("quantized_depths", QuantizedDepths, &[4500 * K]),
        ("tiles", Tiles, &[450 * K]),
        ("experts", Experts, &[40 * K]),
        ("tokens", Tokens, &[600 * K]),
        ("grid_cells", GridCells, &[180 * K, 2800 * K]),
        ("morton_30", Morton30, &[1100 * K, 14_000 * K]),
        ("prices", Prices, &[7000 * K]),
        ("tiles_and_depths", TilesAndDepths, &[7500 * K]),
        ("timestamps", Timestamps, &[900 * K]),
        ("edges", Edges, &[6500 * K]),
    ];
    let sizes =
        |&(name, keys, counts): &(_, _, &[u32])| Vec::from_iter(counts.iter().map(|&n| application(name, keys, n)));
    let mut cases: Vec<_> = workloads.iter().flat_map(sizes).collect();
    cases.push(bare(application("morton_30", Morton30, 5500 * K)));
    let visible = Case { keys: 1900 * K, ..application("depths_gpu_count", Depths, 3000 * K) };
    cases.push(visible.with_desc(|desc| desc.with_count_source(CountSource::Gpu)));
    cases
}

fn runs() -> Vec<Case> {
    let depths = |name: &str| application(name, Depths, KEYS_IN_RUNS);
    let mut cases = Vec::from([48, 512, 3000].map(|length| depths("chunks").in_chunks(length)));
    cases.extend([32, 256].map(|length| bare(depths("chunks")).in_chunks(length)));
    let segments = [
        (200 * K, 300, Lengths::Uniform(300)),
        (KEYS_IN_RUNS, 40, Lengths::Uniform(40)),
        (KEYS_IN_RUNS, 100 * K, Lengths::PowerLaw(100 * K)),
    ];
    for (keys, longest, lengths) in segments {
        let case = application("segments", Depths, keys).in_segments(longest, lengths);
        // Loading the case sets the real number of segments.
        let layout = Layout::Segments(Segments::offsets(keys / longest));
        cases.push(case.with_desc(|desc| desc.with_layout(layout)));
    }
    for (k, length) in [(10, 500), (64, 150 * K), (4000, 90 * K)] {
        let scores = depths(&format!("top_{k}")).of(Distribution::Normal).in_chunks(length);
        let top =
            |desc: SortDesc| desc.with_order(Order::Descending).with_destination(Destination::Output).with_top_k(k);
        cases.push(scores.with_desc(top));
    }
    cases
}

/// Draws the keys once, as the search comes back to each workload hundreds of times.
pub fn with_stored_keys(case: Case) -> Case {
    let Keys::Drawn(distribution) = case.source else { return case };
    let (key_type, mut words) = (case.desc.key_type(), vec![0; case.input().words()]);
    if key_type.bits() == 64 {
        distribution.fill(key_type, SEED, words.as_chunks_mut().0, |_, key| [key as u32, (key >> 32) as u32]);
    } else {
        distribution.fill(key_type, SEED, &mut words, |_, key| key as u32);
    }
    Case { source: Keys::File(bytemuck::cast_slice::<u32, u8>(&words).into()), ..case }
}
