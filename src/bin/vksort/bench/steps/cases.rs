//! The cases of the steps around a sort, with their inputs and right results.

use crate::bench::case::{Case, Method};
use crate::bench::input::{Input, Keys};
use fastrand::Rng;
use rayon::prelude::*;
use vksort::KeyType::{U32, U64};
use vksort::oracle::keys::Distribution;
use vksort::{CountSource, Destination, StepDesc};

const ELEMENTS: u32 = 1 << 24;
const SEED: u64 = 1;
/// Tiles of 16 pixels on a screen of 1920 by 1080.
pub const SCREEN_TILES: u32 = 8160;
pub const GRID_CELLS: u32 = 1 << 21;

#[derive(Clone, Copy, PartialEq)]
pub enum Step {
    /// The case's parameter is the number of segments. Keys fall on every `spacing`-th of them.
    Offsets {
        spacing: u32,
    },
    PrefixSum(Destination),
    /// By the order of the keys. The parameter is the bytes in a row.
    Gather,
    InversePermutation,
}

pub fn all() -> Vec<Case> {
    let case = |name: &str, parameter, step| Case {
        parameter,
        ..Case::new(format!("step_{name}"), ELEMENTS, U32).by(Method::Step(step))
    };
    let on_gpu = |case: Case| case.with_desc(|desc| desc.with_count_source(CountSource::Gpu));
    let every_segment = Step::Offsets { spacing: 1 };
    let copy = Case::new("step_copy_u32", ELEMENTS, U32).in_chunks(1);
    let copy = copy.with_desc(|desc| desc.with_destination(Destination::Output)).by(Method::Copy);
    let mut cases = vec![Case { parameter: 0, ..copy }];
    cases.extend([SCREEN_TILES, 1 << 16, GRID_CELLS, ELEMENTS].map(|count| case("offsets_u32", count, every_segment)));
    cases.extend([
        case("offsets_u64", SCREEN_TILES, every_segment).with_desc(|_| vksort::SortDesc::new(ELEMENTS, U64)),
        case("offsets_gaps_u32", GRID_CELLS, Step::Offsets { spacing: GRID_CELLS / 16 }),
        case("offsets_all_equal_u32", GRID_CELLS, Step::Offsets { spacing: GRID_CELLS }),
        case("sum_u32", 0, Step::PrefixSum(Destination::Output)),
        case("sum_in_place_u32", 0, Step::PrefixSum(Destination::InPlace)),
        on_gpu(case("sum_gpu_count_u32", 0, Step::PrefixSum(Destination::Output))),
    ]);
    cases.extend([4, 12, 16, 64].map(|row_bytes| case("gather", row_bytes, Step::Gather)));
    cases.push(case("inverse_u32", 0, Step::InversePermutation));
    cases
}

/// What a step is given, and what it must write.
pub struct Problem {
    pub desc: StepDesc,
    pub input: Vec<u32>,
    /// For a gather.
    pub indices: Option<Vec<u32>>,
    pub output: Vec<u32>,
    /// For a prefix sum.
    pub total: Option<u32>,
}

impl Problem {
    pub fn new(case: &Case, step: Step) -> Self {
        let problem = match step {
            Step::Offsets { spacing } => offsets(words(case), case.desc.key_type().bits() / 8, case.parameter, spacing),
            Step::PrefixSum(destination) => prefix_sum(words(case), destination),
            Step::Gather => gather(order(case), case.parameter),
            Step::InversePermutation => inverse_permutation(order(case)),
        };
        Self { desc: problem.desc.with_count_source(case.desc.count_source()), ..problem }
    }
}

/// The case's keys, in 32 bits.
fn words(case: &Case) -> Vec<u32> {
    let mut words = vec![0; case.keys as usize];
    Input { key_type: U32, ..case.input() }.fill(&mut words);
    words
}

/// The permutation that sorts the case's keys.
pub fn order(case: &Case) -> Vec<u32> {
    let mut positions: Vec<_> = (0..case.keys).collect();
    if case.source == Keys::Drawn(Distribution::Uniform) {
        Rng::with_seed(SEED).shuffle(&mut positions);
    } else {
        let words = words(case);
        positions.par_sort_by_key(|&position| words[position as usize]);
    }
    positions
}

/// The range of the words is divided evenly among the segments. A wide key holds its segment above a word of noise.
fn offsets(words: Vec<u32>, key_bytes: u32, segments: u32, spacing: u32) -> Problem {
    let (keys, mut rng) = (words.len() as u32, Rng::with_seed(SEED));
    let mut output = vec![0; segments as usize + 1];
    let segment_of = |word| ((u64::from(word) * u64::from(segments / spacing)) >> 32) as u32 * spacing;
    let mut input: Vec<_> = words.into_iter().map(segment_of).collect();
    input.par_sort_unstable();
    input.iter().for_each(|&segment| output[segment as usize + 1] += 1);
    (1..output.len()).for_each(|segment| output[segment] += output[segment - 1]);
    if key_bytes == 8 {
        input = input.into_iter().flat_map(|segment| [rng.u32(..), segment]).collect();
    }
    let desc = StepDesc::offsets(keys, key_bytes, key_bytes * 8 - 32..key_bytes * 8, segments);
    Problem { desc, input, indices: None, output, total: None }
}

fn prefix_sum(input: Vec<u32>, destination: Destination) -> Problem {
    let (count, mut total) = (input.len() as u32, 0u32);
    let sum_before = |&word| {
        let next = total.wrapping_add(word);
        std::mem::replace(&mut total, next)
    };
    let output = input.iter().map(sum_before).collect();
    let total = input.iter().fold(0u32, |sum, &word| sum.saturating_add(word));
    let desc = StepDesc::prefix_sum(count).with_destination(destination);
    Problem { desc, input, indices: None, output, total: Some(total) }
}

/// Each word of the input holds its own position.
fn gather(indices: Vec<u32>, row_bytes: u32) -> Problem {
    let (rows, row_words) = (indices.len() as u32, row_bytes / 4);
    let input = (0..rows * row_words).into_par_iter().collect();
    let right_word = |word: u32| indices[(word / row_words) as usize] * row_words + word % row_words;
    let output = (0..rows * row_words).into_par_iter().map(right_word).collect();
    Problem { desc: StepDesc::gather(rows, rows, row_bytes), input, indices: Some(indices), output, total: None }
}

fn inverse_permutation(input: Vec<u32>) -> Problem {
    let (count, mut output) = (input.len() as u32, vec![0; input.len()]);
    input.iter().zip(0..).for_each(|(&index, position)| output[index as usize] = position);
    Problem { desc: StepDesc::inverse_permutation(count), input, indices: None, output, total: None }
}
