//! The sorts whose pipelines are compiled.

use vksort::{CountSource, Destination, KeyType, KeyWord, Layout, Payload, Segments, SortDesc, StepDesc};

pub const WIDE_SPILL_BUDGET: u64 = 64;
/// A sort is prepared for every count up to its capacity. These include every tile of one level, and two levels.
const KEYS: u32 = 20 << 20;
/// This many fit the least binding of any device. A step has the same kernels for any count.
const WIDE_STEP_KEYS: u32 = 8 << 20;

#[derive(Clone, Copy)]
pub enum Subject {
    Sort(SortDesc),
    /// With one setting of the tuning.
    Tuned(SortDesc, &'static str, u32),
    Validator(SortDesc),
    Step(StepDesc),
    WidthProbe,
    /// The test shader of the public GLSL header.
    Header,
}

pub struct Sort {
    pub name: String,
    pub subject: Subject,
    pub spill_budget: u64,
}

/// The strictest budget comes first, so a pipeline that several sorts share is held to it.
pub fn all() -> Vec<Sort> {
    let element = |key_type, payload| SortDesc::new(KEYS, key_type).with_payload(payload);
    let mut sorts = vec![Sort { name: "probe".into(), subject: Subject::WidthProbe, spill_budget: 0 }];
    sorts.push(Sort { name: "header".into(), subject: Subject::Header, spill_budget: 0 });
    let mut add = |element: &str, spill_budget, subjects: Shapes| {
        let sort = |(shape, subject)| Sort { name: format!("{element}/{shape}"), subject, spill_budget };
        sorts.extend(subjects.into_iter().map(sort));
    };
    add("steps", 0, steps());
    add("keys", 0, bare_shapes(element(KeyType::U32, Payload::None)));
    add("pairs", 0, every_shape(element(KeyType::U32, Payload::Values32)));
    add("records", 0, main_shapes(element(KeyType::U32, Payload::Record(KeyWord::First))));
    add("f16+u32", 0, every_algorithm(element(KeyType::F16, Payload::Values32)));
    add("u64", WIDE_SPILL_BUDGET, main_shapes(element(KeyType::U64, Payload::None)));
    add("u64+u64", WIDE_SPILL_BUDGET, every_algorithm(element(KeyType::U64, Payload::Values64)));
    sorts
}

type Shapes = Vec<(&'static str, Subject)>;

fn steps() -> Shapes {
    let steps = [
        ("offsets", StepDesc::offsets(KEYS, 4, 0..10, 1000)),
        ("wide-offsets", StepDesc::offsets(WIDE_STEP_KEYS, 8, 32..42, 1000)),
        ("sum", StepDesc::prefix_sum(KEYS)),
        ("gather", StepDesc::gather(KEYS, KEYS, 4)),
        ("half-gather", StepDesc::gather(KEYS, KEYS, 2)),
        ("inverse", StepDesc::inverse_permutation(KEYS)),
    ];
    steps.map(|(name, desc)| (name, Subject::Step(desc))).into()
}

fn with_sorts<const N: usize>(mut shapes: Shapes, more: [(&'static str, SortDesc); N]) -> Shapes {
    shapes.extend(more.map(|(name, desc)| (name, Subject::Sort(desc))));
    shapes
}

fn main_shapes(whole: SortDesc) -> Shapes {
    with_sorts(Vec::new(), [("whole", whole), ("chunks-1024", whole.with_layout(Layout::Chunks(1024)))])
}

fn every_algorithm(whole: SortDesc) -> Shapes {
    let segments = whole.with_layout(Layout::Segments(Segments::offsets(1000)));
    let top_k = whole.with_destination(Destination::Output).with_top_k(100);
    let more = [
        ("segments", segments),
        ("few-segments", segments.with_capacity(100_000)),
        ("few-bits", whole.with_bits(3..9)),
        ("top-k", top_k),
        ("large-k", top_k.with_top_k(5000)),
        ("top-k-of-short-rows", top_k.with_layout(Layout::Chunks(256)).with_top_k(8)),
    ];
    let mut shapes = with_sorts(main_shapes(whole), more);
    shapes.extend([
        ("validator", Subject::Validator(whole)),
        ("top-k-validator", Subject::Validator(top_k)),
        ("segment-validator", Subject::Validator(segments)),
    ]);
    shapes
}

/// Every tile, and the kernels for counts on the GPU.
fn every_shape(whole: SortDesc) -> Shapes {
    let chunks = |length| whole.with_layout(Layout::Chunks(length));
    let on_gpu = chunks(64).with_count_source(CountSource::Gpu);
    let counted = whole.with_layout(Layout::CountedChunks(2048));
    let segments = whole.with_capacity(500).with_layout(Layout::Segments(Segments::offsets(10)));
    let more = [
        // Too many keys for two levels.
        ("huge", whole.with_capacity(256 << 20)),
        ("lone", whole.with_capacity(1000)),
        ("chunks-90", chunks(90)),
        // Just beyond the chip, a split takes small tiles.
        ("chunks-4100", chunks(4100)),
        ("chunks-8200", chunks(8200)),
        ("chunks-64-gpu-count", on_gpu.with_capacity(16 << 20)),
        ("chunks-64-gpu-count-output", on_gpu.with_destination(Destination::Output)),
        ("gpu-count", whole.with_count_source(CountSource::Gpu)),
        ("top-k-of-segments", segments.with_destination(Destination::Output).with_top_k(8)),
        ("top-k-of-short-rows-gpu-count", on_gpu.with_destination(Destination::Output).with_top_k(4)),
        ("counted-2048", counted),
        ("counted-2048-output", counted.with_destination(Destination::Output)),
    ];
    with_sorts(every_algorithm(whole), more)
}

/// Bare keys have networks of their own, whose items grow with the chunks.
fn bare_shapes(whole: SortDesc) -> Shapes {
    let chunks = |length| whole.with_layout(Layout::Chunks(length));
    let more = [("chunks-16", chunks(16)), ("chunks-500", chunks(500))];
    let mut shapes = with_sorts(every_shape(whole), more);
    // It has a module of its own, which only NVIDIA's row asks for.
    shapes.push(("chunks-of-16-items", Subject::Tuned(chunks(1024), "bare_chunk_items", 16)));
    // So has the top-k of short rows that notes its branches for the tests.
    let top_k = chunks(256).with_destination(Destination::Output).with_top_k(8);
    shapes.push(("top-k-of-short-rows-traced", Subject::Tuned(top_k, "trace", 1)));
    shapes
}
