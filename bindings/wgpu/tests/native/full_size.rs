//! The tiles and the sizes of a real GPU.

use super::{Setup, block_on, check_all, expect_right, gpu};
use crate::cases::{check_shapes, check_steps, sorts};
use vksort::oracle::case::Case;
use vksort::oracle::keys::Distribution;
use vksort::oracle::random::case_of;
use vksort::{CountSource, Destination, KeyType, Layout, Payload, Segments, SortDesc};

fn large_sorts(setup: Setup) {
    let pairs = SortDesc::new(5_000_000, KeyType::U32).with_payload(Payload::Values32);
    let depths = SortDesc::new(3_000_000, KeyType::F32).with_payload(Payload::Indices);
    let descriptions = [
        pairs,
        pairs.with_bits(0..13),
        pairs.with_layout(Layout::Segments(Segments::offsets(50_000))),
        depths.with_count_source(CountSource::Gpu),
        depths.with_destination(Destination::Output).with_top_k(100_000),
        SortDesc::new(2_200_000, KeyType::U64).with_payload(Payload::Values32),
    ];
    let gpu = &gpu(setup, &[]);
    std::thread::scope(|scope| {
        for desc in descriptions {
            let whole = move |(keys, seed)| Case::new(desc, keys, seed);
            let cases = [(Distribution::Uniform, 0), (Distribution::HeavyValue, 1)].into_iter().map(whole);
            scope.spawn(move || check_all(gpu, cases.chain((2..4).map(|seed| case_of(desc, seed)))));
        }
    });
}

fn small_sorts(setup: Setup) {
    let gpu = &gpu(setup, &[]);
    let cases = sorts();
    std::thread::scope(|scope| {
        cases.chunks(cases.len().div_ceil(4)).for_each(|some| _ = scope.spawn(|| check_all(gpu, some.to_vec())));
    });
}

fn the_rest(setup: Setup) {
    let gpu = gpu(setup, &[]);
    expect_right(check_steps(&gpu));
    expect_right(check_shapes(&gpu));
}

fn self_test(setup: Setup) {
    let gpu = gpu(setup, &[]);
    block_on(gpu.sorter.self_test(&gpu.queue)).unwrap();
}

macro_rules! in_both_setups {
    ($($check:ident),*) => {$(
        mod $check {
            #[test]
            #[ignore = "needs a GPU"]
            fn as_recommended() {
                super::$check(super::Setup::Recommended);
            }

            #[test]
            #[ignore = "needs a GPU"]
            fn as_in_a_browser() {
                super::$check(super::Setup::Browser);
            }
        }
    )*};
}

in_both_setups!(large_sorts, small_sorts, the_rest, self_test);
