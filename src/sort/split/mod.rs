//! The sample sort, for runs that do not fit on chip: a class for each range of counts that one kind of tree splits.

mod finish;
mod geometry;
mod levels;
mod root;
mod spare;
mod stages;

pub(super) use stages::{SegmentQueue, Split};

use super::helpers::Clear;
use super::job::{Job, Kernels};
use super::table::Table;
use crate::error::Result;
use crate::plan::{Builder, Dispatches, Part, Resource};
use crate::shader::abi;
use geometry::Geometry;
use levels::Levels;

struct SplitChunks {
    split: Split,
    /// Only several chunks whose lengths the GPU decides need it.
    clear: Option<Clear>,
}

/// The longest of many runs that one level splits.
pub(super) fn longest_in_one_level(builder: &Builder, job: &Job) -> u64 {
    Geometry::new(&builder.policy, &builder.limits, job).reach(1)
}

/// A whole buffer or chunks, for counts from `least_keys`.
pub(super) fn add_classes(table: &mut Table, builder: &mut Builder, job: &Job, mut least_keys: u32) -> Result<()> {
    let geometry_of = |builder: &Builder, job: &Job| Geometry::new(&builder.policy, &builder.limits, job);
    let geometry = geometry_of(builder, job);
    if job.kernels != Kernels::Exact {
        for job in job.by_length(geometry.turning_points(job.chunk_length).into_iter()) {
            add_trees(table, builder, &job, &geometry, job.shortest_chunk..=job.capacity)?;
        }
        return Ok(());
    }
    // Scratch must not shrink as the capacity grows, and a smaller one may hold a single chunk, which is a root.
    let one_run = job.with_shape(job.chunk_length, job.chunk_length, job.chunk_length);
    for single_level in geometry_of(builder, &one_run).single_levels() {
        let most_keys = single_level.reach(1).min(job.chunk_length.into()) as u32;
        builder.scratch.reserve(Part::Work, Levels::most_words(&single_level, &one_run, most_keys, abi::FIRST_QUEUE));
        if geometry.has_root && most_keys >= least_keys {
            add_trees(table, builder, job, &single_level, least_keys..=most_keys)?;
            least_keys = most_keys + 1;
        }
    }
    add_trees(table, builder, job, &geometry, least_keys..=job.capacity)
}

fn add_trees(
    table: &mut Table,
    builder: &mut Builder,
    job: &Job,
    geometry: &Geometry,
    counts: std::ops::RangeInclusive<u32>,
) -> Result<()> {
    for keys in geometry.turning_points(*counts.end()).into_iter().filter(|keys| counts.contains(keys)) {
        let split = Split::new(builder, job, Part::Work.into(), geometry, keys)?;
        let clear = (!job.is_one_run() && job.is_counted()).then(|| Clear::new(builder, Part::Work)).transpose()?;
        table.add(builder, (job, keys), SplitChunks { split, clear }, sample_sort)?;
    }
    Ok(())
}

fn sample_sort(SplitChunks { split, clear }: &SplitChunks, job: &Job, count: u32, list: &mut Dispatches) {
    let (levels, mut range) = (split.levels(job, count, abi::FIRST_QUEUE), job.range(count));
    list.scratch.reserve(Part::Work, levels.words);
    match clear {
        Some(clear) => clear.list(abi::FIRST_QUEUE, levels.queues_end, list),
        None => range.flags |= abi::EVEN_NODES,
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
        let geometry_of = |job| Geometry::new(&builder.policy, &builder.limits, job);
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
