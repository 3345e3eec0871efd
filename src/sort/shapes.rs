//! Sorts whose shape is chosen when recording.
//!
//! Each recording is planned as a sort of exactly its shape, by the usual planners, from a few kernels and without
//! allocating. Preparing plans a ladder of shapes in the same way, and collects their passes. Those bind all of
//! scratch, so that their descriptors suit every shape.

use super::builder::Builder;
use super::changes_nothing;
use super::job::{Job, Kernels};
use super::rows::Rows;
use super::top_k::greatest_k;
use crate::context::lock;
use crate::error::{Error, Result, check_limit, invalid};
use crate::plan::{Dispatch, Nothing, Pass, Plan, Profile, RegionWords, Resource, SCRATCH_ALIGNMENT, Schedule};
use crate::policy::Policy;
use crate::{Count, Layout, SortDesc, Tuning};
use std::collections::BTreeSet;
use std::sync::Mutex;

/// More than any one shape has.
const MOST_PASSES: usize = 40;
/// A binding starts up to this many bytes before its range.
const MOST_LEAD_IN_BYTES: u64 = 256;

pub(crate) struct Shapes {
    /// Its capacity, chunk length and top-k are maxima.
    desc: SortDesc,
    profile: Profile,
    policy: Policy,
    tuning: Tuning,
    /// Lent to each builder, with room for `MOST_PASSES`.
    spare_passes: Mutex<Vec<Pass>>,
}

/// The plan of one recording. It dispatches the passes that all shapes share.
pub(crate) struct Shape {
    /// The sort of exactly this shape.
    pub desc: SortDesc,
    pub scratch_bytes: u64,
    pub uses_indirect: bool,
    rows: Option<Rows>,
    /// For each of its own passes, the shared one and where its regions lie.
    places: [(usize, RegionWords); MOST_PASSES],
}

/// The values up to `most`, with `most` and the one before it.
fn up_to(most: u32, values: impl Iterator<Item = u32>) -> BTreeSet<u32> {
    values.chain([most.saturating_sub(1), most]).filter(|value| (1..=most).contains(value)).collect()
}

/// The pass with all of scratch in the place of each region, and where those start.
fn without_regions(mut pass: Pass) -> (Pass, RegionWords) {
    let mut words = RegionWords::default();
    for (binding, word) in pass.bindings.iter_mut().zip(&mut words) {
        if let Some(Resource::Scratch(region)) = *binding {
            (*binding, *word) = (Some(Resource::AllScratch), (region.offset / 4) as u32);
        }
    }
    (pass, words)
}

fn position(passes: &[Pass], pass: &Pass) -> Option<usize> {
    passes.iter().position(|it| it.kernel == pass.kernel && it.bindings == pass.bindings && it.name == pass.name)
}

impl Shapes {
    /// Also returns the passes of every shape, in a plan whose figures bound them all. It has no dispatches.
    pub fn new(desc: &SortDesc, profile: &Profile, policy: &Policy, tuning: &Tuning) -> Result<(Self, Plan)> {
        desc.check()?;
        if !matches!(desc.layout(), Layout::Chunks(_) | Layout::CountedChunks(_)) {
            return invalid("a sort of any shape needs a layout of chunks, whose length is that of the longest row");
        }
        let policy = Policy {
            // Each of these would give a single long row kernels of its own.
            wide_fanout: policy.fanout,
            sample_list: policy.sample,
            most_sample_lists: 1,
            sparse_keys: u32::MAX,
            ..*policy
        };
        let spare_passes = Mutex::new(Vec::with_capacity(MOST_PASSES));
        let shapes = Self { desc: *desc, profile: *profile, policy, tuning: tuning.clone(), spare_passes };
        let plan = shapes.survey()?;
        Ok((shapes, plan))
    }

    /// All of scratch is one binding.
    pub fn most_scratch_bytes(&self) -> u64 {
        self.profile.max_binding_bytes.saturating_sub(MOST_LEAD_IN_BYTES) / SCRATCH_ALIGNMENT * SCRATCH_ALIGNMENT
    }

    /// A shape from each range in which the planners choose the same kernels, and those that need the most scratch.
    fn landmarks(&self) -> Vec<Count> {
        let powers = || (0..30).map(|bits| 1u32 << bits);
        let lengths = powers().flat_map(|power| [power - 1, power, power + 1, 3 * power]).chain([self.policy.few_keys]);
        let ks = || powers().chain([0, 1].map(|beyond| greatest_k(&self.policy) + beyond));
        let (capacity, mut counts) = (self.desc.capacity(), Vec::new());
        for length in up_to(self.desc.chunk_length().min(capacity), lengths) {
            for rows in BTreeSet::from([1, 2.min(capacity / length), capacity / length]) {
                let count = Count::rows(rows, length);
                match self.desc.top_k() {
                    Some(most) => counts.extend(up_to(most.min(length), ks()).iter().map(|&k| count.with_top_k(k))),
                    None => counts.push(count),
                }
            }
        }
        counts
    }

