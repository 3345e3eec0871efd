//! The sample sort for runs that do not fit on chip: split by sampled splitters, then finish each bucket on chip.

use super::builder::{Bind, Builder, Clear, queue_grid};
use super::finish::{Copies, Finish};
use super::geometry::{Extent, Geometry, Partition, Tree};
use super::job::{Job, Pair};
use super::levels::{Levels, Stage};
use crate::Count;
use crate::error::{Result, check_limit};
use crate::plan::{Dispatch, Grid, LOOP_LIMIT, Profile, Region, Schedule};
use crate::shader::Module;
use crate::shader::abi::{self, Constants, RangeParams};

/// Where loops have a budget: what listing the tiles of one node may spend of it.
const MOST_LOCATING_ITERATIONS: u64 = 1 << 15;

#[derive(Clone, Copy, Default)]
struct StagePasses {
    sample: usize,
    partition: usize,
}

/// Levels alternate between the output and a spare copy, so that the last writes the spare.
pub(super) struct Split {
    job: Job,
    profile: Profile,
    geometry: Geometry,
    work: Region,
    /// From the input: to the spare copy, then to the output.
    first: [StagePasses; 2],
    /// From the buckets of the level before: to the spare copy, then to the output.
    later: [StagePasses; 2],
    wide: [Option<usize>; 2],
    /// Stands in for the first level's own sampler.
    sample_list: Option<usize>,
    /// Takes the splitters from a sample of several lists.
    choose: Option<usize>,
    finish: Finish,
    most_dispatches: u32,
}

/// A queue of segments that a stage reads: its header, the list that it points into, and its grid.
#[derive(Clone, Copy)]
pub(super) struct SegmentQueue {
    pub header: u32,
    pub entries: u32,
    pub grid: Grid,
}

/// A workgroup scans the rows of a column a group at a time, and at most 512.
fn check_loop_budget(builder: &Builder, geometry: &Geometry, longest: u32) -> Result<()> {
    let profile = &builder.profile;
    let mapped_rows = |group: u32| u64::from(profile.most_looped_scans(group)) * u64::from(group.min(512));
    let most_rows = mapped_rows(geometry.finish_short.group).min(mapped_rows(builder.policy.largest.group));
    let most_keys = most_rows * u64::from(geometry.usual.tile.slots());
    let most_pieces = u64::from(geometry.on_chip()) << (u32::BITS - abi::BUCKET_BITS);
    // A later sampler locates its tiles two to an invocation at a time, each by a walk over the rows of one cell.
    let sample = builder.policy.sample;
    let most_rows = (MOST_LOCATING_ITERATIONS * 2 * u64::from(sample.group * sample.slots())).isqrt();
    let most_located = most_rows * u64::from(geometry.usual.tile.slots());
    let limit = if profile.has_loop_budget { most_keys.min(most_pieces).min(most_located) } else { u64::MAX };
    check_limit("keys in one run", longest.into(), LOOP_LIMIT, limit)
}

