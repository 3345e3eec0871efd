//! A whole buffer, or chunks, too long for a tile: how their count sets up the split.

use super::builder::{Builder, Clear};
use super::geometry::{Extent, Geometry};
use super::job::{Job, Kernels};
use super::levels::Levels;
use super::route::{Router, WAYS, Way};
use super::split::Split;
use crate::Count;
use crate::error::Result;
use crate::plan::{Dispatch, Schedule};
use crate::shader::abi;

pub(super) struct SplitChunks {
    split: Split,
    /// Only several chunks whose lengths the GPU decides need it, and a router.
    clear: Option<Clear>,
    router: Option<Router>,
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
        let mut router = None;
        let few_keys = builder.policy.few_keys;
        if job.count.is_some() && extent.runs == 1 && job.kernels == Kernels::Exact && job.capacity > few_keys {
            // It comes last, so that no other binding reaches it.
            let grids = Router::region(builder)?;
            let has_shallow_way =
                few_keys > geometry.on_chip() && !geometry.tree(extent.cut_to(few_keys)).spreads_pieces;
            if has_shallow_way && geometry.tree(extent).levels > 1 {
                router = Some(Router::new(builder, job, grids)?);
            }
        }
        let clears = router.is_some() || (extent.runs > 1 && job.is_counted());
        Ok(Self { split, clear: clears.then(|| builder.clear(work)).transpose()?, router })
    }

    fn levels(&self, count: u32) -> Levels {
        Levels::new(&self.split.geometry, extent(&self.split.job, count), abi::FIRST_QUEUE)
    }

    fn emit_routed(&self, router: &Router, deep: Levels, count: u32, seed: u32, emit: &mut dyn FnMut(Dispatch)) {
        let Self { split, clear, .. } = self;
        let few_keys = split.geometry.policy.few_keys;
        clear.iter().for_each(|clear| emit(clear.dispatch(abi::FIRST_QUEUE, deep.queues_end)));
        // The deep way comes first, while its queues are still empty.
        let ways = [(0, few_keys + 1..=count, deep), (1, 0..=few_keys, self.levels(few_keys))];
        let ways = ways.map(|(number, counts, levels)| {
            let mut range = split.job.range(*counts.end());
            // With more levels, the bounds on workgroups are too loose to launch.
            range.flags |= abi::EVEN_NODES | abi::ONLY_NODE | if levels.tree.levels <= 2 { abi::ROUTED } else { 0 };
            let partial_groups = levels.stages()[levels.stages().len() - 1].nodes;
            (Way { number, counts, partial_groups }, levels, range)
        });
        for (way, levels, range) in &ways {
            let dispatch = router.dispatch(&split.job, count, way, |note| {
                split.emit(levels, *range, None, seed, &mut |it| note(it, split.keys_per_group(levels, it.pass)));
            });
            emit(Dispatch { independent_of: WAYS, ..dispatch });
        }
        for (way, levels, range) in &ways {
            split.emit(levels, *range, None, seed, &mut router.rerouting(way, emit));
        }
    }
}

impl Schedule for SplitChunks {
    fn dispatches(&self, count: Count, seed: u32, emit: &mut dyn FnMut(Dispatch)) {
        let levels = self.levels(count.keys());
        if let Some(router) = self.router.as_ref().filter(|_| levels.tree.levels > 1) {
            return self.emit_routed(router, levels, count.keys(), seed, emit);
        }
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
        let one_way = self.split.most_dispatches();
        u32::from(self.clear.is_some()) + if self.router.is_some() { WAYS * (1 + one_way) } else { one_way }
    }
}