    fn survey(&self) -> Result<Plan> {
        let (mut passes, mut scratch_bytes, mut uses_indirect, mut max_dispatches) = (Vec::new(), 0, false, 0);
        for count in self.landmarks() {
            let shape = self.plan_with(count, |pass| {
                Ok(position(&passes, pass).unwrap_or_else(|| {
                    passes.push(*pass);
                    passes.len() - 1
                }))
            })?;
            scratch_bytes = scratch_bytes.max(shape.scratch_bytes);
            uses_indirect |= shape.uses_indirect;
            max_dispatches = max_dispatches.max(shape.most_dispatches(count.keys()));
        }
        // Between two landmarks, rows may fill the capacity better and tables may be larger.
        let scratch_bytes = (scratch_bytes + scratch_bytes / 2).next_multiple_of(SCRATCH_ALIGNMENT);
        let scratch_bytes = scratch_bytes.min(self.most_scratch_bytes());
        Ok(Plan { passes, scratch_bytes, uses_indirect, max_dispatches, schedule: Box::new(Nothing) })
    }

    /// Plans one recording, or names what rules it out. `passes` are those from `new`. Allocates nothing.
    pub fn plan(&self, count: Count, passes: &[Pass]) -> Result<Shape> {
        self.plan_with(count, |pass| {
            position(passes, pass).ok_or_else(|| {
                Error::Unsupported(format!("{count:?} needs a kernel that was not prepared: prepare its exact shape"))
            })
        })
    }

    fn describe(&self, count: Count) -> Result<SortDesc> {
        let most = &self.desc;
        let Some((rows, length, k)) = count.shape() else {
            return invalid(
                "a sort from prepare_shapes needs the number of rows and their length, not a count of keys",
            );
        };
        if count.segments().is_some() {
            return invalid("a number of segments was given, but this sort has no segments");
        }
        check_limit("keys in a row", length.into(), "the sort's longest row", most.chunk_length().into())?;
        check_limit("keys", u64::from(rows) * u64::from(length), "the sort's capacity", most.capacity().into())?;
        let layout = match most.layout() {
            Layout::CountedChunks(_) => Layout::CountedChunks(length.max(1)),
            _ => Layout::Chunks(length.max(1)),
        };
        let desc = most.with_capacity(count.keys()).with_layout(layout);
        match (k, most.top_k()) {
            (None, None) => Ok(desc),
            (None, Some(most)) => Ok(desc.with_top_k(most.min(length))),
            (Some(_), None) => invalid("a top-k was given, but this sort was prepared without one"),
            (Some(k), Some(_)) if k > length => {
                invalid(format!("top-k of {k} is more than the {length} keys to choose from"))
            }
            (Some(k), Some(most)) => {
                check_limit("top-k", k.into(), "the sort's greatest top-k", most.into()).map(|()| desc.with_top_k(k))
            }
        }
    }

    /// `place` gives the position of a pass among the shared ones.
    fn plan_with(&self, count: Count, mut place: impl FnMut(&Pass) -> Result<usize>) -> Result<Shape> {
        let desc = self.describe(count)?;
        let kernels = if desc.top_k().is_some() { Kernels::SharedWithTopK } else { Kernels::Shared };
        let job = Job { kernels, ..Job::new(&desc, &self.profile, &self.tuning) };

        let mut spare_passes = lock(&self.spare_passes);
        let mut builder = Builder::new(self.profile, self.policy);
        builder.passes = std::mem::take(&mut spare_passes);
        builder.passes.clear();
        let rows = (!changes_nothing(&desc, &job)).then(|| Rows::new(&mut builder, &job)).transpose();
        let Builder { passes, scratch_bytes, uses_indirect, .. } = builder;
        *spare_passes = passes;

        let rows = rows?;
        let limit_name = "what maxStorageBufferRange allows";
        check_limit("bytes of scratch for any shape", scratch_bytes, limit_name, self.most_scratch_bytes())?;
        let mut places = [Default::default(); MOST_PASSES];
        for (own, &pass) in spare_passes.iter().enumerate() {
            let (pass, region_words) = without_regions(pass);
            places[own] = (place(&pass)?, region_words);
        }
        Ok(Shape { desc, scratch_bytes, uses_indirect, rows, places })
    }
}

impl Schedule for Shape {
    fn dispatches(&self, count: Count, seed: u32, emit: &mut dyn FnMut(Dispatch)) {
        let Some(rows) = &self.rows else { return };
        rows.dispatches(Count::new(count.keys()), seed, &mut |dispatch| {
            let (pass, region_words) = self.places[dispatch.pass];
            emit(Dispatch { pass, region_words, ..dispatch });
        });
    }

    fn most_dispatches(&self, capacity: u32) -> u32 {
        self.rows.as_ref().map_or(0, |rows| rows.most_dispatches(capacity))
    }
}