impl Split {
    pub fn new(builder: &mut Builder, job: &Job, work: Region, geometry: &Geometry, extent: Extent) -> Result<Self> {
        check_loop_budget(builder, geometry, extent.longest)?;
        builder.uses_indirect |= job.is_counted();
        let copies = Copies::new(builder, job)?;
        let (mut level_count, mut has_lists) = (1, false);
        for keys in geometry.turning_points(extent) {
            let levels = Levels::new(geometry, extent.cut_to(keys), 0);
            builder.profile.check_groups(levels.most_groups())?;
            level_count = level_count.max(levels.stages().len());
            has_lists |= levels.stages()[0].params.lists > 1;
        }
        // `Finish` asks only whether any tree has a trait.
        let trees = || geometry.turning_points(extent).map(|keys| geometry.tree(extent.cut_to(keys)));
        let any_tree = trees().reduce(|any, tree| Tree {
            finishes_short: any.finishes_short || tree.finishes_short,
            spreads_pieces: any.spreads_pieces || tree.spreads_pieces,
            ..tree
        });

        let bind = Bind::default().work(work).settled(work);
        let sample_bind = bind.counts(job).at(abi::BINDING_SAMPLES, copies.spare.keys);
        let sample_constants =
            |builder: &Builder, tile| Constants { finish_tile: geometry.on_chip(), ..builder.key_constants(job, tile) };
        let mut stage = |partition: Partition, from: Option<Pair>, to: Pair| {
            let (gathers, input) = (from.is_some().into(), from.unwrap_or(job.input));
            let sample_tile = if from.is_some() { geometry.policy.sample } else { geometry.first_sample };
            let sample = Constants { gathers, ..sample_constants(builder, sample_tile) };
            let split = Constants {
                gathers,
                finish_tile: geometry.on_chip(),
                max_fanout: partition.fanout,
                ..builder.constants(job, partition.tile)
            };
            Result::<_>::Ok(StagePasses {
                sample: builder.pass(c"sample", Module::SplitSample, sample, sample_bind.keys(input.keys))?,
                partition: builder.pass(c"split", Module::SplitPartition, split, bind.input(input).output(to))?,
            })
        };
        let directions = [(copies.output, copies.spare), (copies.spare, copies.output)];
        let [mut first, mut later] = [[StagePasses::default(); 2]; 2];
        for (passes, (_, to)) in first.iter_mut().zip(directions).take(level_count) {
            *passes = stage(geometry.usual, None, to)?;
        }
        for (passes, (from, to)) in later.iter_mut().zip(directions).take(level_count - 1) {
            *passes = stage(geometry.usual, Some(from), to)?;
        }
        let mut wide = [None; 2];
        for index in trees().filter_map(|tree| tree.wide) {
            if wide[index].is_none() {
                wide[index] = Some(stage(geometry.wide[index].0, None, copies.spare)?.partition);
            }
        }
        let constants = sample_constants(builder, geometry.policy.sample_list);
        let mut pass_if = |is_needed: bool, name, module| {
            is_needed.then(|| builder.pass(name, module, constants, sample_bind.keys(job.input.keys))).transpose()
        };
        let sample_list = pass_if(geometry.one_run, c"sample", Module::SplitSample)?;
        let choose = pass_if(has_lists, c"choose", Module::SplitChoose)?;

        let finish = Finish::new(builder, job, work, geometry, copies, any_tree.as_slice())?;
        // Besides the levels there may be a choice of splitters, or the shortcut for segments.
        let most_dispatches = 2 * level_count as u32 + 2 + finish.most_dispatches(extent.longest);
        let (job, profile, geometry) = (*job, builder.profile, *geometry);
        Ok(Self { job, profile, geometry, work, first, later, wide, sample_list, choose, finish, most_dispatches })
    }

    pub fn most_dispatches(&self) -> u32 {
        self.most_dispatches
    }

    /// `indirect`, or a direct grid if `bound`, the most workgroups that it can have, is small.
    fn cheaper_grid(&self, indirect: Grid, bound: u32) -> Grid {
        if bound <= self.geometry.policy.idle_groups { self.profile.grid(bound) } else { indirect }
    }

