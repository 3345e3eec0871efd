//! The first k of a buffer or of each row.

use crate::common::oracle::case::{Case, Role};
use crate::common::oracle::keys::Distribution;
use crate::common::oracle::random::{self, KEY_TYPES};
use crate::common::{boundaries, check};
use crate::shapes::{LONG, basic_cases, every_distribution, for_each_shape, pairs, uniform, with};
use vksort::{CountSource, Destination, FloatOrder, Layout, Order, Payload, SortDesc};

for_each_shape!(whole_buffer, rows);

fn top(desc: SortDesc, k: u32) -> SortDesc {
    desc.with_destination(Destination::Output).with_top_k(k)
}

fn some_k(length: u32) -> impl Iterator<Item = u32> {
    [0, 1, 5, 200, 3000].into_iter().filter(move |&k| k < length - 1).chain([length - 1, length])
}

fn whole_buffer(shape: SortDesc) {
    for length in [1, 24, 200, 5000, LONG] {
        for k in some_k(length) {
            basic_cases(top(shape.with_capacity(length), k)).iter().for_each(check);
        }
    }
}

fn rows(shape: SortDesc) {
    for length in [1, 24, 200, 5000] {
        let desc = shape.with_capacity(length * 3 + length / 8).with_layout(Layout::Chunks(length));
        some_k(length).for_each(|k| basic_cases(top(desc, k)).iter().for_each(check));
    }
}

#[test]
fn k_at_the_boundaries() {
    for k in [1, 2, 3].into_iter().chain(boundaries(95..=8193)) {
        basic_cases(top(pairs(9000), k)).iter().for_each(check);
    }
}

#[test]
fn row_length_at_the_boundaries() {
    for length in boundaries(95..=8193) {
        basic_cases(top(pairs(length * 2 + 3).with_layout(Layout::Chunks(length)), 5)).iter().for_each(check);
    }
}

#[test]
fn distributions() {
    for k in [5, 200, 3000] {
        for layout in [Layout::Whole, Layout::Chunks(7000)] {
            every_distribution(top(pairs(LONG).with_layout(layout), k)).for_each(|case| check(&case));
        }
    }
}

#[test]
fn key_types_orders_and_bit_ranges() {
    for key_type in KEY_TYPES {
        for order in [Order::Ascending, Order::Descending] {
            let desc = top(SortDesc::new(5000, key_type), 200).with_order(order).with_payload(Payload::Indices);
            let ranges = [0..0, 0..3, 9..key_type.bits() - 1].map(|bits| desc.with_bits(bits));
            let floats = [FloatOrder::Total, FloatOrder::NumPy, FloatOrder::PyTorch];
            for desc in ranges.into_iter().chain(floats.map(|order| desc.with_float_order(order))) {
                check(&Case::new(desc, Distribution::Specials, 1));
                check(&Case::new(desc.with_destination(Destination::PayloadOnly), Distribution::NearZero, 2));
            }
        }
    }
}

#[test]
fn counts_around_k() {
    for (length, k) in [(24, 5), (5000, 5), (5000, 200), (5000, 3000)] {
        let counts = [0, 1, k - 1, k, k + 1, length, u32::MAX];
        for count in counts {
            check(&with(uniform(top(pairs(length), k).with_count_source(CountSource::Gpu)), Role::Count, &[count]));
        }
        let rows = top(pairs(length * counts.len() as u32), k).with_layout(Layout::CountedChunks(length));
        check(&with(uniform(rows), Role::ChunkCounts, &counts));
        for desc in [rows, rows.with_count_source(CountSource::Gpu), top(pairs(length), k)] {
            (0..6).for_each(|seed| check(&random::case_of(desc, seed)));
        }
    }
}
