//! Small inputs on which GPU sorts have failed their users, with the right result spelled out.
//! These also hold the CPU reference to results that it did not compute.

use crate::common::check;
use crate::common::oracle::case::{Case, FIRST_VALUE, Role, UNWRITTEN};
use crate::common::oracle::reference;
use crate::shapes::{keys, pairs, with, with_keys, with_offsets, with_ranges};
use vksort::{CountSource, Destination, FloatOrder, KeyType, KeyWord, Layout, Order, Payload, SortDesc};

#[track_caller]
fn check_result(case: &Case, role: Role, words: &[u32]) {
    assert_eq!(reference::expected(case).arrays[&role], words, "the reference is wrong for {case}");
    check(case);
}

/// `order` holds the input position of each sorted key.
#[track_caller]
fn check_order(desc: SortDesc, keys: &[u64], order: &[u32]) {
    let values: Vec<_> = order.iter().map(|position| FIRST_VALUE + position).collect();
    let case = with_keys(desc.with_payload(Payload::Values32), keys.iter().copied());
    check_result(&case, Role::Values, &values);
    check_result(&with_offsets(case, &[0, keys.len() as u32]), Role::Values, &values);
    check_result(&with_keys(desc.with_payload(Payload::Indices), keys.iter().copied()), Role::Indices, order);
    check(&with_keys(desc, keys.iter().copied()));
}

fn of(key_type: KeyType) -> SortDesc {
    SortDesc::new(0, key_type)
}

#[test]
fn padding_does_not_displace_an_equal_key() {
    let padded = |key_type| of(key_type).with_layout(Layout::Chunks(4));
    check_order(padded(KeyType::U32), &[1, 0xFFFF_FFFF, 2], &[0, 2, 1]);
    check_order(padded(KeyType::U32).with_order(Order::Descending), &[2, 0, 1], &[0, 2, 1]);
    check_order(padded(KeyType::F32), &[0x3F80_0000, 0x7FFF_FFFF, 0x4000_0000], &[0, 2, 1]);
    check_order(padded(KeyType::U16), &[1, 0xFFFF, 2], &[0, 2, 1]);
    check_order(padded(KeyType::U64), &[1, u64::MAX, 2], &[0, 2, 1]);
}

/// 1, -NaN, 0, -0, infinity, -infinity, NaN, the least subnormal, -1, and minus the least subnormal.
const F32_SPECIALS: [u64; 10] =
    [0x3F80_0000, 0xFFC0_0000, 0, 0x8000_0000, 0x7F80_0000, 0xFF80_0000, 0x7FC0_0000, 1, 0xBF80_0000, 0x8000_0001];

/// Takes the numbers of `F32_SPECIALS` in any type.
fn check_specials(desc: SortDesc, specials: &[u64]) {
    let numpy = desc.with_float_order(FloatOrder::NumPy);
    check_order(desc, specials, &[1, 5, 8, 9, 3, 2, 7, 0, 4, 6]);
    check_order(desc.with_order(Order::Descending), specials, &[6, 4, 0, 7, 2, 3, 9, 8, 5, 1]);
    check_order(numpy, specials, &[5, 8, 9, 2, 3, 7, 0, 4, 1, 6]);
    check_order(numpy.with_order(Order::Descending), specials, &[4, 0, 7, 2, 3, 9, 8, 5, 1, 6]);
    let pytorch = desc.with_float_order(FloatOrder::PyTorch);
    check_order(pytorch, specials, &[5, 8, 9, 2, 3, 7, 0, 4, 1, 6]);
    check_order(pytorch.with_order(Order::Descending), specials, &[1, 6, 4, 0, 7, 2, 3, 9, 8, 5]);
}

#[test]
fn pytorch_takes_every_nan_for_the_largest() {
    let largest = of(KeyType::F32).with_float_order(FloatOrder::PyTorch).with_order(Order::Descending);
    let desc = largest.with_payload(Payload::Indices).with_destination(Destination::PayloadOnly).with_top_k(2);
    // 1, NaN, -NaN and 2.
    check_result(&with_keys(desc, [0x3F80_0000, 0x7FC0_0000, 0xFFC0_0000, 0x4000_0000]), Role::Indices, &[1, 2]);
}

#[test]
fn float_specials() {
    let widen = |bits: u64| match bits & 0x7FFF_FFFF {
        0x7FC0_0000 => (bits >> 31 << 63) | f64::NAN.abs().to_bits(),
        _ => f64::from(f32::from_bits(bits as u32)).to_bits(),
    };
    for (desc, specials) in [(of(KeyType::F32), F32_SPECIALS), (of(KeyType::F64), F32_SPECIALS.map(widen))] {
        check_specials(desc, &specials);
    }
}

