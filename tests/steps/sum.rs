//! The exclusive prefix sum.

use crate::stage::{Counted, Trial, UNTOUCHED, random_words};
use vksort::{Destination, StepBuffers, StepDesc};

/// Without an output's skew, the sum is in place.
fn check(words: &[u32], counted: Counted, input_skew: usize, output_skew: Option<usize>) {
    let mut right = if output_skew.is_some() { vec![UNTOUCHED; words.len()] } else { words.into() };
    let mut total = 0u32;
    for (sum, &word) in right.iter_mut().zip(&words[..counted.effective()]) {
        (*sum, total) = (total, total.wrapping_add(word));
    }
    let total = words[..counted.effective()].iter().fold(0u32, |sum, &word| sum.saturating_add(word));
    let desc = StepDesc::prefix_sum(words.len() as u32);
    let trial = match output_skew {
        Some(skew) => Trial::new(desc, counted, words, input_skew).with_output(skew, right),
        None => Trial::new(desc.with_destination(Destination::InPlace), counted, words, input_skew).in_place(right),
    };
    trial.writing("total", StepBuffers::with_total, 1, vec![total]).check();
}

/// A tile has 2,048 or 4,096 words. Sums of whole words wrap, and those of 16 bits do not.
#[test]
fn around_the_ends_of_tiles() {
    for capacity in [0, 1, 5, 2047, 2048, 2049, 4095, 4096, 4097, 8192, 30_001] {
        for (counted, output_skew) in Counted::variants(capacity).into_iter().zip([Some(0), None].repeat(3)) {
            for below in [1 << 16, 1 << 32] {
                check(&random_words(capacity, below, 1), counted, 0, output_skew);
            }
        }
    }
}

/// Two words that add up to 2^32 lie in one quad, one tile, or two tiles, of which the second need not be the last.
#[test]
fn a_total_that_does_not_fit_stays_at_the_largest() {
    check(&[1 << 31, 1 << 31], Counted::Host(2), 0, Some(0));
    for places in [[0, 1], [3, 4], [5, 2000], [4095, 4096], [0, 9000], [12_998, 12_999]] {
        let mut words = vec![0; 13_000];
        for second in [1 << 31, (1 << 31) - 2] {
            (words[places[0]], words[places[1]]) = (1 << 31, second);
            check(&words, Counted::Host(13_000), 0, Some(0));
            check(&words, Counted::Gpu { stored: 2001, bound: 13_000 }, 0, None);
        }
    }
}

#[test]
fn at_every_alignment() {
    let words = random_words(9000, 100, 2);
    for input_skew in 0..4 {
        for output_skew in [None, Some(0), Some(1), Some(2), Some(3)] {
            check(&words, Counted::Host(9000), input_skew, output_skew);
        }
    }
}

/// Strips then have several tiles and the last is short. With a count on the GPU, workgroups take several turns.
#[test]
fn with_more_tiles_than_strips() {
    const WORDS: u32 = 1027 * 4096 - 3;
    let words = random_words(WORDS, 1 << 32, 3);
    check(&words, Counted::Host(WORDS), 0, Some(0));
    check(&random_words(WORDS, 1000, 3), Counted::Gpu { stored: WORDS - 5, bound: WORDS }, 0, None);
}
