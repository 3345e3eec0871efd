//! The sample sort, for runs that do not fit on chip: a class for each range of counts that one kind of tree splits.

mod finish;
mod geometry;
mod levels;
mod route;
mod stages;

pub(super) use stages::{SegmentQueue, Split};

use super::helpers::Clear;
use super::job::{Job, Kernels};
use super::table::Table;
use crate::error::Result;
use crate::plan::{Builder, Dispatches, Part, Resource};
use crate::shader::abi;
use geometry::{Extent, Geometry};
use levels::Levels;
use route::Routed;

struct SplitChunks {
    split: Split,
    /// Only several chunks whose lengths the GPU decides need it.
    clear: Option<Clear>,
}

/// A whole buffer or chunks, for counts from `least_keys`.
pub(super) fn add_classes(table: &mut Table, builder: &mut Builder, job: &Job, least_keys: u32) -> Result<()> {
    let geometry_of = |one_run, widens| Geometry::new(&builder.policy, &builder.limits, job, one_run, widens);
    let (geometry, smaller) = (geometry_of(job.is_one_run(), true), geometry_of(true, false));
    let (few_keys, is_exact) = (builder.policy.few_keys, job.kernels == Kernels::Exact);
    let may_route = job.count.is_some() && job.is_one_run() && is_exact && job.capacity > few_keys;
    if is_exact {
        // Scratch must not shrink as the capacity grows, and a smaller one may have larger tables.
        let keys = smaller.reach(2).min(job.chunk_length.into()) as u32;
        builder.scratch.reserve(Part::Work, Levels::most_words(&smaller, job, keys, abi::FIRST_QUEUE));
        builder.scratch.reserve(Part::Grids, abi::flag(may_route, route::WORDS));
    }
    let tree = |job: &Job, keys| geometry.tree(Extent::of(job, keys));
    let may_route = may_route && few_keys > geometry.on_chip() && !tree(job, few_keys).spreads_pieces;
    for job in job.by_length(geometry.turning_points(job.chunk_length).into_iter()) {
        let least_keys = if is_exact { least_keys } else { job.shortest_chunk };
        for &keys in geometry.turning_points(job.capacity).range(least_keys..) {
            let split = Split::new(builder, &job, Part::Work.into(), &geometry, keys)?;
            if may_route && tree(&job, keys).levels > 1 {
                let class = Routed::new(builder, &job, split)?;
                table.add(builder, (&job, keys), class, route::routed_sort)?;
            } else {
                let clear =
                    (!job.is_one_run() && job.is_counted()).then(|| Clear::new(builder, Part::Work)).transpose()?;
                table.add(builder, (&job, keys), SplitChunks { split, clear }, sample_sort)?;
            }
        }
    }
    Ok(())
}

fn sample_sort(SplitChunks { split, clear }: &SplitChunks, job: &Job, count: u32, list: &mut Dispatches) {
    let (levels, mut range) = (split.levels(job, count, abi::FIRST_QUEUE), job.range(count));
    list.scratch.reserve(Part::Work, levels.words);
    let tiles = count.div_ceil(split.geometry.partition(&levels.tree).tile.slots());
    let may_stay_unsplit = levels.tree.levels == 1 && tiles > split.geometry.most_rows();
    match clear {
        Some(clear) if range.chunks > 1 => clear.list(abi::FIRST_QUEUE, levels.queues_end, list),
        _ if range.chunks > 1 => range.flags |= abi::EVEN_NODES,
        _ if job.is_counted() || may_stay_unsplit => range.flags |= abi::EVEN_NODES | abi::ONLY_NODE,
        _ => range.flags |= abi::EVEN_NODES | abi::ONLY_NODE | abi::KNOWN_NODE,
    }
    split.list(job, &levels, range, None, list);
}

/// The split for segments that do not fit on chip.
pub(super) struct Overflow {
    geometry: Geometry,
    capacity: u32,
    /// Where its records end in the work part, for any count.
    pub end_word: u32,
}

impl Overflow {
    pub fn new(builder: &Builder, job: &Job, first_word: u32) -> Self {
        let geometry_of = |job| Geometry::new(&builder.policy, &builder.limits, job, false, false);
        let (geometry, capacity) = (geometry_of(job), job.capacity);
        // Scratch must not shrink as the capacity grows, and the smaller tiles of a smaller one have larger tables.
        let graded = Job { chunk_length: geometry.longest_graded(), ..*job };
        let words = |geometry, keys| Levels::most_words(&geometry, job, capacity.min(keys), first_word);
        let end_word = match capacity > geometry.on_chip() {
            true => words(geometry, capacity).max(words(geometry_of(&graded), graded.chunk_length)),
            false => first_word,
        };
        Self { geometry, capacity, end_word }
    }

    /// The counts at which a class ends. In the first class, every segment fits on chip.
    pub fn cuts(&self) -> impl Iterator<Item = u32> + use<> {
        let on_chip = self.geometry.on_chip().min(self.capacity);
        [on_chip].into_iter().chain(self.geometry.turning_points(self.capacity).split_off(&(on_chip + 1)))
    }

    /// The split for the class that ends at `keys`, if it needs one.
    pub fn split(&self, builder: &mut Builder, job: &Job, work: Resource, keys: u32) -> Result<Option<Split>> {
        (keys > self.geometry.on_chip()).then(|| Split::new(builder, job, work, &self.geometry, keys)).transpose()
    }
}
