//! The sample sort for runs that do not fit on chip: split by sampled splitters, then finish each bucket on chip.

use super::builder::{Bind, Builder, Clear, queue_grid};
use super::geometry::{Extent, Geometry};
use super::job::{Job, Pair};
use super::levels::{Levels, Stage};
use super::shapes::SplitShapes;
use crate::Count;
use crate::error::Result;
use crate::plan::{Dispatch, Grid, Profile, Region, Schedule};
use crate::shader::Module;
use crate::shader::abi::{self, Constants, RangeParams, StageParams};

/// Workgroups that share the oversized buckets.
const MERGE_GROUPS: u32 = 64;

#[derive(Clone, Copy)]
struct StagePasses {
    sample: usize,
    partition: usize,
}

/// Levels alternate between the output and a spare copy, so that the last writes the spare.
pub(super) struct Split {
    job: Job,
    profile: Profile,
    work: Region,
    /// From the input: to the spare copy, then to the output.
    first: Vec<StagePasses>,
    /// From the buckets of the level before: to the spare copy, then to the output.
    later: Vec<StagePasses>,
    finish_short: Option<usize>,
    finish: usize,
    /// Up to this count, the spare copy has room for `finish` to merge in, which saves a dispatch.
    most_merged_at_once: u32,
    merge: Option<usize>,
}

/// A queue of segments that a stage reads: its header, the list that it points into, and its grid.
#[derive(Clone, Copy)]
pub(super) struct SegmentQueue {
    pub header: u32,
    pub entries: u32,
    pub grid: Grid,
}

fn stage_passes(
    builder: &mut Builder,
    job: &Job,
    shapes: &SplitShapes,
    work: Region,
    from: Option<Pair>,
    to: Pair,
) -> Result<StagePasses> {
    let (sample, partition) = (if from.is_none() { shapes.first_sample } else { shapes.sample }, shapes.partition);
    let stage = |constants| Constants { gathers: from.is_some().into(), split_tile: partition.slots(), ..constants };
    let (from, bind) = (from.unwrap_or(job.input), Bind::default().work(work));
    let finish_tile = shapes.finish.slots();
    let sample_constants = Constants { finish_tile, ..stage(builder.key_constants(job, sample)) };
    let partition_constants = stage(builder.constants(job, partition));
    Ok(StagePasses {
        sample: builder.pass(c"sample", Module::SplitSample, sample_constants, bind.keys(from.keys).counts(job))?,
        partition: builder.pass(c"split", Module::SplitPartition, partition_constants, bind.input(from).output(to))?,
    })
}

impl Split {
    pub fn new(builder: &mut Builder, job: &Job, work: Region, levels: &Levels) -> Result<Self> {
        let shapes = &levels.shapes;
        let most_bound = builder.profile.max_binding_bytes / job.widest_bytes();
        let most_merged_at_once = job.capacity.min(shapes.most_few_keys).min((most_bound / 2) as u32);
        let spare = builder.spare_pair(job, job.capacity.max(2 * most_merged_at_once))?;
        let output = builder.full_output(job, job.capacity.into())?;
        let level_count = levels.stages().len();
        let directions = [(output, spare), (spare, output)];
        let first =
            directions.iter().take(level_count).map(|&(_, to)| stage_passes(builder, job, shapes, work, None, to));
        let first = first.collect::<Result<_>>()?;
        let later = directions.iter().take(level_count - 1);
        let later =
            later.map(|&(from, to)| stage_passes(builder, job, shapes, work, Some(from), to)).collect::<Result<_>>()?;
        builder.profile.check_groups(levels.stages().iter().map(|stage| stage.tiles).fold(levels.buckets, u32::max))?;

        let bind = Bind::default().work(work).input(spare).output(output);
        let (split_tile, finish_tile) = (shapes.partition.slots(), shapes.finish.slots());
        let mut finisher = |name, module, shape| {
            builder.pass(name, module, Constants { split_tile, finish_tile, ..builder.constants(job, shape) }, bind)
        };
        let finish_short =
            levels.finish_short.map(|_| finisher(c"finish short", Module::SplitFinishShort, shapes.finish_short));
        let finish_short = finish_short.transpose()?;
        let finish = finisher(c"finish", Module::SplitFinish, shapes.finish)?;
        let merge = (job.capacity > most_merged_at_once).then(|| finisher(c"merge", Module::SplitMerge, shapes.finish));
        let (job, profile, merge) = (*job, builder.profile, merge.transpose()?);
        Ok(Self { job, profile, work, first, later, finish_short, finish, most_merged_at_once, merge })
    }

    fn dispatch(&self, pass: usize, grid: Grid, range: RangeParams, stage: StageParams) -> Dispatch {
        Dispatch::new(pass, grid, &self.job.key, &[&range.words(), &stage.words()])
    }

    /// An upper bound serves as the grid where the host knows the lengths, as it is then nearly exact.
    fn grid(&self, range: RangeParams, queue: u32, bound: u32) -> Grid {
        match range.flags & (abi::READS_COUNT | abi::READS_CHUNK_COUNTS | abi::READS_SEGMENTS) {
            0 => self.profile.grid(bound),
            _ => self.profile.cheaper_grid(queue_grid(self.work, queue), bound),
        }
    }

