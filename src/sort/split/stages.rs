//! The sample sort for runs that do not fit on chip: split by sampled splitters, then finish each bucket on chip.

use super::finish::Finish;
use super::geometry::{Extent, Geometry, Partition};
use super::levels::{Levels, Stage};
use crate::error::Result;
use crate::plan::{Bindings, Builder, Dispatches, Grid, PassId, Resource};
use crate::shader::Module;
use crate::shader::abi::{self, Constants, RangeParams, flag};
use crate::sort::helpers::queue_grid;
use crate::sort::job::{Job, Pair, SPARE};

#[derive(Clone, Copy, Default)]
struct StagePasses {
    sample: PassId,
    partition: PassId,
}

/// Levels alternate between the output and a spare copy, so that the last writes the spare.
pub(in crate::sort) struct Split {
    pub(super) geometry: Geometry,
    /// From the input: to the spare copy, then to the output.
    first: [StagePasses; 2],
    /// From the buckets of the level before: to the spare copy, then to the output.
    later: [StagePasses; 2],
    wide: Option<PassId>,
    /// Stands in for the first level's own sampler.
    sample_list: Option<PassId>,
    /// Takes the splitters from a sample of several lists.
    choose: Option<PassId>,
    finish: Finish,
}

/// A queue of segments that a stage reads: its header, the list that it points into, and its grid.
#[derive(Clone, Copy)]
pub(in crate::sort) struct SegmentQueue {
    pub header: u32,
    pub entries: u32,
    pub grid: Grid,
}

