//! Whole buffers.

use crate::common::oracle::applications::Application;
use crate::common::oracle::case::{Case, Role};
use crate::common::oracle::keys::Distribution;
use crate::common::oracle::random::KEY_TYPES;
use crate::common::{boundaries, check};
use crate::shapes::{LONG, basic_cases, every_distribution, for_each_shape, pairs, uniform, with};
use vksort::{CountSource, Destination, FloatOrder, KeyType, Order, Payload, SortDesc};

for_each_shape!(lengths, distributions, bit_ranges);

fn lengths(shape: SortDesc) {
    for length in boundaries(0..=LONG) {
        basic_cases(shape.with_capacity(length)).iter().for_each(check);
    }
}

fn distributions(shape: SortDesc) {
    for length in [200, 3000, LONG] {
        every_distribution(shape.with_capacity(length)).for_each(|case| check(&case));
    }
}

/// Odd and even numbers of radix passes, partial digits, and digits that straddle the words of a 64-bit key.
fn bit_ranges(shape: SortDesc) {
    let ranges = [0..0, 7..7, 32..32, 0..1, 31..32, 0..8, 3..12, 0..16, 16..32, 5..22, 0..24, 0..31, 1..32];
    let wide_ranges = [64..64, 31..33, 28..36, 20..36, 32..40, 63..64, 0..33, 17..50, 32..64, 1..64];
    for bits in ranges.into_iter().chain(wide_ranges).filter(|bits| bits.end <= shape.key_type().bits()) {
        for length in [200, 5000] {
            check(&uniform(shape.with_capacity(length).with_bits(bits.clone())));
        }
    }
}

#[test]
fn application_keys() {
    for application in Application::ALL {
        for length in [3000, LONG] {
            check(&Case::new(application.desc(length), Distribution::Application(application), 1));
        }
    }
}

#[test]
fn key_types_and_orders() {
    for length in [200, 5000] {
        for key_type in KEY_TYPES {
            for order in [Order::Ascending, Order::Descending] {
                let desc = SortDesc::new(length, key_type).with_order(order).with_payload(Payload::Values32);
                let top = key_type.bits();
                let [numpy, pytorch] =
                    [FloatOrder::NumPy, FloatOrder::PyTorch].map(|order| desc.with_float_order(order));
                for desc in [desc, numpy, pytorch, desc.with_bits(top - 11..top)] {
                    check(&Case::new(desc, Distribution::Specials, 1));
                    check(&Case::new(desc, Distribution::NearZero, 2));
                }
            }
        }
    }
}

#[test]
fn destinations() {
    for length in [1, 200, 3000, LONG] {
        for payload in [Payload::Values32, Payload::Indices] {
            for destination in [Destination::InPlace, Destination::Output, Destination::PayloadOnly] {
                let desc = SortDesc::new(length, KeyType::F32).with_payload(payload).with_destination(destination);
                basic_cases(desc).iter().for_each(check);
                [0..8, 0..16].into_iter().for_each(|bits| check(&uniform(desc.with_bits(bits))));
            }
        }
    }
}

#[test]
fn host_counts_below_the_capacity() {
    let mut case = uniform(pairs(LONG));
    for count in boundaries(0..=LONG) {
        case.count = count.into();
        check(&case);
    }
}

#[test]
fn gpu_counts_below_the_capacity() {
    for desc in [pairs(LONG), pairs(LONG).with_bits(0..8), pairs(LONG).with_destination(Destination::Output)] {
        let case = uniform(desc.with_count_source(CountSource::Gpu));
        for count in boundaries(0..=LONG).into_iter().step_by(2).chain([LONG, LONG + 1, 1 << 31, u32::MAX]) {
            check(&with(case.clone(), Role::Count, &[count]));
        }
    }
}

#[test]
fn gpu_count_is_clamped_to_the_recorded_count() {
    let mut case = uniform(pairs(LONG).with_count_source(CountSource::Gpu));
    for recorded in [0, 1, 200, 5000, LONG - 1] {
        case.count = recorded.into();
        check(&case);
    }
}
