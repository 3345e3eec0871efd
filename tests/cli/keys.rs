//! Narrow keys, times, and the orders of floats.

use crate::folder::Folder;
use crate::npy::{Npy, u32s};
use crate::sort::argsort;
use bytemuck::Pod;

/// Expects this order, and the keys' own bits in it.
#[track_caller]
fn expect<T: Pod>(dtype: &str, keys: &[T], options: &str, order: &[u32]) {
    let sorted: Vec<_> = order.iter().map(|&index| keys[index as usize]).collect();
    assert_eq!(argsort(&Npy::new(dtype, keys), options), (Npy::new(dtype, &sorted), u32s(order)), "{dtype} {options}");
}

#[test]
fn narrow_integers_and_bool() {
    expect("|u1", &[255u8, 0, 128, 127, 0], "", &[1, 4, 3, 2, 0]);
    expect("|i1", &[127i8, -128, 0, -1, 0], "", &[1, 3, 2, 4, 0]);
    expect("<u2", &[65535u16, 256, 255], "", &[2, 1, 0]);
    expect(">i2", &[256, i16::MIN, 1, -1].map(i16::to_be), "", &[1, 3, 2, 0]);
    expect("|b1", &[1u8, 0, 1, 0], "--descending", &[0, 2, 1, 3]);
    expect("<i2", &[0x101i16, -1, 0x100, 5], "--bits 8..16", &[1, 3, 0, 2]);
    expect("|i1", &[0x12i8, -1, 0x21, 0], "--bits 0..4", &[3, 2, 0, 1]);
    expect("|i1", &[3i8, -7, 9], "--top-k 2 --validate", &[1, 0]);
}

#[test]
fn half_floats_in_each_order() {
    // 3, NaN, 2, 0, -NaN, -0, -inf, inf, -2
    let keys = [0x4200u16, 0x7E01, 0x4000, 0, 0xFC01, 0x8000, 0xFC00, 0x7C00, 0xC000];
    expect("<f2", &keys, "", &[6, 8, 3, 5, 2, 0, 7, 1, 4]);
    expect("<f2", &keys, "--descending", &[7, 0, 2, 3, 5, 8, 6, 1, 4]);
    expect("<f2", &keys, "--float-order pytorch --descending", &[1, 4, 7, 0, 2, 3, 5, 8, 6]);
    expect("<f2", &keys, "--float-order total", &[4, 6, 8, 5, 3, 2, 0, 7, 1]);
}

#[test]
fn floats_sort_as_in_numpy_unless_told_otherwise() {
    expect("<f4", &[0.0f32, -0.0, 0.0, -0.0], "", &[0, 1, 2, 3]);
    // On x86, 0 / 0 has its sign bit set.
    expect("<f4", &[1.0, -f32::NAN, 2.0], "--top-k 1", &[0]);
    expect("<f4", &[1.0, f32::NAN, -f32::NAN, 2.0], "--top-k 2 --descending --float-order pytorch", &[1, 2]);
    let keys = [f32::NAN, 0.0, -f32::NAN, -0.0];
    for options in ["", "--float-order numpy", "--float-order pytorch"] {
        expect("<f4", &keys, options, &[1, 3, 0, 2]);
    }
    for options in ["--float-order total", "--bits 0..32", "--bits 16..32"] {
        expect("<f4", &keys, options, &[2, 3, 1, 0]);
    }
}

#[test]
fn bfloat16_once_the_type_is_named() {
    // 1, -NaN, 2^127 (a NaN as a float16), -2, 0, -0
    let (keys, order) = ([0x3F80u16, 0xFFC0, 0x7F00, 0xC000, 0, 0x8000], [3, 4, 5, 0, 2, 1]);
    for dtype in ["<V2", "|V2", "<i2"] {
        expect(dtype, &keys, "--dtype bfloat16", &order);
    }
    expect(">V2", &keys.map(u16::to_be), "--dtype bfloat16", &order);
    expect("bfloat16", &keys, "", &order);
    let folder = Folder::with(&[("raw.npy", &Npy::new("<V2", &keys)), ("half.npy", &Npy::new("<f2", &keys))]);
    folder.refuses("sort raw.npy -o out.npy", &["raw.npy", "--dtype bfloat16"]);
    folder.refuses("sort half.npy -o out.npy --dtype bfloat16", &["half.npy holds float16"]);
}

#[test]
fn times_of_any_unit_have_nat_last() {
    const NAT: i64 = i64::MIN;
    let keys = [NAT, i64::MAX, 0, NAT + 1, NAT, -5];
    expect("<M8[ns]", &keys, "", &[3, 5, 2, 1, 0, 4]);
    expect(">m8[15m]", &keys.map(i64::to_be), "", &[3, 5, 2, 1, 0, 4]);
    expect("<m8", &keys, "--descending", &[1, 2, 5, 3, 0, 4]);
}
