//! A step in GPU buffers, with dirty scratch and guard words, and the comparison of every word after it.

use crate::common::{context, expect_right, settings};
use anyhow::{Context as _, Result, ensure};
use fastrand::Rng;
use std::iter::repeat_n;
use vksort::headless::{Buffer, ValidationLayer};
use vksort::{BufferRange, CountSource, StepBuffers, StepDesc};

/// What an output holds where a step must not write.
pub const UNTOUCHED: u32 = 0xDEAD_BEEF;
const GUARD: u32 = 0x6A6A_6A6A;
/// Also the largest offset alignment that a device may ask for.
const GUARD_WORDS: usize = 64;

/// How the count reaches a step.
#[derive(Clone, Copy, Debug)]
pub enum Counted {
    Host(u32),
    Gpu { stored: u32, bound: u32 },
}

impl Counted {
    /// All and a part of the capacity from the host, and from the GPU a part, nothing, and one that is clamped.
    pub fn variants(capacity: u32) -> [Self; 5] {
        let on_gpu = |stored, bound| Self::Gpu { stored, bound };
        [
            Self::Host(capacity),
            Self::Host(capacity / 3),
            on_gpu(capacity / 2, capacity),
            on_gpu(0, capacity),
            on_gpu(u32::MAX, capacity.saturating_sub(1)),
        ]
    }

    pub fn effective(self) -> usize {
        match self {
            Self::Host(count) => count as usize,
            Self::Gpu { stored, bound } => stored.min(bound) as usize,
        }
    }
}

type Role = fn(StepBuffers, BufferRange) -> StepBuffers;

struct Array {
    name: &'static str,
    role: Role,
    /// Words by which its start misses a multiple of 16 bytes.
    skew: usize,
    before: Vec<u32>,
    /// None if any contents are right.
    after: Option<Vec<u32>>,
}

pub struct Trial {
    desc: StepDesc,
    counted: Counted,
    /// The input is first.
    arrays: Vec<Array>,
}

impl Trial {
    pub fn new(desc: StepDesc, counted: Counted, input: &[u32], skew: usize) -> Self {
        let trial = Self { desc, counted, arrays: Vec::new() }.reading("input", |buffers, _| buffers, skew, input);
        match counted {
            Counted::Host(_) => trial,
            Counted::Gpu { stored, .. } => Self { desc: desc.with_count_source(CountSource::Gpu), ..trial }.reading(
                "count",
                StepBuffers::with_count,
                3,
                &[stored],
            ),
        }
    }

    pub fn reading(mut self, name: &'static str, role: Role, skew: usize, words: &[u32]) -> Self {
        self.arrays.push(Array { name, role, skew, before: words.into(), after: Some(words.into()) });
        self
    }

    pub fn writing(mut self, name: &'static str, role: Role, skew: usize, right: Vec<u32>) -> Self {
        self.arrays.push(Array { name, role, skew, before: vec![UNTOUCHED; right.len()], after: Some(right) });
        self
    }

    pub fn with_output(self, skew: usize, right: Vec<u32>) -> Self {
        self.writing("output", StepBuffers::with_output, skew, right)
    }

    pub fn with_any_output(mut self, words: usize) -> Self {
        let before = vec![UNTOUCHED; words];
        self.arrays.push(Array { name: "output", role: StepBuffers::with_output, skew: 1, before, after: None });
        self
    }

    pub fn in_place(mut self, right: Vec<u32>) -> Self {
        self.arrays[0].after = Some(right);
        self
    }

    /// Fails on any wrong word and on any message from the validation layer.
    #[track_caller]
    pub fn check(self) {
        let skews: Vec<_> = self.arrays.iter().map(|array| array.skew).collect();
        let what = format!("{:?}, {:?}, skews {skews:?}", self.desc, self.counted);
        expect_right(context(), self.run().context(what));
    }

    pub fn run(mut self) -> Result<()> {
        let prepared = context().sorter().prepare_step(&self.desc)?;
        let mut rng = Rng::with_seed(1);
        let dirt = (0..prepared.scratch().size() / 4).map(|_| rng.u32(..)).collect();
        self.arrays.push(Array {
            name: "scratch",
            role: StepBuffers::with_scratch,
            skew: 0,
            before: dirt,
            after: None,
        });
        let staged = self.arrays.iter().map(Array::upload).collect::<Result<Vec<_>>>()?;
        let ranges = self.arrays.iter().zip(&staged).map(|(array, buffer)| (array.role, array.range(buffer)));
        let first = StepBuffers::new(self.arrays[0].range(&staged[0]));
        let buffers = ranges.fold(first, |buffers, (role, range)| role(buffers, range));
        let (Counted::Host(count) | Counted::Gpu { bound: count, .. }) = self.counted;
        // SAFETY: the ranges are of this device, and outlive the submission, which is waited for.
        unsafe {
            let bound = prepared.bind(&buffers)?;
            context().submit(|commands| bound.record(commands, count))?;
        }
        self.arrays.iter().zip(&staged).try_for_each(|(array, buffer)| array.compare(&buffer.read()?))
    }
}

impl Array {
    fn first(&self) -> usize {
        GUARD_WORDS + self.skew
    }

    fn upload(&self) -> Result<Buffer<u32>> {
        // GPU-assisted validation sees an access past the end only where the buffer ends too.
        let after = if settings::layer() == ValidationLayer::GpuAssisted { 0 } else { GUARD_WORDS };
        let mut words = vec![GUARD; self.first()];
        words.extend(&self.before);
        words.extend(repeat_n(GUARD, after));
        Ok(context().upload(&words)?)
    }

    fn range(&self, buffer: &Buffer<u32>) -> BufferRange {
        buffer.slice(self.first()..self.first() + self.before.len())
    }

    fn compare(&self, words: &[u32]) -> Result<()> {
        let (name, (front, rest)) = (self.name, words.split_at(self.first()));
        let (found, back) = rest.split_at(self.before.len());
        ensure!(front.iter().chain(back).all(|&word| word == GUARD), "a guard word of the {name} changed");
        let Some(right) = self.after.as_ref().filter(|&right| right != found) else { return Ok(()) };
        let at = found.iter().zip(right).take_while(|(found, right)| found == right).count();
        anyhow::bail!("word {at} of the {name} is {}, not {}", found[at], right[at])
    }
}

pub fn random_words(len: u32, below: u64, seed: u64) -> Vec<u32> {
    let mut rng = Rng::with_seed(seed);
    (0..len).map(|_| rng.u64(..below) as u32).collect()
}

#[test]
fn a_wrong_word_is_found() {
    let trial =
        |right| Trial::new(StepDesc::inverse_permutation(3), Counted::Host(3), &[1, 2, 0], 0).with_output(0, right);
    trial(vec![2, 0, 1]).check();
    assert_eq!(trial(vec![2, 1, 1]).run().unwrap_err().to_string(), "word 1 of the output is 0, not 1");
}
