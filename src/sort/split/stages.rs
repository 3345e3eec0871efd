//! The levels of a split. Each samples its nodes and partitions their tiles.

use super::finish::Finish;
use super::geometry::Geometry;
use super::levels::{Levels, Stage};
use super::root::{self, RootSampler};
use super::spare::Spare;
use crate::error::Result;
use crate::plan::{Bindings, Builder, Dispatches, Grid, PassId, Resource};
use crate::policy::Tile;
use crate::shader::Module;
use crate::shader::abi::{self, Constants, RangeParams, flag};
use crate::sort::helpers::queue_grid;
use crate::sort::job::Job;

#[derive(Clone, Copy)]
enum Sampler {
    Root(RootSampler),
    Nodes(PassId),
}

#[derive(Clone, Copy)]
struct StagePasses {
    sampler: Sampler,
    partition: PassId,
}

/// Levels alternate between the output and a spare copy, so that the last writes the spare.
pub(in crate::sort) struct Split {
    pub(super) geometry: Geometry,
    /// By how many levels follow: from the input, and from the buckets of the level before.
    first: Vec<StagePasses>,
    later: Vec<StagePasses>,
    finish: Finish,
}

/// A queue of segments that a stage reads: its header, the list that it points into, and its grid.
#[derive(Clone, Copy)]
pub(in crate::sort) struct SegmentQueue {
    pub header: u32,
    pub entries: u32,
    pub grid: Grid,
}

/// A workgroup scans the rows of a column a group at a time.
fn check_loops(builder: &Builder, geometry: &Geometry, longest: u32) -> Result<()> {
    let (limits, sample, long) = (&builder.limits, builder.policy.sample, builder.policy.long_finish);
    let mapped_tiles = |tile: Tile| u64::from(limits.most_looped_scans(tile.group)) * u64::from(tile.group);
    let most_mapped =
        [geometry.finish, long, geometry.partition].map(mapped_tiles).into_iter().fold(u64::MAX, u64::min);
    // A later sampler locates its tiles two to an invocation at a time, each by a walk over the rows of one cell.
    let most_located = (u64::from(limits.most_iterations()) * 2 * u64::from(sample.group * sample.slots())).isqrt();
    let most_keys = most_mapped.min(most_located) * u64::from(geometry.partition.slots());
    let most_pieces = u64::from(long.slots()) << (u32::BITS - abi::BUCKET_BITS);
    limits.check_loops("keys in one run", longest, most_keys.min(most_pieces))
}

/// What all kernels of a split that touch its tables agree on.
pub(super) fn split_constants(builder: &Builder, job: &Job, constants: Constants) -> Constants {
    let total_order = job.has_total_order().into();
    Constants { short_table_rows: builder.policy.finish.group / 2, total_order, ..constants }
}

impl Split {
    /// The passes for the counts from the turning point below `keys` up to `keys`.
    pub(super) fn new(
        builder: &mut Builder,
        job: &Job,
        work: Resource,
        geometry: &Geometry,
        keys: u32,
    ) -> Result<Self> {
        check_loops(builder, geometry, job.chunk_length.min(keys))?;
        let levels = Levels::new(geometry, job, keys, 0);
        builder.limits.check_groups(levels.most_groups())?;
        let (output, spare) = (job.full_output(), Spare::of(job, &builder.limits));
        let bind = Bindings::default().work(work).settled(work);
        let mut stage = |gathers: bool, to_spare: bool| {
            let (from, to) = if to_spare { (output, spare.pair) } else { (spare.pair, output) };
            let (from, reads_pairs) = if gathers { (from, spare.is_paired && !to_spare) } else { (job.input, false) };
            let sampler = if geometry.has_root && !gathers {
                Sampler::Root(RootSampler::new(builder, job, &levels.stages()[0])?)
            } else {
                let tile = if gathers { geometry.policy.sample } else { geometry.first_sample };
                // To a sampler, a key with its value beside it is a record.
                let key_words = if reads_pairs { 2 } else { job.key_words };
                let constants = Constants { gathers: gathers.into(), key_words, ..builder.key_constants(job, tile) };
                let (constants, bind) = (split_constants(builder, job, constants), bind.counts(job).keys(from.keys));
                Sampler::Nodes(builder.pass(c"sample", Module::SplitSample, constants, bind)?)
            };
            let constants = Constants {
                gathers: gathers.into(),
                max_fanout: geometry.fanout,
                paired_input: reads_pairs.into(),
                paired_output: (spare.is_paired && to_spare).into(),
                ..split_constants(builder, job, builder.constants(job, geometry.partition))
            };
            let partition = builder.pass(c"split", Module::SplitPartition, constants, bind.input(from).output(to))?;
            Ok(StagePasses { sampler, partition })
        };
        let (level_count, directions) = (levels.stages().len(), [true, false].into_iter());
        // A root always has all its levels. Other runs may take the shortcut.
        let is_used = |to_spare| !geometry.has_root || to_spare == (level_count % 2 == 1);
        let first = directions.clone().take(level_count).filter(|&to_spare| is_used(to_spare));
        let first = first.map(|to_spare| stage(false, to_spare)).collect::<Result<_>>()?;
        let later = directions.take(level_count - 1).map(|to_spare| stage(true, to_spare)).collect::<Result<_>>()?;
        let finish = Finish::new(builder, job, work, geometry, &levels.tree, keys)?;
        Ok(Self { geometry: *geometry, first, later, finish })
    }