#[test]
fn half_float_specials() {
    let f16_specials = [0x3C00, 0xFE00, 0, 0x8000, 0x7C00, 0xFC00, 0x7C01, 1, 0xBC00, 0x8001];
    let bf16_specials = [0x3F80, 0xFFC0, 0, 0x8000, 0x7F80, 0xFF80, 0x7F81, 1, 0xBF80, 0x8001];
    for (desc, specials) in [(of(KeyType::F16), f16_specials), (of(KeyType::Bf16), bf16_specials)] {
        check_specials(desc, &specials);
    }
    // 3, NaN, 2 and 0. As a bfloat16, that NaN is a number.
    let numpy = |key_type| of(key_type).with_float_order(FloatOrder::NumPy);
    let keys = [0x4200, 0xFE00, 0x4000, 0];
    check_order(numpy(KeyType::F16), &keys, &[3, 2, 0, 1]);
    check_order(numpy(KeyType::Bf16), &keys, &[1, 3, 2, 0]);
}

#[test]
fn float_specials_through_every_algorithm() {
    let ascending = [FloatOrder::Total, FloatOrder::NumPy].map(|float_order| (float_order, Order::Ascending));
    for (float_order, order) in ascending.into_iter().chain([(FloatOrder::PyTorch, Order::Descending)]) {
        for payload in [Payload::None, Payload::Values32] {
            let desc = of(KeyType::F32).with_float_order(float_order).with_order(order).with_payload(payload);
            let top = desc.with_destination(Destination::Output).with_top_k(3000);
            for desc in [desc, desc.with_layout(Layout::Chunks(24)), desc.with_layout(Layout::Chunks(2500)), top] {
                check(&with_keys(desc, F32_SPECIALS.repeat(500)));
            }
            check(&with_offsets(with_keys(desc, F32_SPECIALS.repeat(500)), &[0, 10, 200, 5000]));
        }
    }
}

#[test]
fn ties_keep_their_order_in_both_directions() {
    check_order(keys(0), &[0, 0, 0, 1, 1, 2, 2, 2, 2], &[0, 1, 2, 3, 4, 5, 6, 7, 8]);
    check_order(keys(0).with_order(Order::Descending), &[0, 1, 0], &[1, 0, 2]);
}

#[test]
fn bit_ranges() {
    check_order(keys(0).with_bits(0..0), &[3, 2, 1], &[0, 1, 2]);
    check_order(keys(0).with_bits(0..8), &[0x100, 1, 0x200, 0], &[0, 2, 3, 1]);
    // The sign bit of a signed key is inverted, and so are the low bits of a negative float.
    check_order(of(KeyType::I32).with_bits(31..32), &[1, 0xFFFF_FFFF, 0], &[1, 0, 2]);
    check_order(of(KeyType::I16).with_bits(15..16), &[1, 0xFFFF, 0], &[1, 0, 2]);
    check_order(of(KeyType::F16).with_bits(0..2), &[0x8000, 2, 0x8003], &[2, 1, 0]);
    check_order(of(KeyType::F32).with_bits(0..2), &[0x8000_0000, 2, 0x8000_0003], &[2, 1, 0]);
}

#[test]
fn wide_and_signed_keys() {
    check_order(of(KeyType::U64), &[1 << 32, 1, (1 << 32) - 1], &[1, 2, 0]);
    check_order(of(KeyType::I64), &[1 << 31, u64::MAX, 1 << 63, 0], &[2, 1, 3, 0]);
    check_order(of(KeyType::I32), &[1, 0xFFFF_FFFF, 1 << 31, 0], &[2, 1, 3, 0]);
    check_order(of(KeyType::I16), &[1, 0xFFFF, 1 << 15, 0], &[2, 1, 3, 0]);
}

#[test]
fn records_move_whole() {
    let [first, second] = [FIRST_VALUE, FIRST_VALUE + 1];
    let record = |word| with_keys(keys(0).with_payload(Payload::Record(word)), [9, 4]);
    check_result(&record(KeyWord::First), Role::Keys, &[4, second, 9, first]);
    check_result(&record(KeyWord::Second), Role::Keys, &[second, 4, first, 9]);
}

