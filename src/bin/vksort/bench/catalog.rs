//! The lists of cases. Neighbours share an input where they can, so that it is made once.

use super::case::{Case, Method};
use super::input::{Bounds, Keys};
use crate::npy::Source;
use anyhow::{Context, Result, ensure};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use vksort::KeyType::{Bf16, F16, F32, U16, U32, U64};
use vksort::bench_spirv::BLOCK_KEYS;
use vksort::oracle::applications::Application;
use vksort::oracle::keys::Distribution;
use vksort::oracle::lengths::Lengths;
use vksort::{CountSource, Destination, KeyType, KeyWord, MAX_CAPACITY, Order, Payload};

/// Keys in the cases of chunks and segments.
const MANY_KEYS: u32 = 1 << 26;
const SWEEP_KEYS: u32 = 1 << 24;

pub fn standard() -> Vec<Case> {
    [chunks(), segments(), whole_buffers(), counts_below_capacity(), applications(), distributions(), rows()].concat()
}

fn chunks() -> Vec<Case> {
    let chunks = |name, log: u32| Case::new(name, MANY_KEYS, U32).in_chunks(1 << log);
    // A copy is what sorting chunks of one key into an output range gives.
    let copy = chunks("copy_u32", 0).with_desc(|desc| desc.with_destination(Destination::Output));
    let mut cases = vec![Case { parameter: 0, ..copy.by(Method::Copy) }];
    cases.extend((1..=12).flat_map(|log| chunks("chunks_u32", log).and_with_values()));
    cases.extend((1..=10).map(|log| chunks("execute_u32", log).by(Method::Execute)));
    cases.extend((1..=10).map(|log| chunks("baseline_u32", log).by(Method::Baseline)));
    cases.extend([4, 8, 16].map(|items| {
        let name = format!("block_{}x{items}_u32", BLOCK_KEYS / items);
        with_indices(Case::new(name, MANY_KEYS, U32).in_chunks(BLOCK_KEYS)).by(Method::Block(items))
    }));
    cases
}

fn segments() -> Vec<Case> {
    let case = |kind: &str, parameter, lengths| {
        Case::new(format!("segments_{kind}_u32"), MANY_KEYS, U32).in_segments(parameter, lengths)
    };
    let fixed = [8, 32, 100, 256, 1024, 4096, 65536].map(|length| case("fixed", length, Lengths::Fixed(length)));
    let uniform = [32, 512, 8192].map(|longest| case("uniform", longest, Lengths::Uniform(longest)));
    let power_law = case("power_law", 1 << 20, Lengths::PowerLaw(1 << 20));
    fixed.into_iter().chain(uniform).chain([power_law]).flat_map(Case::and_with_values).collect()
}

fn whole_buffers() -> Vec<Case> {
    let mut cases = Vec::new();
    for log in [10, 14, 16, 18, 20, 22, 24, 26, 27] {
        cases.extend(Case::new("sort_u32", 1 << log, U32).and_with_values());
        cases.extend(Case::new("sort_u64", 1 << log, U64).and_with_values());
    }
    for log in [20, 22, 24, 26] {
        let [alone, pairs] = Case::new("sort_u16", 1 << log, U16).and_with_values();
        cases.extend((log == 24).then_some(alone).into_iter().chain([pairs]));
    }
    // One key past a power of two must cost no more than the power itself.
    cases.extend([1 << 21, (1 << 21) + 1].map(|keys| Case::new("cliff_u32", keys, U32)));
    for keys in [1 << 20, 1 << 24] {
        let records = Payload::Record(KeyWord::First);
        cases.push(Case::new("records_u32_u32", keys, U32).with_desc(|desc| desc.with_payload(records)));
    }
    cases
}

/// Counts that the GPU holds, and for two of them the same sort with a count from the host.
fn counts_below_capacity() -> Vec<Case> {
    const CAPACITY: u32 = 1 << 24;
    let case = |name, keys, source| {
        let case = Case::new(name, keys, U32).with_desc(|desc| desc.with_capacity(CAPACITY).with_count_source(source));
        Case { parameter: CAPACITY, ..case }.and_with_values()
    };
    let on_gpu = |keys| case("gpu_count_u32", keys, CountSource::Gpu);
    let twins = [1000, 1_000_000].map(|keys| [on_gpu(keys), case("host_count_u32", keys, CountSource::Host)].concat());
    [[1 << 10, 1 << 16, 1 << 20, CAPACITY].map(on_gpu).concat(), twins.concat()].concat()
}