    pub fn on_chip(&self) -> u32 {
        self.geometry.on_chip()
    }

    pub fn levels(&self, job: &Job, count: u32, first_word: u32) -> Levels {
        Levels::new(&self.geometry, job, count, first_word)
    }

    /// `bound` is the most workgroups that a dispatch can have. It serves as the grid where it is small, and where
    /// the host knows the lengths, as it is then nearly exact.
    fn grid(&self, range: RangeParams, indirect: Grid, bound: u32) -> Grid {
        let is_counted = range.flags & (abi::READS_COUNT | abi::READS_CHUNK_COUNTS | abi::READS_SEGMENTS) != 0;
        if is_counted && bound > self.geometry.policy.idle_groups { indirect } else { bound.into() }
    }

    fn list_stage(
        &self,
        job: &Job,
        (passes, stage): (StagePasses, Stage),
        nodes: Grid,
        mut range: RangeParams,
        list: &mut Dispatches,
    ) {
        range.flags |= flag(stage.is_last, abi::LAST_LEVEL);
        let tiles = match passes.sampler {
            Sampler::Root(sampler) => {
                sampler.list(job, &stage, range, list);
                self.grid(range, root::TILES_GRID, range.chunks)
            }
            Sampler::Nodes(sample) => {
                list.then(sample, self.grid(range, nodes, stage.nodes), range, &stage.params.words());
                self.grid(range, queue_grid(stage.params.tile_queue), stage.tiles)
            }
        };
        list.then(passes.partition, tiles, range, &stage.params.words());
    }

    /// `segments` gives the queues for all levels and for the shortcut. Without them, the runs are chunks.
    /// The caller reserves the work part.
    pub fn list(
        &self,
        job: &Job,
        levels: &Levels,
        mut range: RangeParams,
        segments: Option<[SegmentQueue; 2]>,
        list: &mut Dispatches,
    ) {
        let (seed, stages, has_root) = (list.seed, levels.stages(), self.geometry.has_root);
        range.output_length = self.geometry.partition.slots();
        if has_root {
            (range.flags, range.chunks) = (range.flags | abi::SPLITS_ROOT, range.count.div_ceil(range.output_length));
        }
        let only_first = abi::SPLITS_ROOT | abi::EVEN_NODES | abi::GENERATES_INDICES;
        let later_range = RangeParams { flags: range.flags & !only_first, ..range };
        let enter = |passes, mut stage: Stage, queue: usize, list: &mut Dispatches| {
            let queue = segments.map(|queues| queues[queue]);
            (stage.params.source_queue, stage.params.sources) = queue.map_or((0, 0), |it| (it.header, it.entries));
            stage.params.seed = seed;
            self.list_stage(job, (passes, stage), queue.map_or(stage.nodes.into(), |it| it.grid), range, list);
        };
        let buckets_of = |level: usize| match level {
            0 if has_root => root::BUCKETS_GRID,
            _ => queue_grid(stages[level].params.bucket_queue),
        };

        enter(self.first[(stages.len() - 1) % 2 % self.first.len()], stages[0], 0, list);
        for (level, &(mut stage)) in stages.iter().enumerate().skip(1) {
            stage.params.seed = seed.rotate_left(level as u32);
            let passes = self.later[(stages.len() - 1 - level) % 2];
            self.list_stage(job, (passes, stage), buckets_of(level - 1), later_range, list);
        }
        if let Some(stage) = levels.shortcut {
            enter(self.first[0], stage, 1, list);
        }
        let flags = later_range.flags | flag(has_root && stages.len() == 1, abi::SPLITS_ROOT);
        let buckets = self.grid(range, buckets_of(stages.len() - 1), levels.buckets);
        self.finish.list(job, levels, RangeParams { flags, ..range }, buckets, list);
    }
}
