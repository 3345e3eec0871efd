//! The host's side of `cases.glsl` and `guards.glsl`.

use crate::common::settings;
use crate::pipeline::{Shader, dispatch};
use crate::shapes::Shape;
use fastrand::Rng;
use std::fmt::Debug;

const ROWS: usize = 16;
const GUARD_WORDS: usize = 14;
/// What a word holds that nothing has written.
pub const POISON: u32 = 0xDEAD_BEEF;

/// What one workgroup is given. A row may be shorter than the tile.
pub struct Case {
    pub arguments: Vec<u32>,
    pub rows: Vec<Vec<u32>>,
}

pub struct Outcome {
    pub case: Case,
    shape: Shape,
    number: usize,
    output: Vec<u32>,
}

pub fn rng() -> Rng {
    Rng::with_seed(settings::number("SEED", 0))
}

pub fn draw(count: u32, word: impl FnMut(u32) -> u32) -> Vec<u32> {
    (0..count).map(word).collect()
}

pub fn sorted(words: &[u32]) -> Vec<u32> {
    let mut words = words.to_vec();
    words.sort_unstable();
    words
}

pub fn exclusive_sums(words: &[u32]) -> Vec<u32> {
    words.iter().scan(0, |sum: &mut u32, &word| Some(std::mem::replace(sum, sum.wrapping_add(word)))).collect()
}

pub fn sum(words: &[u32]) -> u32 {
    words.iter().fold(0, |sum, &word| sum.wrapping_add(word))
}

/// Slots up to the tile's end, of which the first `length` are shuffled.
pub fn permutation(shape: Shape, length: u32, rng: &mut Rng) -> Vec<u32> {
    let mut slots = draw(shape.tile(), |slot| slot);
    rng.shuffle(&mut slots[..length as usize]);
    slots
}

/// Runs all cases on one pipeline. `options` are the specialization constants from id 4.
pub fn run_unguarded(shader: &Shader, shape: Shape, options: &[u32], cases: Vec<Case>) -> Vec<Outcome> {
    assert!(!cases.is_empty());
    let tile = shape.tile() as usize;
    let mut input = vec![POISON; cases.len() * ROWS * tile];
    for (case, words) in cases.iter().zip(input.chunks_mut(ROWS * tile)) {
        for (row, words) in [&case.arguments].into_iter().chain(&case.rows).zip(words.chunks_mut(tile)) {
            words[..row.len()].copy_from_slice(row);
        }
    }
    let constants = [&[shape.group, shape.group, shape.lanes, shape.items], options].concat();
    let output = dispatch(shader, &constants, cases.len() as u32, &input, POISON);
    let outcomes = cases.into_iter().zip(output.chunks(ROWS * tile)).enumerate();
    outcomes.map(|(number, (case, output))| Outcome { case, shape, number, output: output.into() }).collect()
}

/// The same, and no case may write outside its shared memory.
pub fn run(shader: &Shader, shape: Shape, options: &[u32], cases: Vec<Case>) -> Vec<Outcome> {
    let outcomes = run_unguarded(shader, shape, options, cases);
    for outcome in &outcomes {
        outcome.expect("the guards of shared memory", ROWS - 1, [0; GUARD_WORDS]);
    }
    outcomes
}

impl Outcome {
    pub fn arguments<const N: usize>(&self) -> [u32; N] {
        self.case.arguments[..].try_into().unwrap()
    }

    /// The start of an input row.
    pub fn given(&self, row: usize, length: u32) -> &[u32] {
        &self.case.rows[row][..length as usize]
    }

    /// The start of an output row.
    pub fn row(&self, row: usize, length: u32) -> &[u32] {
        &self.output[row * self.shape.tile() as usize..][..length as usize]
    }

    #[track_caller]
    pub fn require(&self, holds: bool, fault: impl Debug) {
        let (Self { shape, number, .. }, arguments) = (self, &self.case.arguments);
        assert!(holds, "{fault:?}\ncase {number}, {arguments:?}, {shape:?}\nreplay: {}", settings::replay_command());
    }

    /// An output row must start with these words.
    #[track_caller]
    pub fn expect(&self, what: &str, row: usize, expected: impl IntoIterator<Item = u32>) {
        self.expect_some(what, row, expected.into_iter().map(Some));
    }

    /// The same, where `None` stands for a word that the contract leaves open.
    #[track_caller]
    pub fn expect_some(&self, what: &str, row: usize, expected: impl IntoIterator<Item = Option<u32>>) {
        for (index, (&found, expected)) in self.row(row, self.shape.tile()).iter().zip(expected).enumerate() {
            let expected = expected.unwrap_or(found);
            self.require(found == expected, format_args!("{what}: word {index} is {found:#x}, not {expected:#x}"));
        }
    }

    /// Every invocation must have got this value.
    #[track_caller]
    pub fn expect_in_all(&self, what: &str, row: usize, value: u32) {
        self.expect(what, row, (0..self.shape.group).map(|_| value));
    }
}