fn applications() -> Vec<Case> {
    use Application::*;
    const K: u32 = 1000;
    const M: u32 = 1000 * K;
    const DEPTH_COUNTS: &[u32] = &[500 * K, M, 1500 * K, 2 * M, 3 * M, 4 * M, 6 * M, 8 * M];
    let workloads: [(_, _, &[u32]); 25] = [
        ("depths", Depths, DEPTH_COUNTS),
        ("half_depths", HalfDepths, &[6 * M]),
        ("quantized_depths", QuantizedDepths, &[6 * M]),
        ("culled_depths", CulledDepths, &[3 * M]),
        ("last_frame_depths", LastFrameDepths, &[3 * M]),
        ("tiles_and_depths", TilesAndDepths, &[10 * M]),
        ("tiles", Tiles, &[10 * M]),
        ("particles", Particles, &[300, 2 * K, 10 * K, 50 * K]),
        ("grid_cells", GridCells, &[250 * K, 4 * M]),
        ("morton_30", Morton30, &[2 * M, 12 * M]),
        ("morton_63", Morton63, &[4 * M]),
        ("edges", Edges, &[12 * M]),
        ("tokens", Tokens, &[M]),
        ("experts", Experts, &[65_536]),
        ("prices", Prices, &[10 * M]),
        ("timestamps", Timestamps, &[8 * M]),
        ("fine_depths", FineDepths, &[3 * M]),
        ("draw_order", DrawOrder, &[M, 3 * M, 6 * M]),
        ("signed_depths", SignedDepths, &[2 * M]),
        ("fixed_point_depths", FixedPointDepths, &[2 * M]),
        ("draw_calls", DrawCalls, &[20 * K, 120 * K, M]),
        ("banded_columns", BandedColumns, &[8 * M]),
        ("hashed_cells", HashedCells, &[500 * K, 4 * M]),
        ("pixel_codes", PixelCodes, &[5 * M]),
        ("scores", Scores, &[M, 8 * M]),
    ];
    let case = |name: &str, application: Application, keys| {
        let desc = application.desc(keys);
        let case = Case::new(format!("app_{name}"), keys, desc.key_type());
        Case { desc, ..case.of(Distribution::Application(application)) }
    };
    let mut cases = Vec::new();
    for (name, application, counts) in workloads {
        cases.extend(counts.iter().map(|&keys| case(name, application, keys)));
    }
    // A renderer culls a third of its splats on the GPU, and the host never learns how many are left.
    cases.extend(DEPTH_COUNTS.iter().map(|&keys| {
        let capacity = keys + keys / 2;
        Case { parameter: capacity, ..case("gpu_count_depths", Depths, keys) }
            .with_desc(|desc| desc.with_capacity(capacity).with_count_source(CountSource::Gpu))
    }));
    cases
}

fn distributions() -> Vec<Case> {
    use Distribution::*;
    let kinds = [
        ("ordinary_normal", Normal, F32),
        ("ordinary_exponential", Exponential, F32),
        ("ordinary_sorted", Sorted, U32),
        ("ordinary_reversed", Reversed, U32),
        ("ordinary_nearly_sorted", NearlySorted, U32),
        ("ordinary_16_distinct", Distinct16, U32),
        ("ordinary_all_equal", AllEqual, U32),
        ("ordinary_low_20_bits", Low20Bits, U32),
        ("awkward_zipf", Zipf, U32),
        ("awkward_and_2", And(2), U32),
        ("awkward_and_3", And(3), U32),
        ("awkward_and_4", And(4), U32),
        ("awkward_and_5", And(5), U32),
        ("awkward_outlier", Outlier, U32),
        ("awkward_two_clusters", TwoClusters, U32),
        ("awkward_ragged_clusters", RaggedClusters, U32),
        ("awkward_crowded_buckets", CrowdedBuckets, U32),
        ("awkward_crowded_buckets", CrowdedBuckets, U64),
    ];
    let mut cases = Vec::new();
    for (name, distribution, key_type) in kinds {
        let name = format!("{name}_{}", type_name(key_type));
        for keys in [1 << 20, 1 << 24] {
            cases.extend(Case::new(&name, keys, key_type).of(distribution).and_with_values());
        }
    }
    let [_, scores] = Case::new("ordinary_normal_bf16", 1 << 24, Bf16).of(Normal).and_with_values();
    cases.push(scores);
    for log in [19, 20, 22, 24] {
        cases.push(with_indices(Case::new("ordinary_depth_argsort_f32", 1 << log, F32).of(LogNormal)));
    }
    cases
}

