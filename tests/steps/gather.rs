//! The gather of rows, and the inverse permutation.

use crate::common::{context, expect_right};
use crate::stage::{Counted, Trial, UNTOUCHED, random_words};
use fastrand::Rng;
use vksort::{CountSource, StepBuffers, StepDesc};

fn check_gather(indices: &[u32], input_rows: u32, row_words: u32, counted: Counted, skews: [usize; 2]) {
    let input = random_words(input_rows * row_words, 1 << 32, 1);
    let rows: Vec<_> = input.chunks(row_words as usize).collect();
    let mut right = vec![UNTOUCHED; indices.len() * row_words as usize];
    for (target, &index) in right.chunks_mut(row_words as usize).zip(&indices[..counted.effective()]) {
        if let Some(row) = rows.get(index as usize) {
            target.copy_from_slice(row);
        }
    }
    Trial::new(StepDesc::gather(indices.len() as u32, input_rows, row_words * 4), counted, &input, skews[0])
        .reading("indices", StepBuffers::with_indices, 1, indices)
        .with_output(skews[1], right)
        .check();
}

/// The input and the output lie in one buffer with nothing between them, and a guard of `lead` halves before.
fn check_gather_of_halves(indices: &[u32], input_rows: usize, row_halves: usize, stored_count: u32, lead: usize) {
    let (capacity, output_at) = (indices.len() as u32, lead + input_rows * row_halves);
    let end = output_at + indices.len() * row_halves;
    let before: Vec<_> = random_words(end as u32 + 1, 1 << 16, 5).into_iter().map(|half| half as u16).collect();
    let mut right = before.clone();
    for (row, &index) in indices[..stored_count.min(capacity) as usize].iter().enumerate() {
        if (index as usize) < input_rows {
            let from = lead + index as usize * row_halves;
            right.copy_within(from..from + row_halves, output_at + row * row_halves);
        }
    }
    let desc = StepDesc::gather(capacity, input_rows as u32, 2 * row_halves as u32).with_count_source(CountSource::Gpu);
    let halves = context().upload(&before).unwrap();
    let [indices, count] = [indices, &[stored_count]].map(|words| context().upload(words).unwrap());
    let buffers = StepBuffers::new(halves.slice(lead..output_at))
        .with_output(halves.slice(output_at..end))
        .with_indices(indices.range())
        .with_count(count.range());
    // SAFETY: the ranges are of this device, and outlive the submission, which is waited for.
    unsafe {
        let bound = context().sorter().prepare_step(&desc).unwrap().bind(&buffers).unwrap();
        context().submit(|commands| bound.record(commands, capacity)).unwrap();
    }
    assert!(halves.read().unwrap() == right, "{desc:?} is wrong for a count of {stored_count} and a lead of {lead}");
    expect_right(context(), Ok(()));
}

fn check_inverse(indices: &[u32], counted: Counted) {
    let (count, mut right) = (counted.effective(), vec![UNTOUCHED; indices.len()]);
    for (&index, position) in indices[..count].iter().zip(0..).filter(|&(&index, _)| (index as usize) < indices.len()) {
        right[index as usize] = position;
    }
    Trial::new(StepDesc::inverse_permutation(indices.len() as u32), counted, indices, 3).with_output(1, right).check();
}

fn permutation(len: u32) -> Vec<u32> {
    let mut numbers: Vec<_> = (0..len).collect();
    Rng::with_seed(1).shuffle(&mut numbers);
    numbers
}

#[test]
fn rows_of_many_sizes_at_every_alignment() {
    let indices = random_words(1100, 700, 2);
    for row_words in [1, 2, 3, 4, 6, 8, 59] {
        for skews in [[0, 0], [2, 0], [0, 2], [1, 0], [0, 3]] {
            check_gather(&indices, 700, row_words, Counted::Host(1100), skews);
        }
    }
    check_gather(&[2, 0, 2], 3, 10_000, Counted::Host(3), [0, 0]);
}

/// One index in eight is out of range, so some words keep one of their halves. 2,048 halves fill a tile.
#[test]
fn rows_of_halves_at_every_alignment() {
    for (input_rows, row_halves) in [(70, 1), (71, 1), (71, 3), (70, 59)] {
        for (stored_count, lead) in [(0, 1), (1, 0), (1, 1), (2048, 0), (2048, 1), (u32::MAX, 2), (u32::MAX, 3)] {
            check_gather_of_halves(&random_words(2501, 80, 6), input_rows, row_halves, stored_count, lead);
        }
    }
    check_gather_of_halves(&[1, 1 << 31, u32::MAX, 0], 2, 1, 4, 0);
}

#[test]
fn the_inverse_of_a_culled_list() {
    let right = [UNTOUCHED, 1, UNTOUCHED, UNTOUCHED, UNTOUCHED, 2, UNTOUCHED, 0];
    for counted in [Counted::Host(3), Counted::Gpu { stored: 3, bound: 8 }, Counted::Gpu { stored: 9, bound: 3 }] {
        let ids = [7, 1, 5, 0, 0, 0, 0, 0];
        Trial::new(StepDesc::inverse_permutation(8), counted, &ids, 0).with_output(0, right.into()).check();
    }
}

#[test]
fn every_kind_of_count() {
    for capacity in [0, 1, 1023, 1024, 1025, 5000] {
        for counted in Counted::variants(capacity) {
            check_gather(&random_words(capacity, 90, 3), 90, 4, counted, [0, 0]);
            check_inverse(&permutation(capacity), counted);
        }
    }
}

/// Some of these would land inside the range if they were multiplied by the size of a row first.
#[test]
fn indices_out_of_range_are_skipped() {
    let indices = [3, 8, 0, u32::MAX, 1 << 30, (1 << 31) + 1, 7, 9];
    for (input_rows, row_words) in [(8, 1), (8, 2), (8, 4), (8, 16), (0, 4)] {
        check_gather(&indices, input_rows, row_words, Counted::Host(8), [0, 0]);
    }
    check_inverse(&indices, Counted::Host(8));
    // Whole tiles take another path.
    check_gather(&random_words(3000, 100, 4), 80, 4, Counted::Host(3000), [0, 0]);
    check_inverse(&permutation(4000)[..3000], Counted::Host(3000));
}

#[test]
fn workgroups_take_turns_under_a_count_on_the_gpu() {
    const COUNT: u32 = 1030 * 1024;
    let (indices, counted) = (permutation(COUNT), Counted::Gpu { stored: COUNT - 1, bound: COUNT });
    check_gather(&indices, COUNT, 1, counted, [0, 0]);
    check_inverse(&indices, counted);
}
