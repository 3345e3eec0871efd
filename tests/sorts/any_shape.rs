//! Sorts whose shape is chosen when recording, in ranges that hold only that shape.

use crate::common::oracle::case::Case;
use crate::common::oracle::keys::Distribution;
use crate::common::oracle::stage::{Placement, Stage, dirt};
use crate::common::{boundaries, context, expect_right, placement, shared_context};
use crate::shapes::{LONG, keys, pairs};
use anyhow::{Context as _, Result, ensure};
use vksort::headless::Context;
use vksort::{Count, CountSource, Destination, Error, KeyType, Layout, Order, Payload, Prepared, SortDesc};

const GUARD: u32 = 0x5C5C_5C5C;

/// The number of rows, their length, and k.
type Shape = (u32, u32, Option<u32>);

fn case_of(most: &SortDesc, (rows, length, k): Shape) -> (Case, Count) {
    let is_counted = matches!(most.layout(), Layout::CountedChunks(_));
    let layout = if is_counted { Layout::CountedChunks(length) } else { Layout::Chunks(length) };
    let (desc, count) = (most.with_capacity(rows * length).with_layout(layout), Count::rows(rows, length));
    let (desc, count) = k.map_or((desc, count), |k| (desc.with_top_k(k), count.with_top_k(k)));
    let seed = rows + length + k.unwrap_or(0);
    (Case::new(desc, Distribution::BASIC[seed as usize % Distribution::BASIC.len()], seed.into()), count)
}

/// Sorts with exactly the scratch that `scratch_for` asks, between guard words.
pub fn sort_in_least_scratch(context: &Context, prepared: &Prepared, case: &Case, count: Count) -> Result<()> {
    let stage = Stage::new(context, case, placement(case))?;
    let words = prepared.scratch_for(count)?.size() as usize / 4;
    let guard = vec![GUARD; if placement(case) == Placement::Exact && words > 0 { 0 } else { 68 }];
    let garbage = dirt(words, &mut fastrand::Rng::with_seed(case.seed));
    let scratch = context.upload(&[&guard[..], &garbage, &guard].concat())?;
    let used = guard.len()..guard.len() + words;
    // SAFETY: the ranges are of this device, and outlive the submission.
    unsafe {
        let bound = prepared.bind(&stage.buffers(case).with_scratch(scratch.slice(used.clone())))?;
        context.submit(|commands| bound.record(commands, count))?;
    }
    let scratch = scratch.read()?;
    ensure!(scratch[..used.start] == guard && scratch[used.end..] == guard, "a guard word of scratch changed");
    stage.compare(case)
}

fn check(context: &Context, most: SortDesc, shapes: impl IntoIterator<Item = Shape>) {
    let prepared = context.sorter().prepare_shapes(&most).unwrap();
    for shape in shapes {
        let (case, count) = case_of(&most, shape);
        expect_right(
            context,
            sort_in_least_scratch(context, &prepared, &case, count).with_context(|| case.to_string()),
        );
    }
}

/// One row, and enough rows for several tiles.
fn rows_of_many_lengths() -> impl Iterator<Item = (u32, u32)> {
    let lengths = boundaries(1..=1025).into_iter().chain([2048, 4097, 8193, LONG]);
    lengths.flat_map(|length| [(1, length), (2 + 2500 / length, length)])
}

#[test]
fn one_prepare_serves_every_length_and_k() {
    let most = SortDesc::new(1 << 20, KeyType::F32)
        .with_order(Order::Descending)
        .with_payload(Payload::Indices)
        .with_destination(Destination::PayloadOnly)
        .with_layout(Layout::Chunks(LONG))
        .with_top_k(LONG);
    let shapes = rows_of_many_lengths().zip(0..).flat_map(|((rows, length), turn)| {
        let k = [1, 8, 40, length / 7, length / 2, length - 1, 3][turn % 7];
        [k.clamp(1, length), length].map(|k| (rows, length, Some(k)))
    });
    // A small k of short rows, for each number of invocations that may share one.
    let short = (4..=10).flat_map(|bits| [(70, 1 << bits, Some(1)), (70, 3 << bits >> 2, Some(1 << (bits - 4)))]);
    check(context(), most, shapes.chain(short));
}

#[test]
fn bare_keys_sort_in_place_at_every_length() {
    let most = keys(1 << 20).with_layout(Layout::Chunks(LONG));
    check(context(), most, rows_of_many_lengths().map(|(rows, length)| (rows, length, None)));
}

#[test]
fn counts_on_the_gpu_cut_rows_of_half_floats() {
    let most = SortDesc::new(1 << 16, KeyType::F16)
        .with_payload(Payload::Values32)
        .with_layout(Layout::CountedChunks(3000))
        .with_count_source(CountSource::Gpu);
    check(context(), most, [(700, 2), (90, 13), (1, 60), (9, 600), (1, 3000), (3, 2999)].map(|it| (it.0, it.1, None)));
}

/// On these tiles, buckets of the usual length reach to 1,040 keys, and the fullest to 1,120.
#[test]
fn rows_a_little_too_long_for_short_buckets_take_one_level() {
    let context = shared_context(&[("family", 7)]);
    let most = pairs(1 << 16).with_layout(Layout::Chunks(2048));
    let prepared = context.sorter().prepare_shapes(&most).unwrap();
    let levels = |length| prepared.phases(Count::rows(20, length)).iter().filter(|&&phase| phase == "split").count();
    assert_eq!([1120, 1121].map(levels), [1, 2]);
    check(context, most, [1040, 1041, 1120, 1121].map(|length| (20, length, None)));
}

/// The description of `docs/shapes.md`, on the device's own tiles. Its scratch is larger than lavapipe's bindings.
#[test]
fn untuned_example_of_the_manual_runs_at_its_stated_size() {
    let most = SortDesc::new(1 << 24, KeyType::F32)
        .with_order(Order::Descending)
        .with_payload(Payload::Indices)
        .with_destination(Destination::PayloadOnly)
        .with_layout(Layout::Chunks(1 << 20))
        .with_top_k(1 << 20);
    check(context(), most, [(3, 1000, Some(1000)), (16, 1 << 20, Some(50))]);
}

#[test]
fn scratch_of_several_bindings_serves_every_shape_and_a_refusal_names_what_fits() {
    const BINDING_BYTES: u32 = 1 << 16;
    let context = shared_context(&[("family", 7), ("max_binding_bytes", BINDING_BYTES)]);
    let most = pairs(1 << 16).with_destination(Destination::PayloadOnly).with_layout(Layout::Chunks(2000));
    let error = context.sorter().prepare_shapes(&most.with_top_k(2000)).unwrap_err();
    let Error::LimitExceeded { fitting_capacity: Some(fits), .. } = error else { panic!("{error}") };
    assert!(error.to_string().ends_with(&format!("a capacity of {fits} fits")), "{error}");
    let most = most.with_top_k(2000).with_capacity(fits);
    assert!(context.sorter().prepare_shapes(&most.with_capacity(fits + 1)).is_err());

    let shapes = [2000, 1900, 100].map(|k| (fits / 2000, 2000, Some(k)));
    let needs = context.sorter().prepare_shapes(&most).unwrap().scratch_for(case_of(&most, shapes[0]).1).unwrap();
    assert!(needs.size() > BINDING_BYTES.into(), "{fits} keys need only {needs:?}");
    check(context, most, shapes);
}