/// The shapes of PyTorch's `sort` and `topk` on scores: largest first, with keys and indices as new arrays.
fn rows() -> Vec<Case> {
    use Distribution::*;
    /// Scores that a row of `masked` keeps, on average. Every k is larger.
    const UNMASKED: u32 = 4;
    let scores = |name: &str, key_type, rows: u32, length: u32| {
        let case = Case::new(format!("{name}_{}", type_name(key_type)), rows * length, key_type);
        with_indices(case.of(Normal).in_chunks(length))
            .with_desc(|desc| desc.with_order(Order::Descending).with_destination(Destination::Output))
    };
    let top = |kind: &str, key_type, (rows, length, k)| {
        scores(&format!("top_{k}{kind}"), key_type, rows, length).with_desc(|desc| desc.with_top_k(k))
    };
    let sorts = [(65536, 60), (4096, 4096), (16, 200_000)];
    let mut cases = Vec::from(sorts.map(|(rows, length)| scores("rows_argsort", F32, rows, length)));
    let logits = (256, 128_256, 50);
    for shape in [(65536, 256, 8), (1, 200_000, 40), (16, 200_000, 40), logits, (33, 54_822, 2051), (1, 1 << 24, 1000)]
    {
        let kinds = [
            ("", Normal),
            ("_rounded", RoundedNormal),
            ("_masked", Masked(shape.1 / UNMASKED)),
            ("_half_masked", Masked(2)),
            ("_rising", RisingRows(shape.1)),
        ];
        cases.extend(kinds.map(|(kind, distribution)| top(kind, F32, shape).of(distribution)));
    }
    cases.extend([Bf16, F16].map(|key_type| top("", key_type, logits)));
    cases
}

/// Lengths on both sides of each power of two, and of one and a half times each.
pub fn length_sweep() -> Vec<Case> {
    let edges = (0..=20).flat_map(|log| [1 << log, 3 << log]).filter(|&length| length <= 1 << 20);
    let lengths: BTreeSet<u32> = edges.flat_map(|length| [length, length + 1]).collect();
    let both_layouts = |length| {
        let segments = Case::new("sweep_segments_u32", SWEEP_KEYS, U32).in_segments(length, Lengths::Fixed(length));
        [Case::new("sweep_chunks_u32", SWEEP_KEYS, U32).in_chunks(length), segments]
    };
    lengths.into_iter().flat_map(both_layouts).flat_map(Case::and_with_values).collect()
}

/// Whole buffers from 2^27 keys down to 2^10, in steps of 15%. The largest is first, so that no buffer must grow.
pub fn count_sweep() -> Vec<Case> {
    const STEPS_PER_DOUBLING: u32 = 5;
    let steps = (10 * STEPS_PER_DOUBLING..=27 * STEPS_PER_DOUBLING).rev();
    let counts = steps.map(|step| (f64::from(step) / f64::from(STEPS_PER_DOUBLING)).exp2().round() as u32);
    counts.flat_map(|keys| Case::new("sweep_count_u32", keys, U32).and_with_values()).collect()
}

pub fn files(folder: &Path) -> Result<Vec<Case>> {
    let entries = folder.read_dir().with_context(|| format!("cannot list {}", folder.display()))?;
    let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<Result<BTreeSet<PathBuf>>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "npy"));
    ensure!(!paths.is_empty(), "{} holds no .npy file", folder.display());
    Ok(paths.iter().map(|path| file(path)).collect::<Result<Vec<_>>>()?.concat())
}

fn file(path: &Path) -> Result<Vec<Case>> {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let stem = stem.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
    let mut source = Source::open(path)?;
    if stem.contains("offsets") {
        let offsets = source.read_offsets(MAX_CAPACITY)?;
        let keys = offsets[offsets.len() - 1];
        ensure!(keys > 0, "the segments of {} are all empty", path.display());
        let longest = offsets.windows(2).map(|pair| pair[1] - pair[0]).max().unwrap_or(0);
        let case = Case::new(format!("file_segments_{stem}"), keys, U32);
        return Ok(Case { parameter: longest, segments: Some(Bounds::File(offsets.into())), ..case }
            .and_with_values()
            .into());
    }
    let key_type = source.key_type()?;
    if source.form.shape.len() != 1 || source.len == 0 {
        note!("note: {} is left out: its shape {:?} is not a list of keys", path.display(), source.form.shape);
        return Ok(Vec::new());
    }
    let bytes = Keys::File(source.read()?.into());
    let case = |name| Case { source: bytes.clone(), ..Case::new(name, source.len, key_type) };
    let mut cases = Vec::from(case(format!("file_sort_{stem}")).and_with_values());
    cases.push(with_indices(case(format!("file_argsort_{stem}"))));
    Ok(cases)
}

fn with_indices(case: Case) -> Case {
    case.with_desc(|desc| desc.with_payload(Payload::Indices))
}

pub fn type_name(key_type: KeyType) -> String {
    format!("{key_type:?}").to_lowercase()
}