    fn emit_stage(
        &self,
        passes: StagePasses,
        nodes: Grid,
        range: RangeParams,
        stage: Stage,
        emit: &mut dyn FnMut(Dispatch),
    ) {
        let range = RangeParams { flags: range.flags | if stage.is_last { abi::LAST_LEVEL } else { 0 }, ..range };
        emit(self.dispatch(passes.sample, nodes, range, stage.params));
        emit(self.dispatch(
            passes.partition,
            self.grid(range, stage.params.tile_queue, stage.tiles),
            range,
            stage.params,
        ));
    }

    /// `segments` gives the queues for all levels and for the shortcut. Without them, the runs are chunks.
    pub fn emit(
        &self,
        levels: &Levels,
        range: RangeParams,
        segments: Option<[SegmentQueue; 2]>,
        seed: u32,
        emit: &mut dyn FnMut(Dispatch),
    ) {
        let later_range =
            RangeParams { flags: range.flags & !(abi::ONLY_NODE | abi::EVEN_NODES | abi::GENERATES_INDICES), ..range };
        let stages = levels.stages();
        let entering = |mut stage: Stage, queue: usize| {
            stage.params.seed = seed;
            let Some(queue) = segments.map(|queues| queues[queue]) else {
                return (self.profile.grid(stage.nodes), stage);
            };
            (stage.params.source_queue, stage.params.sources) = (queue.header, queue.entries);
            (self.profile.cheaper_grid(queue.grid, stage.nodes), stage)
        };
        let (nodes, stage) = entering(stages[0], 0);
        self.emit_stage(self.first[(stages.len() - 1) % 2], nodes, range, stage, emit);
        for (level, &(mut stage)) in stages.iter().enumerate().skip(1) {
            stage.params.seed = seed.rotate_left(level as u32);
            let nodes = self.grid(range, stage.params.source_queue, stage.nodes);
            self.emit_stage(self.later[(stages.len() - 1 - level) % 2], nodes, later_range, stage, emit);
        }
        if let Some((nodes, stage)) = levels.shortcut.map(|stage| entering(stage, 1)) {
            self.emit_stage(self.first[0], nodes, range, stage, emit);
        }
        let mut buckets = self.grid(range, levels.finish.source_queue, levels.buckets);
        if let Some((pass, params)) = self.finish_short.zip(levels.finish_short) {
            emit(self.dispatch(pass, self.grid(range, params.source_queue, levels.buckets), later_range, params));
            buckets = queue_grid(self.work, params.bucket_queue);
        }
        let merge = self.merge.filter(|_| range.count > self.most_merged_at_once);
        let flags = later_range.flags | if merge.is_none() { abi::HAS_MERGE_ROOM } else { 0 };
        emit(self.dispatch(self.finish, buckets, RangeParams { flags, ..later_range }, levels.finish));
        if let Some(pass) = merge {
            emit(self.dispatch(pass, self.profile.grid(levels.buckets.min(MERGE_GROUPS)), later_range, levels.finish));
        }
    }
}

/// A whole buffer, or chunks, of any length.
pub(super) struct SplitChunks {
    geometry: Geometry,
    split: Split,
    /// Only several chunks whose lengths the GPU decides need it.
    clear: Option<Clear>,
}

fn extent(job: &Job, count: u32) -> Extent {
    Extent { keys: count, longest: job.chunk_length.min(count), runs: job.chunks(count), segmented: false }
}

impl SplitChunks {
    pub fn new(builder: &mut Builder, job: &Job) -> Result<Self> {
        let one_run = job.chunk_length == job.capacity;
        let (geometry, extent) = (Geometry::new(&builder.shapes, job, one_run), extent(job, job.capacity));
        // Wide tiles have smaller tables, but scratch must not shrink as the capacity grows.
        let narrow = Geometry::new(&builder.shapes, job, false);
        let narrow_words = Levels::most_words(&narrow, extent.cut_to(narrow.shapes.reach(2) as u32), abi::FIRST_QUEUE);
        let work = builder.region(Levels::most_words(&geometry, extent, abi::FIRST_QUEUE).max(narrow_words).into())?;
        let split = Split::new(builder, job, work, &Levels::new(&geometry, extent, abi::FIRST_QUEUE))?;
        let clear = (extent.runs > 1 && job.is_counted()).then(|| builder.clear(work)).transpose()?;
        Ok(Self { geometry, split, clear })
    }
}

impl Schedule for SplitChunks {
    fn dispatches(&self, count: Count, seed: u32, emit: &mut dyn FnMut(Dispatch)) {
        let levels = Levels::new(&self.geometry, extent(&self.split.job, count.keys()), abi::FIRST_QUEUE);
        let mut range = self.split.job.range(count.keys());
        match &self.clear {
            Some(clear) if range.chunks > 1 => emit(clear.dispatch(abi::FIRST_QUEUE, levels.queues_end)),
            _ if range.chunks > 1 => range.flags |= abi::EVEN_NODES,
            _ => range.flags |= abi::EVEN_NODES | abi::ONLY_NODE,
        }
        self.split.emit(&levels, range, None, seed, emit);
    }
}
