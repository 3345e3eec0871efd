//! The splitters of a root, the node that holds a whole buffer. All workgroups of one or two dispatches find them.

use super::levels::Stage;
use crate::error::Result;
use crate::plan::{Bindings, Builder, Dispatches, Grid, Part, PassId};
use crate::policy::{Policy, Tile};
use crate::shader::Module;
use crate::shader::abi::{self, Constants, RangeParams};
use crate::sort::job::Job;

/// With a count on the GPU, the sampling writes the grids for the root's tiles and for its buckets.
pub(super) const TILES_GRID: Grid = Grid::Settled(Part::Grids, 0);
pub(super) const BUCKETS_GRID: Grid = Grid::Settled(Part::Grids, abi::GRID_WORDS);

/// With this many samples, hardly one interval in a hundred has more than `MOST_KEPT` of `choose.comp`.
pub(super) fn ample_samples(policy: &Policy) -> u32 {
    let (pivots, most_kept) = (policy.draw.slots() / 2, 2 * policy.long_finish.group / abi::INTERVALS_PER_GROUP);
    pivots * most_kept / 5
}

#[derive(Clone, Copy)]
pub(super) struct RootSampler {
    draw: PassId,
    /// For a sample that is too large for `draw` to rank.
    choose: Option<PassId>,
    drawn_samples: u32,
}

impl RootSampler {
    /// `stage` is that of the largest count.
    pub fn new(builder: &mut Builder, job: &Job, stage: &Stage) -> Result<Self> {
        let Policy { draw: tile, long_finish, lone, .. } = builder.policy;
        let drawn_samples = tile.slots();
        let constants = |builder: &Builder, tile| Constants {
            drawn_samples,
            finish_tile: lone.slots(),
            ..builder.key_constants(job, tile)
        };
        let (bind, grids) =
            (Bindings::default().work(Part::Work), if job.is_counted() { Part::Grids } else { Part::Work });
        let drawing = bind.keys(job.input.keys).counts(job).at(abi::BINDING_ROOT_GRIDS, grids);
        let draw = builder.pass(c"draw", Module::SplitDraw, constants(builder, tile), drawing)?;
        let choosing = constants(builder, Tile { items: 2, ..long_finish });
        let choose = (stage.root_samples() > drawn_samples)
            .then(|| builder.pass(c"choose", Module::SplitChoose, choosing, bind.settled(Part::Work)));
        Ok(Self { draw, choose: choose.transpose()?, drawn_samples })
    }

    pub fn list(&self, job: &Job, stage: &Stage, range: RangeParams, list: &mut Dispatches) {
        let (samples, pivots, params) = (stage.root_samples(), self.drawn_samples / 2, stage.params.words());
        if job.is_counted() {
            list.scratch.reserve(Part::Grids, 2 * abi::GRID_WORDS);
        }
        // A count on the GPU may have few enough samples to rank them all, whatever its bound has.
        let ranked = if samples > self.drawn_samples && !job.is_counted() { pivots } else { samples };
        list.then(self.draw, ranked.min(self.drawn_samples).div_ceil(abi::RANKED_PER_GROUP), range, &params);
        if let Some(choose) = self.choose.filter(|_| samples > self.drawn_samples) {
            list.then(choose, pivots / abi::INTERVALS_PER_GROUP, range, &params);
        }
    }
}