    /// An upper bound serves as the grid where the host knows the lengths, as it is then nearly exact.
    fn grid(&self, range: RangeParams, queue: u32, bound: u32) -> Grid {
        match range.flags & (abi::READS_COUNT | abi::READS_CHUNK_COUNTS | abi::READS_SEGMENTS) {
            0 => self.profile.grid(bound),
            _ => self.cheaper_grid(queue_grid(self.work, queue), bound),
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
        let mut run = |pass, grid| emit(Dispatch::new(pass, grid, &self.job.key, &range, &[&stage.params.words()]));
        run(self.sample_list.filter(|_| stage.samples_in_lists).unwrap_or(passes.sample), nodes);
        if let Some(choose) = self.choose.filter(|_| stage.params.lists > 1) {
            run(choose, self.profile.grid(stage.params.lists * (stage.params.lists - 1)));
        }
        run(passes.partition, self.grid(range, stage.params.tile_queue, stage.tiles));
    }

    /// `segments` gives the queues for all levels and for the shortcut. Without them, the runs are chunks.
    pub fn emit(
        &self,
        levels: &Levels,
        mut range: RangeParams,
        segments: Option<[SegmentQueue; 2]>,
        seed: u32,
        emit: &mut dyn FnMut(Dispatch),
    ) {
        range.output_length = self.geometry.partition(&levels.tree).tile.slots();
        let stages = levels.stages();
        let only_first = abi::ONLY_NODE | abi::KNOWN_NODE | abi::EVEN_NODES | abi::GENERATES_INDICES;
        let later_range = RangeParams { flags: range.flags & !only_first, ..range };
        let entering = |mut stage: Stage, queue: usize| {
            stage.params.seed = seed;
            let Some(queue) = segments.map(|queues| queues[queue]) else {
                return (self.profile.grid(stage.nodes * stage.params.lists), stage);
            };
            (stage.params.source_queue, stage.params.sources) = (queue.header, queue.entries);
            (self.cheaper_grid(queue.grid, stage.nodes), stage)
        };
        let (nodes, stage) = entering(stages[0], 0);
        let mut first = self.first[(stages.len() - 1) % 2];
        first.partition = levels.tree.wide.and_then(|index| self.wide[index]).unwrap_or(first.partition);
        self.emit_stage(first, nodes, range, stage, emit);
        for (level, &(mut stage)) in stages.iter().enumerate().skip(1) {
            stage.params.seed = seed.rotate_left(level as u32);
            let nodes = self.grid(range, stage.params.source_queue, stage.nodes);
            self.emit_stage(self.later[(stages.len() - 1 - level) % 2], nodes, later_range, stage, emit);
        }
        if let Some((nodes, stage)) = levels.shortcut.map(|stage| entering(stage, 1)) {
            self.emit_stage(self.first[0], nodes, range, stage, emit);
        }
        let buckets = self.grid(range, stages[stages.len() - 1].params.bucket_queue, levels.buckets);
        let known = if stages.len() == 1 { range.flags & abi::KNOWN_NODE } else { 0 };
        self.finish.emit(
            levels,
            RangeParams { flags: later_range.flags | abi::LAST_LEVEL | known, ..range },
            buckets,
            emit,
        );
    }
}

/// A whole buffer, or chunks, of any length.
pub(super) struct SplitChunks {
    split: Split,
    /// Only several chunks whose lengths the GPU decides need it.
    clear: Option<Clear>,
}

fn extent(job: &Job, count: u32) -> Extent {
    Extent { keys: count, longest: job.chunk_length.min(count), runs: job.chunks(count), segmented: false }
}

impl SplitChunks {
    pub fn new(builder: &mut Builder, job: &Job) -> Result<Self> {
        let geometry_of = |one_run, widens| Geometry::new(&builder.policy, &builder.profile, job, one_run, widens);
        let (geometry, extent) = (geometry_of(job.chunk_length == job.capacity, true), extent(job, job.capacity));
        // Scratch must not shrink as the capacity grows, and a smaller one may have larger tables.
        let smaller = geometry_of(true, false);
        let smaller_extent = extent.cut_to(smaller.reach(2).min(job.chunk_length.into()) as u32);
        let words = Levels::most_words(&geometry, extent, abi::FIRST_QUEUE);
        let work = builder.region(words.max(Levels::most_words(&smaller, smaller_extent, abi::FIRST_QUEUE)).into())?;
        let split = Split::new(builder, job, work, &geometry, extent)?;
        let clear = (extent.runs > 1 && job.is_counted()).then(|| builder.clear(work)).transpose()?;
        Ok(Self { split, clear })
    }
}

impl Schedule for SplitChunks {
    fn dispatches(&self, count: Count, seed: u32, emit: &mut dyn FnMut(Dispatch)) {
        let levels = Levels::new(&self.split.geometry, extent(&self.split.job, count.keys()), abi::FIRST_QUEUE);
        let mut range = self.split.job.range(count.keys());
        let geometry = &self.split.geometry;
        let rows = count.keys().div_ceil(geometry.partition(&levels.tree).tile.slots());
        let may_stay_unsplit = levels.tree.levels == 1 && rows > geometry.most_rows();
        match &self.clear {
            Some(clear) if range.chunks > 1 => emit(clear.dispatch(abi::FIRST_QUEUE, levels.queues_end)),
            _ if range.chunks > 1 => range.flags |= abi::EVEN_NODES,
            _ if self.split.job.is_counted() || may_stay_unsplit => range.flags |= abi::EVEN_NODES | abi::ONLY_NODE,
            _ => range.flags |= abi::EVEN_NODES | abi::ONLY_NODE | abi::KNOWN_NODE,
        }
        self.split.emit(&levels, range, None, seed, emit);
    }

    fn most_dispatches(&self, _capacity: u32) -> u32 {
        u32::from(self.clear.is_some()) + self.split.most_dispatches()
    }
}
