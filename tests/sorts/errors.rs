//! Mistakes on the host. Each is an error that names its cause, and records nothing.

use crate::common::oracle::case::{Case, Role};
use crate::common::oracle::stage::{Placement, Stage};
use crate::common::{check_on, context, context_with, expect_right};
use crate::shapes::{LONG, keys, pairs, uniform, wide_pairs};
use vksort::{
    BufferRange, Buffers, Count, CountSource, Destination, Error, FloatOrder, KeyType, KeyWord, Layout, MAX_CAPACITY,
    Payload, Segments, SortDesc, Tuning,
};

#[track_caller]
fn assert_names<T>(outcome: vksort::Result<T>, words: &[&str]) -> Error {
    let Err(error) = outcome else { panic!("no error about {words:?}") };
    let message = error.to_string().to_lowercase();
    assert!(words.iter().all(|word| message.contains(word)), "\"{error}\" does not mention all of {words:?}");
    error
}

#[test]
#[expect(clippy::reversed_empty_ranges, reason = "that is the mistake under test")]
fn contradictory_descriptions() {
    let output = pairs(100).with_destination(Destination::Output);
    let segments = Layout::Segments(Segments::offsets(2));
    for (desc, words) in [
        (keys(MAX_CAPACITY + 1), &["1073741825", "1073741824"][..]),
        (keys(u32::MAX), &["4294967295"]),
        (keys(100).with_bits(0..33), &["0..33", "32"]),
        (keys(100).with_bits(9..8), &["9..8"]),
        (SortDesc::new(100, KeyType::F32).with_float_order(FloatOrder::NumPy).with_bits(1..32), &["numpy", "1..32"]),
        (SortDesc::new(100, KeyType::F16).with_float_order(FloatOrder::PyTorch).with_bits(0..8), &["pytorch", "0..8"]),
        (wide_pairs(100).with_payload(Payload::Record(KeyWord::First)), &["record", "32-bit"]),
        (SortDesc::new(100, KeyType::F16).with_payload(Payload::Record(KeyWord::First)), &["record", "f16"]),
        (SortDesc::new(100, KeyType::U16).with_bits(0..17), &["0..17", "0..16"]),
        (keys(100).with_layout(Layout::Chunks(0)), &["chunk length"]),
        (keys(100).with_layout(Layout::CountedChunks(0)), &["chunk length"]),
        (keys(100).with_layout(Layout::Segments(Segments::ranges(2, 0))), &["stride"]),
        (keys(100).with_layout(Layout::Segments(Segments::offsets(u32::MAX))), &["segments", "4294967295"]),
        (output.with_layout(segments).with_top_k(101), &["101", "100"]),
        (keys(100).with_destination(Destination::PayloadOnly), &["values or indices"]),
        (keys(100).with_top_k(1), &["top-k", "in place"]),
        (output.with_top_k(101), &["101", "100"]),
        (output.with_layout(Layout::Chunks(10)).with_top_k(11), &["11", "10"]),
    ] {
        assert_names(context().sorter().scratch(&desc), words);
        assert_names(context().sorter().prepare(&desc), words);
    }
}

#[test]
fn bad_tuning() {
    assert_names(Tuning::default().set("tile", 1), &["tile", "max_groups"]);
    assert_names(Tuning::default().set("max_invocations", 64), &["128", "64"]);
    assert_names(Tuning::default().set("emulated_lanes", 24), &["power of two"]);
}

/// Between them, these use every range.
fn busy_cases() -> [Case; 3] {
    let segments = Layout::Segments(Segments::offsets(9).with_count_source(CountSource::Gpu));
    let output = wide_pairs(LONG).with_destination(Destination::Output);
    [
        output.with_count_source(CountSource::Gpu),
        output.with_layout(Layout::CountedChunks(LONG / 2)).with_top_k(200),
        pairs(LONG).with_payload(Payload::Indices).with_layout(segments),
    ]
    .map(uniform)
}

fn replace(buffers: Buffers, role: Role, range: BufferRange) -> Buffers {
    match role {
        Role::Keys => unreachable!("`Buffers::new` takes the keys"),
        Role::Values => buffers.with_values(range),
        Role::KeysOut => buffers.with_keys_out(range),
        Role::ValuesOut => buffers.with_values_out(range),
        Role::Indices => buffers.with_indices(range),
        Role::Count => buffers.with_count(range),
        Role::ChunkCounts => buffers.with_chunk_counts(range),
        Role::SegmentBounds => buffers.with_segment_offsets(range),
        Role::SegmentCount => buffers.with_segment_count(range),
    }
}

/// Binds the ranges of a case, or of its scratch for `None`, where `place` puts them in one buffer, in bytes.
/// By default they lie 1 MiB apart. If that succeeds, it records the case, but runs nothing.
fn bind_with(case: &Case, place: impl Fn(Option<Role>, u64, u64) -> Option<(u64, u64)>) -> vksort::Result<()> {
    let sorter = context().sorter();
    let prepared = sorter.prepare(&case.desc)?;
    let scratch_bytes = prepared.scratch_for(case.count)?.size();
    let buffer = context().buffer::<u8>((offset_of(None) + scratch_bytes + 64) as usize)?;
    let range = |role: Option<Role>| {
        let bytes = role.map_or(scratch_bytes, |role| case.arrays[&role].len() as u64 * 4);
        place(role, offset_of(role), bytes).map(|(offset, bytes)| BufferRange::new(buffer.handle(), offset, bytes))
    };
    let mut buffers = Buffers::new(range(Some(Role::Keys)).expect("keys cannot be left out"));
    for &role in case.arrays.keys().skip(1) {
        buffers = range(Some(role)).into_iter().fold(buffers, |buffers, range| replace(buffers, role, range));
    }
    buffers = range(None).into_iter().fold(buffers, Buffers::with_scratch);
    // SAFETY: every range lies within the buffer, and an error keeps `submit` from running the commands.
    let outcome = unsafe {
        let bound = prepared.bind(&buffers)?;
        context().submit(|commands| bound.record(commands, case.count).and(Err(Error::Unsupported(String::new()))))
    };
    if matches!(outcome, Err(Error::Unsupported(_))) { Ok(()) } else { outcome }
}

