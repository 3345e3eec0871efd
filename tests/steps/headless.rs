//! The steps on host slices.

use crate::common::context;
use crate::errors::refused;

#[test]
fn known_answers() {
    let context = context();
    assert_eq!(context.offsets(&[1u32, 1, 4, 9], 0..32, 5).unwrap(), [0, 0, 2, 2, 2, 3]);
    assert_eq!(context.offsets(&[[9u32, 0], [8, 2], [7, 2]], 32..64, 3).unwrap(), [0, 1, 1, 3]);
    assert_eq!(context.prefix_sum(&[3, 0, 4, 1]).unwrap(), (vec![0, 3, 3, 7], 8));
    assert_eq!(context.prefix_sum(&[2; 5000]).unwrap(), ((0..10_000).step_by(2).collect(), 10_000));
    assert_eq!(context.gather(&[[1.0f32; 3], [2.0; 3]], &[1, 1, 0]).unwrap(), [[2.0; 3], [2.0; 3], [1.0; 3]]);
    assert_eq!(context.prefix_sum(&[u32::MAX - 1, 1]).unwrap(), (vec![0, u32::MAX - 1], u32::MAX));
    assert_eq!(context.gather(&[10u16, 11, 12], &[2, 0, 2]).unwrap(), [12, 10, 12]);
    assert_eq!(context.inverse_permutation(&[2, 0, 3, 1]).unwrap(), [1, 3, 0, 2]);
}

#[test]
fn empty_slices() {
    let context = context();
    assert_eq!(context.offsets::<u64>(&[], 0..8, 2).unwrap(), [0, 0, 0]);
    assert_eq!(context.prefix_sum(&[]).unwrap(), (vec![], 0));
    assert_eq!(context.gather(&[7u32], &[]).unwrap(), []);
    assert_eq!(context.inverse_permutation(&[]).unwrap(), []);
}

#[test]
fn what_the_gpu_would_skip_is_an_error() {
    let context = context();
    refused(
        context.offsets(&[0x10u32, 0x21, 0x30], 0..4, 2),
        "not sorted by the bits 0..4: they decrease at position 2",
    );
    refused(context.offsets(&[1u16], 0..4, 2), "4 or 8 bytes, not 2");
    refused(context.gather(&[1u32, 2], &[0, 2]), "the index at position 1 is 2, past the end of 2");
    refused(context.gather(&[1u8], &[0]), "multiple of 2 bytes, not 1");
    refused(context.prefix_sum(&[1 << 31, 1 << 31]), "the sum of the words: 4294967296 needed");
    refused(context.inverse_permutation(&[0, 3, 1]), "the index at position 1 is 3");
    refused(context.inverse_permutation(&[1, 0, 1]), "1 comes again at position 2");
}
