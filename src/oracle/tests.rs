//! The generators give what their names promise.

use super::applications::Application;
use super::keys::Distribution;
use super::lengths::Lengths;
use super::random::KEY_TYPES;
use super::reference::total_order;
use crate::KeyType;
use fastrand::Rng;

fn keys(distribution: Distribution, key_type: KeyType, len: usize) -> Vec<u64> {
    distribution.keys(key_type, len, &mut Rng::with_seed(1))
}

#[test]
fn every_distribution_repeats_at_any_length() {
    for distribution in Distribution::all() {
        for key_type in [KeyType::Bf16, KeyType::F32, KeyType::U64] {
            for len in [0, 1, 2, 13, 9000] {
                assert_eq!(keys(distribution, key_type, len), keys(distribution, key_type, len), "{distribution:?}");
            }
        }
    }
}

#[test]
fn ordered_keys_follow_their_type() {
    for key_type in KEY_TYPES {
        let rises = |a: &u64, b: &u64| total_order(key_type, *a, *b).is_lt();
        assert!(keys(Distribution::Sorted, key_type, 9000).is_sorted_by(rises), "{key_type:?}");
        assert!(keys(Distribution::Reversed, key_type, 9000).is_sorted_by(|a, b| rises(b, a)), "{key_type:?}");
    }
}

#[test]
fn ordered_keys_span_the_range_when_they_must_repeat() {
    let keys = keys(Distribution::Sorted, KeyType::U16, 100_000);
    assert!(keys.is_sorted());
    assert_eq!([keys[0], keys[99_999]], [0, 0xFFFE]);
}

#[test]
fn specials_hold_the_infinities_and_nans_of_each_half_float() {
    for (key_type, infinity) in [(KeyType::F16, 0x7C00), (KeyType::Bf16, 0x7F80)] {
        let keys = keys(Distribution::Specials, key_type, 1000);
        for magnitude in [0, 1, infinity - 1, infinity, infinity + 1, 0x7FFF] {
            assert!(keys.contains(&magnitude) && keys.contains(&(magnitude | 0x8000)), "{key_type:?} {magnitude:#x}");
        }
    }
}

/// The benchmark exports one file for all lengths.
#[test]
fn uniform_keys_start_alike_at_any_length() {
    let [short, long] = [5000, 9000].map(|len| keys(Distribution::Uniform, KeyType::U32, len));
    assert_eq!(short, long[..5000]);
}

#[test]
fn application_keys_fill_their_bit_range() {
    for application in Application::ALL {
        let desc = application.desc(9000);
        let largest = keys(Distribution::Application(application), desc.key_type(), 9000).into_iter().max().unwrap();
        // Floats have no sign, and times since 1970 take 61 bits.
        let bits = desc.bits().end;
        assert!((bits - 3..=bits).contains(&(largest.ilog2() + 1)), "{application:?}: {largest:#x}");
    }
    assert_eq!([250_000, 4_000_000].map(|len| Application::GridCells.desc(len).bits()), [0..16, 0..20]);
}

#[test]
fn segments_cover_their_keys() {
    let rng = &mut Rng::with_seed(1);
    assert_eq!(Lengths::Fixed(4).cut(10, rng), [0, 4, 8, 10]);
    assert_eq!(Lengths::Fixed(5).cut(10, rng), [0, 5, 10]);
    assert_eq!(Lengths::OneHuge { segment: 1, length: 8 }.stretch(3, 5..25, rng), [5, 7, 23, 25]);
}