#[test]
fn nothing_to_compare_still_writes_the_outputs() {
    let desc = keys(0).with_payload(Payload::Indices).with_destination(Destination::Output);
    for destination in [Destination::InPlace, Destination::Output, Destination::PayloadOnly] {
        let desc = desc.with_destination(destination);
        check_result(&with_keys(desc, [7]), Role::Indices, &[0]);
        check_result(&with_keys(desc.with_layout(Layout::Chunks(1)), [7, 6, 5]), Role::Indices, &[0, 0, 0]);
        check_result(&with_keys(desc.with_bits(0..0), [7, 6, 5]), Role::Indices, &[0, 1, 2]);
        check_result(&with_keys(desc.with_bits(0..0), (0..5000).rev()), Role::Indices, &Vec::from_iter(0..5000));
    }
    let desc = desc.with_payload(Payload::None);
    check_result(&with_keys(desc, [7]), Role::KeysOut, &[7]);
    check_result(&with_keys(desc.with_layout(Layout::Chunks(1)), [7, 6, 5]), Role::KeysOut, &[7, 6, 5]);
    check_result(&with_keys(desc.with_bits(0..0), [7, 6, 5]), Role::KeysOut, &[7, 6, 5]);
}

fn top_indices(k: u32) -> SortDesc {
    keys(0).with_payload(Payload::Indices).with_destination(Destination::PayloadOnly).with_top_k(k)
}

#[test]
fn fewer_keys_than_k() {
    let case = with(with_keys(top_indices(4).with_count_source(CountSource::Gpu), [9, 8, 7, 6, 5]), Role::Count, &[2]);
    check_result(&case, Role::Indices, &[1, 0, UNWRITTEN, UNWRITTEN]);
}

#[test]
fn ties_at_the_top_k_boundary() {
    let largest_two = top_indices(2).with_order(Order::Descending);
    check_result(&with_keys(largest_two, [1, 1, 1, 5]), Role::Indices, &[3, 0]);
    check_result(&with_keys(largest_two, [1; 4999].into_iter().chain([5])), Role::Indices, &[4999, 0]);
}

#[test]
fn rows_land_k_apart() {
    let case = with_keys(top_indices(2).with_layout(Layout::Chunks(3)), [5, 4, 3, 1, 2, 0, 8]);
    check_result(&case, Role::Indices, &[2, 1, 2, 0, 0, UNWRITTEN]);
}

#[test]
fn segments_with_gaps_and_empty_ones() {
    let case = || with_keys(keys(0), [9, 3, 1, 9, 2, 0, 9]);
    check_result(&with_ranges(case(), &[[1, 3], [4, 6]], 1), Role::Keys, &[9, 1, 3, 9, 0, 2, 9]);
    check_result(&with_ranges(case(), &[[1, 3], [4, 6]], 2), Role::Keys, &[9, 1, 3, 9, 0, 2, 9]);
    check_result(&with_offsets(case(), &[0, 3, 3, 7]), Role::Keys, &[1, 3, 9, 0, 2, 9, 9]);
}

#[test]
fn segments_land_in_their_own_places_or_k_apart() {
    const U: u32 = UNWRITTEN;
    let output = keys(0).with_destination(Destination::Output);
    let case = |desc| with_ranges(with_keys(desc, [9, 3, 9, 7, 2, 0, 9]), &[[3, 6], [2, 2], [1, 2]], 2);
    check_result(&case(output), Role::KeysOut, &[U, 3, U, 0, 2, 7, U]);
    check_result(&case(output.with_top_k(2)), Role::KeysOut, &[0, 2, U, U, 3, U]);
    check_result(&case(top_indices(2)), Role::Indices, &[2, 1, U, U, 0, U]);
}

#[test]
fn partly_filled_chunks() {
    let case = with_keys(keys(0).with_layout(Layout::CountedChunks(3)), [3, 2, 1, 6, 5, 4, 8, 7]);
    check_result(&with(case, Role::ChunkCounts, &[2, 0, 9]), Role::Keys, &[2, 3, 1, 6, 5, 4, 7, 8]);
}

#[test]
fn gpu_count_sorts_a_prefix() {
    let case = with_keys(pairs(0).with_count_source(CountSource::Gpu), (0..8).rev());
    check_result(&with(case.clone(), Role::Count, &[3]), Role::Keys, &[5, 6, 7, 4, 3, 2, 1, 0]);
    check_result(&with(case, Role::Count, &[9]), Role::Keys, &[0, 1, 2, 3, 4, 5, 6, 7]);
}
