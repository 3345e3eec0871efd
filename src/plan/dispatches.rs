//! The flat list of dispatches that one recording makes. It lives on the stack.

use super::pass::{Pass, PassId, Resource};
use super::scratch::{Part, Scratch};
use crate::shader::abi::{BINDING_COUNT, KeyParams, PARAM_WORDS, RangeParams};

/// Push constant words that a planner fills. They follow one word for each binding, which the recorder fills.
pub(crate) const PLANNED_WORDS: usize = KeyParams::WORDS + RangeParams::WORDS + PARAM_WORDS as usize;

/// The longest list is that of a radix sort by 32 digits of two bits, with three dispatches for each.
const MOST_DISPATCHES: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Grid {
    /// At least this many workgroups. `Limits::grid` gives the three sides.
    Direct(u32),
    /// Arguments that an earlier dispatch wrote, at this word of a part of scratch.
    Indirect(Part, u32),
    /// The same, for arguments that no dispatch binds once the first of them is read. One barrier then serves them all.
    /// A barrier for arguments takes 3 us more than another.
    Settled(Part, u32),
}

impl From<u32> for Grid {
    fn from(groups: u32) -> Self {
        Self::Direct(groups)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Dispatch {
    pub pass: PassId,
    pub grid: Grid,
    pub params: [u32; PLANNED_WORDS],
    /// For each binding, how many words into its resource the kernel's data starts.
    pub skipped_words: [u32; BINDING_COUNT as usize],
    /// Whether it may run beside the dispatches since the last barrier.
    runs_beside: bool,
}

/// The barrier that a dispatch needs before it, from the weakest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Wait {
    No,
    ForWrites,
    /// A barrier covers every earlier write, so only the one just before an indirect dispatch needs that stage.
    ForArguments,
}

pub(crate) struct Dispatches {
    items: [Dispatch; MOST_DISPATCHES],
    len: usize,
    /// What these dispatches use of each part of scratch. An algorithm reserves it as it lists them.
    pub scratch: Scratch,
    /// How the keys are ordered. Every dispatch pushes it.
    pub key: KeyParams,
    /// It differs between recordings. It moves samples, and never changes a result.
    pub seed: u32,
}

impl Dispatches {
    pub fn new() -> Self {
        let (params, skipped_words) = Default::default();
        let unused = Dispatch { pass: 0, grid: Grid::Direct(0), params, skipped_words, runs_beside: false };
        Self {
            items: [unused; MOST_DISPATCHES],
            len: 0,
            scratch: Scratch::default(),
            key: KeyParams::default(),
            seed: 0,
        }
    }

    pub fn restart(&mut self, seed: u32) {
        (self.len, self.scratch, self.key, self.seed) = (0, Scratch::default(), KeyParams::default(), seed);
    }

    /// Adds a dispatch that waits for all earlier ones. `params` are the words of the kernel's own parameters.
    pub fn then(&mut self, pass: PassId, grid: impl Into<Grid>, range: RangeParams, params: &[u32]) -> &mut Dispatch {
        let mut words = [0; PLANNED_WORDS];
        let (key, rest) = words.split_at_mut(KeyParams::WORDS);
        key.copy_from_slice(&self.key.words());
        rest[..RangeParams::WORDS].copy_from_slice(&range.words());
        rest[RangeParams::WORDS..][..params.len()].copy_from_slice(params);
        let dispatch = &mut self.items[self.len];
        *dispatch =
            Dispatch { pass, grid: grid.into(), params: words, skipped_words: Default::default(), runs_beside: false };
        self.len += 1;
        dispatch
    }

    /// Adds a dispatch that needs nothing from the latest `then`, or from any dispatch since, and so runs beside them.
    pub fn beside(&mut self, pass: PassId, grid: impl Into<Grid>, range: RangeParams, params: &[u32]) {
        self.then(pass, grid, range, params).runs_beside = true;
    }

    pub fn as_slice(&self) -> &[Dispatch] {
        &self.items[..self.len]
    }

    pub fn as_mut_slice(&mut self) -> &mut [Dispatch] {
        &mut self.items[..self.len]
    }

    /// Each dispatch with the barrier before it. The first has none.
    pub fn with_waits(&self) -> impl Iterator<Item = (Wait, &Dispatch)> {
        let (all, mut has_settled) = (self.as_slice(), false);
        all.iter().enumerate().map(move |(index, dispatch)| {
            if index == 0 || dispatch.runs_beside {
                return (Wait::No, dispatch);
            }
            // One barrier serves a dispatch and those beside it.
            let beside = all[index + 1..].iter().take_while(|it| it.runs_beside);
            let needs_arguments = [dispatch].into_iter().chain(beside).any(|it| match it.grid {
                Grid::Direct(_) => false,
                Grid::Indirect(..) => true,
                Grid::Settled(..) => !std::mem::replace(&mut has_settled, true),
            });
            (if needs_arguments { Wait::ForArguments } else { Wait::ForWrites }, dispatch)
        })
    }

    /// For a recorder that binds the start of scratch in the place of every part: lays the parts out there, each as
    /// large as this list needs. All bindings of scratch then overlap, which a validation layer would report as
    /// a hazard between dispatches that run side by side. So each waits for the one before.
    pub fn pack(&mut self, passes: &[Pass]) {
        let scratch = self.scratch;
        let first_word = |part| (scratch.offset(part) / 4) as u32;
        for dispatch in self.as_mut_slice() {
            for (resource, skipped) in passes[dispatch.pass].bindings.0.iter().zip(&mut dispatch.skipped_words) {
                if let Some(Resource::Scratch(part) | Resource::ScratchStart(part, _)) = *resource {
                    *skipped += first_word(part);
                    dispatch.runs_beside = false;
                }
            }
            if let Grid::Indirect(part, word) | Grid::Settled(part, word) = dispatch.grid {
                dispatch.grid = Grid::Indirect(part, first_word(part) + word);
            }
        }
    }
}
