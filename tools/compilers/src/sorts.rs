//! The sorts whose pipelines are compiled.

use vksort::{CountSource, Destination, KeyType, KeyWord, Layout, Payload, Segments, SortDesc};

const WIDE_SPILL_BUDGET: u64 = 64;
const KEYS: u32 = 1 << 20;

#[derive(Clone, Copy)]
pub enum Subject {
    Sort(SortDesc),
    Validator(SortDesc),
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
    let mut add = |element: &str, spill_budget, subjects: Vec<(&str, Subject)>| {
        let sort = |(shape, subject)| Sort { name: format!("{element}/{shape}"), subject, spill_budget };
        sorts.extend(subjects.into_iter().map(sort));
    };
    add("keys", 0, every_shape(element(KeyType::U32, Payload::None)));
    add("pairs", 0, every_shape(element(KeyType::U32, Payload::Values32)));
    add("records", 0, main_shapes(element(KeyType::U32, Payload::Record(KeyWord::First))));
    add("u64", WIDE_SPILL_BUDGET, main_shapes(element(KeyType::U64, Payload::None)));
    add("u64+u64", WIDE_SPILL_BUDGET, every_algorithm(element(KeyType::U64, Payload::Values64)));
    sorts
}

fn main_shapes(whole: SortDesc) -> Vec<(&'static str, Subject)> {
    vec![("whole", Subject::Sort(whole)), ("chunks-256", Subject::Sort(whole.with_layout(Layout::Chunks(256))))]
}

fn every_algorithm(whole: SortDesc) -> Vec<(&'static str, Subject)> {
    let segments = whole.with_layout(Layout::Segments(Segments::offsets(1000)));
    let top_k = whole.with_destination(Destination::Output).with_top_k(100);
    let mut shapes = main_shapes(whole);
    shapes.extend([
        ("chunks-1024", Subject::Sort(whole.with_layout(Layout::Chunks(1024)))),
        ("segments", Subject::Sort(segments)),
        ("few-bits", Subject::Sort(whole.with_bits(3..9))),
        ("top-k", Subject::Sort(top_k)),
        ("validator", Subject::Validator(whole)),
        ("top-k-validator", Subject::Validator(top_k)),
        ("segment-validator", Subject::Validator(segments)),
    ]);
    shapes
}

fn every_shape(whole: SortDesc) -> Vec<(&'static str, Subject)> {
    let chunks = |length| whole.with_layout(Layout::Chunks(length));
    let counted = |length| whole.with_layout(Layout::CountedChunks(length));
    let on_gpu = |desc: SortDesc| desc.with_count_source(CountSource::Gpu);
    let to_output = |desc: SortDesc| desc.with_destination(Destination::Output);
    let more = [
        ("whole-8m", whole.with_capacity(8 << 20)),
        ("whole-gpu-count", on_gpu(whole)),
        ("chunks-32", chunks(32)),
        ("chunks-100", chunks(100)),
        ("chunks-4096", chunks(4096)),
        ("chunks-64-gpu-count", on_gpu(chunks(64)).with_capacity(16 << 20)),
        ("chunks-64-gpu-count-output", to_output(on_gpu(chunks(64)))),
        ("counted-2048", counted(2048)),
        ("counted-2048-output", to_output(counted(2048))),
    ];
    let mut shapes = every_algorithm(whole);
    shapes.extend(more.map(|(name, desc)| (name, Subject::Sort(desc))));
    shapes
}
