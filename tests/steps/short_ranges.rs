//! Ranges need only hold what is recorded. Every description here has room for far more.

use crate::stage::{Counted, Trial, UNTOUCHED};
use vksort::{StepBuffers, StepDesc};

const CAPACITY: u32 = 100_000;

#[test]
fn a_prefix_sum_of_some_words_or_of_none() {
    for count in [0, 3, 5000] {
        Trial::new(StepDesc::prefix_sum(CAPACITY), Counted::Host(count), &vec![2; count as usize], 1)
            .with_output(2, (0..count).map(|index| 2 * index).collect())
            .writing("total", StepBuffers::with_total, 0, vec![2 * count])
            .check();
    }
}

#[test]
fn offsets_of_some_keys_or_of_none() {
    let desc = StepDesc::offsets(CAPACITY, 4, 0..2, 3);
    Trial::new(desc, Counted::Host(3), &[0, 2, 2], 0).with_output(0, vec![0, 1, 1, 3]).check();
    Trial::new(desc, Counted::Host(0), &[], 0).with_output(0, vec![0; 4]).check();
}

#[test]
fn a_gather_skips_indices_past_its_input_range() {
    Trial::new(StepDesc::gather(CAPACITY, CAPACITY, 4), Counted::Host(4), &[10, 11], 0)
        .reading("indices", StepBuffers::with_indices, 0, &[1, 2, 0, 50])
        .with_output(0, vec![11, UNTOUCHED, 10, UNTOUCHED])
        .check();
}

#[test]
fn an_inverse_skips_words_past_its_output_range() {
    Trial::new(StepDesc::inverse_permutation(CAPACITY), Counted::Host(3), &[3, 4, 0], 0)
        .with_output(0, vec![2, UNTOUCHED, UNTOUCHED, 0])
        .check();
}