fn offset_of(role: Option<Role>) -> u64 {
    role.map_or(Role::SegmentCount as u64 + 1, |role| role as u64) << 20
}

fn roles(case: &Case) -> impl Iterator<Item = Option<Role>> {
    case.arrays.keys().copied().map(Some).chain([None])
}

fn name(role: Option<Role>) -> &'static str {
    match role {
        Some(Role::Keys | Role::KeysOut) => "key",
        Some(Role::Values | Role::ValuesOut) => "value",
        Some(Role::Indices) => "ind",
        Some(Role::Count | Role::ChunkCounts | Role::SegmentCount) => "count",
        Some(Role::SegmentBounds) => "segment",
        None => "scratch",
    }
}

#[test]
fn missing_short_or_misaligned_range() {
    for case in busy_cases() {
        bind_with(&case, |_, offset, bytes| Some((offset, bytes))).unwrap();
        for wrong in roles(&case) {
            let bind = |change: &dyn Fn(u64, u64) -> Option<(u64, u64)>| {
                bind_with(
                    &case,
                    |role, offset, bytes| if role == wrong { change(offset, bytes) } else { Some((offset, bytes)) },
                )
            };
            assert_names(bind(&|offset, bytes| Some((offset, bytes - 4))), &[name(wrong)]);
            assert_names(bind(&|offset, bytes| Some((offset + 2, bytes))), &[name(wrong)]);
            if wrong != Some(Role::Keys) {
                assert_names(bind(&|_, _| None), &[name(wrong)]);
            }
        }
    }
    expect_right(context(), Ok(()));
}

#[test]
fn written_range_overlaps_another() {
    for case in busy_cases() {
        let is_written = |role: Option<Role>| role.is_none_or(|role| case.writes(role));
        for (moved, fixed) in roles(&case).flat_map(|a| roles(&case).map(move |b| (a, b))) {
            if moved.is_none() || moved == fixed || fixed == Some(Role::Keys) {
                continue;
            }
            // The moved range ends exactly where the fixed one starts, or one element inside it.
            let element_bytes = moved.map_or(4, |role| case.element_words(role) as u64 * 4);
            let bind = |inside: u64| {
                let start =
                    |role, offset, bytes| if role == moved { offset_of(fixed) - bytes + inside } else { offset };
                bind_with(&case, |role, offset, bytes| Some((start(role, offset, bytes), bytes)))
            };
            bind(0).unwrap();
            if is_written(moved) || is_written(fixed) {
                assert_names(bind(element_bytes), &["overlap", name(moved), name(fixed)]);
            } else {
                bind(element_bytes).unwrap();
            }
        }
    }
}

#[test]
fn count_past_the_capacity_records_nothing() {
    let case = uniform(pairs(5000).with_layout(Layout::Segments(Segments::offsets(9))));
    let stage = Stage::new(context(), &case, Placement::Crowded).unwrap();
    // SAFETY: the ranges are of this device, and the stage outlives the submission.
    unsafe {
        let bound = context().sorter().prepare(&case.desc).unwrap().bind(&stage.buffers(&case)).unwrap();
        let record = |commands| {
            assert_names(bound.record(commands, 5001), &["5001", "5000"]);
            assert_names(bound.record(commands, Count::new(5000).with_segments(10)), &["segments", "10", "9"]);
            Ok(())
        };
        context().submit(record).unwrap();
    }
    expect_right(context(), stage.compare(&Case { count: 0.into(), ..case }));
}

#[test]
fn failed_rebind_keeps_the_old_ranges() {
    let case = uniform(pairs(5000));
    let [stage, other] = [(); 2].map(|()| Stage::new(context(), &case, Placement::Crowded).unwrap());
    // SAFETY: the ranges are of this device, no work is pending at the rebind, and the stages outlive the submission.
    unsafe {
        let mut bound = context().sorter().prepare(&case.desc).unwrap().bind(&stage.buffers(&case)).unwrap();
        assert_names(bound.rebind(&other.buffers(&case).with_values(other.range(Role::Keys))), &["overlap"]);
        context().submit(|commands| bound.record(commands, case.count)).unwrap();
    }
    expect_right(context(), stage.compare(&case));
}

#[test]
fn buffer_past_the_binding_limit() {
    let small = context_with(&[("max_binding_bytes", 1 << 20)]);
    for desc in [keys(0), keys(0).with_layout(Layout::Chunks(24))] {
        let outcome = small.sorter().prepare(&desc.with_capacity((1 << 18) + 1));
        assert!(matches!(
            assert_names(outcome, &["1048576", "a capacity of 262144 fits"]),
            Error::LimitExceeded { .. }
        ));
    }
    // Keys and values fit one binding each, and the scratch only as several.
    check_on(&small, &uniform(pairs(250_000)));
}

#[test]
fn four_storage_buffers_serve_chunks_and_refuse_what_needs_more() {
    let small = context_with(&[("max_storage_buffers", 4)]);
    let desc = pairs(500).with_layout(Layout::CountedChunks(24)).with_count_source(CountSource::Gpu);
    check_on(&small, &uniform(desc));
    let outcome = small.sorter().prepare(&desc.with_destination(Destination::Output));
    assert!(matches!(assert_names(outcome, &["storage", "4"]), Error::LimitExceeded { .. }));
}