/// A workgroup scans the rows of a column a group at a time, and at most 512.
fn check_loops(builder: &Builder, geometry: &Geometry, longest: u32) -> Result<()> {
    let (limits, sample) = (&builder.limits, builder.policy.sample);
    let mapped_tiles = |group: u32| u64::from(limits.most_looped_scans(group)) * u64::from(group.min(512));
    let most_mapped = mapped_tiles(geometry.finish_short.group).min(mapped_tiles(builder.policy.largest.group));
    // A later sampler locates its tiles two to an invocation at a time, each by a walk over the rows of one cell.
    let most_located = (u64::from(limits.most_iterations()) * 2 * u64::from(sample.group * sample.slots())).isqrt();
    let most_keys = most_mapped.min(most_located) * u64::from(geometry.usual.tile.slots());
    let most_pieces = u64::from(geometry.on_chip()) << (u32::BITS - abi::BUCKET_BITS);
    limits.check_loops("keys in one run", longest, most_keys.min(most_pieces))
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
        let (mut geometry, extent) = (*geometry, Extent::of(job, keys));
        check_loops(builder, &geometry, extent.longest)?;
        let levels = Levels::new(&geometry, extent, 0);
        builder.limits.check_groups(levels.most_groups())?;
        let (level_count, has_lists) = (levels.stages().len(), levels.stages()[0].params.lists > 1);
        if !has_lists {
            geometry.policy.most_sample_lists = 1;
        }
        let (output, spare) = (job.full_output(), job.pair(SPARE));

        let bind = Bindings::default().work(work).settled(work);
        let sample_bind = bind.counts(job).at(abi::BINDING_SAMPLES, spare.keys);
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
        let directions = [(output, spare), (spare, output)];
        let [mut first, mut later] = [[StagePasses::default(); 2]; 2];
        for (passes, (_, to)) in first.iter_mut().zip(directions).take(level_count) {
            *passes = stage(geometry.usual, None, to)?;
        }
        for (passes, (from, to)) in later.iter_mut().zip(directions).take(level_count - 1) {
            *passes = stage(geometry.usual, Some(from), to)?;
        }
        let wide = levels.tree.wide.map(|index| stage(geometry.wide[index].0, None, spare)).transpose()?;
        let wide = wide.map(|passes| passes.partition);
        let constants = sample_constants(builder, geometry.policy.sample_list);
        let mut pass_if = |is_needed: bool, name, module| {
            is_needed.then(|| builder.pass(name, module, constants, sample_bind.keys(job.input.keys))).transpose()
        };
        let sample_list = pass_if(geometry.one_run, c"sample", Module::SplitSample)?;
        let choose = pass_if(has_lists, c"choose", Module::SplitChoose)?;

        let finish = Finish::new(builder, job, work, &geometry, &levels.tree, keys)?;
        Ok(Self { geometry, first, later, wide, sample_list, choose, finish })
    }

    pub fn on_chip(&self) -> u32 {
        self.geometry.on_chip()
    }

    pub fn levels(&self, job: &Job, count: u32, first_word: u32) -> Levels {
        Levels::new(&self.geometry, Extent::of(job, count), first_word)
    }

    /// The keys that fill a workgroup of this pass, or 0 if its workgroups do not follow the count.
    pub fn keys_per_group(&self, levels: &Levels, pass: PassId) -> u32 {
        let count = levels.stages().len();
        let mut stages = self.first.iter().take(count).chain(self.later.iter().take(count - 1));
        if stages.any(|passes| passes.partition == pass) {
            self.geometry.partition(&levels.tree).tile.slots()
        } else if pass == self.finish.first_pass() {
            levels.tree.bucket_length
        } else {
            0
        }
    }

    /// `indirect`, or a direct grid if `bound`, the most workgroups that it can have, is small.
    fn cheaper_grid(&self, indirect: Grid, bound: u32) -> Grid {
        if bound <= self.geometry.policy.idle_groups { bound.into() } else { indirect }
    }

    /// An upper bound serves as the grid where the host knows the lengths, as it is then nearly exact.
    fn grid(&self, range: RangeParams, queue: u32, bound: u32) -> Grid {
        match range.flags & (abi::READS_COUNT | abi::READS_CHUNK_COUNTS | abi::READS_SEGMENTS) {
            0 => bound.into(),
            _ if range.flags & abi::ROUTED != 0 => bound.into(),
            _ => self.cheaper_grid(queue_grid(queue), bound),
        }
    }

    fn list_stage(
        &self,
        passes: StagePasses,
        nodes: Grid,
        mut range: RangeParams,
        stage: Stage,
        list: &mut Dispatches,
    ) {
        range.flags |= flag(stage.is_last, abi::LAST_LEVEL);
        let (params, lists) = (stage.params.words(), stage.params.lists);
        list.then(self.sample_list.filter(|_| stage.samples_in_lists).unwrap_or(passes.sample), nodes, range, &params);
        if let Some(choose) = self.choose.filter(|_| lists > 1) {
            list.then(choose, lists * (lists - 1), range, &params);
        }
        list.then(passes.partition, self.grid(range, stage.params.tile_queue, stage.tiles), range, &params);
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
        let seed = list.seed;
        range.output_length = self.geometry.partition(&levels.tree).tile.slots();
        let stages = levels.stages();
        let only_first = abi::ONLY_NODE | abi::KNOWN_NODE | abi::EVEN_NODES | abi::GENERATES_INDICES;
        let later_range = RangeParams { flags: range.flags & !only_first, ..range };
        let entering = |mut stage: Stage, queue: usize| {
            stage.params.seed = seed;
            let Some(queue) = segments.map(|queues| queues[queue]) else {
                return (Grid::Direct(stage.nodes * stage.params.lists), stage);
            };
            (stage.params.source_queue, stage.params.sources) = (queue.header, queue.entries);
            (self.cheaper_grid(queue.grid, stage.nodes), stage)
        };
        let (nodes, stage) = entering(stages[0], 0);
        let mut first = self.first[(stages.len() - 1) % 2];
        first.partition = self.wide.unwrap_or(first.partition);
        self.list_stage(first, nodes, range, stage, list);
        for (level, &(mut stage)) in stages.iter().enumerate().skip(1) {
            stage.params.seed = seed.rotate_left(level as u32);
            let nodes = self.grid(range, stage.params.source_queue, stage.nodes);
            self.list_stage(self.later[(stages.len() - 1 - level) % 2], nodes, later_range, stage, list);
        }
        if let Some((nodes, stage)) = levels.shortcut.map(|stage| entering(stage, 1)) {
            self.list_stage(self.first[0], nodes, range, stage, list);
        }
        let buckets = self.grid(range, stages[stages.len() - 1].params.bucket_queue, levels.buckets);
        let known = if stages.len() == 1 { range.flags & abi::KNOWN_NODE } else { 0 };
        range.flags = later_range.flags | abi::LAST_LEVEL | known;
        self.finish.list(job, levels, range, buckets, list);
    }
}
