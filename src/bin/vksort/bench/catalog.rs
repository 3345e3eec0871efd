//! The lists of cases. Neighbours share an input where they can, so that it is made once.

use super::case::{Case, Method};
use super::distribution::Distribution;
use super::lengths::Lengths;
use crate::npy::Source;
use anyhow::{Context, Result, ensure};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use vksort::KeyType::{F32, U32, U64};
use vksort::{CountSource, Destination, KeyType, KeyWord, MAX_CAPACITY, Order, Payload};

/// Keys in the cases of chunks and segments.
const MANY_KEYS: u32 = 1 << 26;
const SWEEP_KEYS: u32 = 1 << 24;

pub fn standard() -> Vec<Case> {
    [chunks(), segments(), whole_buffers(), distributions(), rows()].concat()
}

fn chunks() -> Vec<Case> {
    let chunks = |name, log: u32| Case::new(name, MANY_KEYS, U32).in_chunks(1 << log);
    // A copy is what sorting chunks of one key into an output range gives.
    let copy = chunks("copy_u32", 0).with_desc(|desc| desc.with_destination(Destination::Output));
    let mut cases = vec![Case { parameter: 0, ..copy.by(Method::Copy) }];
    cases.extend((1..=12).flat_map(|log| chunks("chunks_u32", log).and_with_values()));
    cases.extend((1..=10).map(|log| chunks("execute_u32", log).by(Method::Execute)));
    cases.extend((1..=10).map(|log| chunks("baseline_u32", log).by(Method::Baseline)));
    cases
}

fn segments() -> Vec<Case> {
    let case = |kind: &str, parameter, lengths| {
        Case::new(format!("segments_{kind}_u32"), MANY_KEYS, U32).in_segments(parameter, lengths)
    };
    let fixed = [8, 32, 100, 256, 1024, 4096, 65536].map(|length| case("fixed", length, Lengths::Fixed(length)));
    let random = Lengths::RANDOM.map(|law| case(law.name(), law.longest(), Lengths::Random(law)));
    fixed.into_iter().chain(random).flat_map(Case::and_with_values).collect()
}

fn whole_buffers() -> Vec<Case> {
    let mut cases = Vec::new();
    for log in [10, 14, 16, 18, 20, 22, 24, 26, 27] {
        cases.extend(Case::new("sort_u32", 1 << log, U32).and_with_values());
        cases.extend(Case::new("sort_u64", 1 << log, U64).and_with_values());
    }
    // One key past a power of two must cost no more than the power itself.
    cases.extend([1 << 21, (1 << 21) + 1].map(|keys| Case::new("cliff_u32", keys, U32)));
    for keys in [1 << 20, 1 << 24] {
        let records = Payload::Record(KeyWord::First);
        cases.push(Case::new("records_u32_u32", keys, U32).with_desc(|desc| desc.with_payload(records)));
    }
    for keys in [1 << 10, 1 << 16, 1 << 20, 1 << 24] {
        let case = Case::new("gpu_count_u32", keys, U32)
            .with_desc(|desc| desc.with_capacity(1 << 24).with_count_source(CountSource::Gpu));
        cases.extend(Case { parameter: 1 << 24, ..case }.and_with_values());
    }
    cases
}

fn distributions() -> Vec<Case> {
    use Distribution::*;
    let ordinary = [Normal, Exponential, Sorted, Reversed, NearlySorted, Distinct16, AllEqual, Low20Bits];
    let awkward = [Zipf, And(2), And(3), And(4), And(5), Outlier, TwoClusters, RaggedClusters];
    let mut cases = Vec::new();
    for (family, distributions) in [("ordinary", ordinary), ("awkward", awkward)] {
        for distribution in distributions {
            let key_type = if matches!(distribution, Normal | Exponential) { F32 } else { U32 };
            let name = format!("{family}_{}_{}", distribution.name(), type_name(key_type));
            for keys in [1 << 20, 1 << 24] {
                cases.extend(Case::new(&name, keys, key_type).of(distribution.clone()).and_with_values());
            }
        }
    }
    for log in [19, 20, 22, 24] {
        cases.push(with_indices(Case::new("ordinary_depth_argsort_f32", 1 << log, F32).of(Depth)));
    }
    cases
}

/// The shapes of PyTorch's `sort` and `topk` on scores: largest first, with keys and indices as new arrays.
fn rows() -> Vec<Case> {
    let scores = |name: String, rows: u32, length: u32| {
        with_indices(Case::new(name, rows * length, F32).of(Distribution::Normal).in_chunks(length))
            .with_desc(|desc| desc.with_order(Order::Descending).with_destination(Destination::Output))
    };
    let sorts = [(65536, 60), (4096, 4096), (16, 200_000)];
    let tops = [(65536, 256, 8), (1, 200_000, 40), (16, 200_000, 40), (256, 128_256, 50), (33, 54_822, 2051)];
    let sorts = sorts.map(|(rows, length)| scores("rows_argsort_f32".into(), rows, length));
    let tops =
        tops.map(|(rows, length, k)| scores(format!("top_{k}_f32"), rows, length).with_desc(|desc| desc.with_top_k(k)));
    [&sorts[..], &tops].concat()
}

/// Lengths on both sides of each power of two, and of one and a half times each.
pub fn sweep() -> Vec<Case> {
    let edges = (0..=20).flat_map(|log| [1 << log, 3 << log]).filter(|&length| length <= 1 << 20);
    let lengths: BTreeSet<u32> = edges.flat_map(|length| [length, length + 1]).collect();
    let both_layouts = |length| {
        let segments = Case::new("sweep_segments_u32", SWEEP_KEYS, U32).in_segments(length, Lengths::Fixed(length));
        [Case::new("sweep_chunks_u32", SWEEP_KEYS, U32).in_chunks(length), segments]
    };
    lengths.into_iter().flat_map(both_layouts).flat_map(Case::and_with_values).collect()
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
        return Ok(case.in_segments(longest, Lengths::Offsets(offsets.into())).and_with_values().into());
    }
    let key_type = source.key_type()?;
    if source.form.shape.len() != 1 || source.len == 0 {
        note!("note: {} is left out: its shape {:?} is not a list of keys", path.display(), source.form.shape);
        return Ok(Vec::new());
    }
    let words = Distribution::File { name: stem.clone(), words: source.read()?.into() };
    let case = |name| Case::new(name, source.len, key_type).of(words.clone());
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
