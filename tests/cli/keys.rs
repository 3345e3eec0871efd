//! Narrow keys, times, and the note on NaN.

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
fn half_floats_in_both_orders() {
    // 3, NaN, 2, 0, -NaN, -0, -inf, inf, -2
    let keys = [0x4200u16, 0x7E01, 0x4000, 0, 0xFC01, 0x8000, 0xFC00, 0x7C00, 0xC000];
    expect("<f2", &keys, "", &[4, 6, 8, 5, 3, 2, 0, 7, 1]);
    expect("<f2", &keys, "--float-order numpy", &[6, 8, 3, 5, 2, 0, 7, 1, 4]);
    expect("<f2", &keys, "--float-order numpy --descending", &[7, 0, 2, 3, 5, 8, 6, 1, 4]);
}

#[test]
fn times_of_any_unit_have_nat_last() {
    const NAT: i64 = i64::MIN;
    let keys = [NAT, i64::MAX, 0, NAT + 1, NAT, -5];
    expect("<M8[ns]", &keys, "", &[3, 5, 2, 1, 0, 4]);
    expect(">m8[15m]", &keys.map(i64::to_be), "", &[3, 5, 2, 1, 0, 4]);
    expect("<m8", &keys, "--descending", &[1, 2, 5, 3, 0, 4]);
}

#[test]
fn a_nan_that_lands_first_unasked_gets_one_note() {
    let negative = Npy::new("<f4", &[1.0, -f32::NAN, 2.0, -f32::NAN]);
    let positive = Npy::new("<f8", &[1.0, f64::NAN]);
    for (keys, options, notes) in [
        (&negative, "", 1),
        (&negative.clone().shaped(&[2, 2]), "", 1),
        (&negative.clone().shaped(&[2, 2]), "--axis 0", 0),
        (&negative, "--float-order total", 0),
        (&negative, "--descending", 0),
        (&positive, "", 0),
        (&positive, "--descending", 1),
        (&Npy::new(">f2", &[0x3C00u16, 0xFE00].map(u16::to_be)), "", 1),
        (&Npy::new("<f2", &[0x3C00u16, 0xFC00]), "", 0),
    ] {
        let (_, log) = Folder::with(&[("in.npy", keys)]).succeeds(&format!("sort in.npy --indices out.npy {options}"));
        assert_eq!(log.matches("--float-order numpy").count(), notes, "{keys:?} {options}: {log}");
    }
}
