//! A GPU-side count far below the capacity needs a shallower split. So two are recorded, and one dispatch ahead of
//! them gives workgroups only to the one that suits the count.

use super::builder::{Bind, Builder};
use super::job::Job;
use crate::error::Result;
use crate::plan::{Dispatch, Grid, Region};
use crate::shader::Module;
use crate::shader::abi::{GRID_WORDS, ROUTE_KEYS_BITS, ROUTED_DISPATCHES, RouteParams};
use std::ops::RangeInclusive;

pub(super) const WAYS: u32 = 2;
const WORDS_PER_WAY: u32 = ROUTED_DISPATCHES * GRID_WORDS;

/// One split's dispatches. Those without routed arguments read theirs from queues, which stay empty if it is idle.
pub(super) struct Way {
    pub number: u32,
    pub counts: RangeInclusive<u32>,
    /// Workgroups beyond those that the keys fill: one for each node.
    pub partial_groups: u32,
}

pub(super) struct Router {
    pass: usize,
    grids: Region,
}

/// The most workgroups of a dispatch, if they can be routed.
fn routed_groups(dispatch: &Dispatch, routed_before: u32) -> Option<u32> {
    let Grid::Direct(grid) = dispatch.grid else { return None };
    let groups = grid.iter().product();
    (routed_before < ROUTED_DISPATCHES && groups < 1 << (u32::BITS - ROUTE_KEYS_BITS)).then_some(groups)
}

impl Router {
    pub fn new(builder: &mut Builder, job: &Job, grids: Region) -> Result<Self> {
        let bind = Bind::default().work(grids).counts(job);
        let pass = builder.pass(c"route", Module::Route, builder.plain_constants(builder.untiled()), bind)?;
        Ok(Self { pass, grids })
    }

    pub fn region(builder: &mut Builder) -> Result<Region> {
        builder.region((WAYS * WORDS_PER_WAY).into())
    }

    /// The dispatch that writes a way's arguments. `list` gives its dispatches, each with the keys that fill one of
    /// its workgroups, or 0 if their number does not follow the count.
    pub fn dispatch(
        &self,
        job: &Job,
        count: u32,
        way: &Way,
        list: impl FnOnce(&mut dyn FnMut(Dispatch, u32)),
    ) -> Dispatch {
        let (mut words, mut routed) = ([0; ROUTED_DISPATCHES as usize], 0);
        list(&mut |dispatch, keys_per_group| {
            if let Some(groups) = routed_groups(&dispatch, routed) {
                words[routed as usize] = groups << ROUTE_KEYS_BITS | keys_per_group;
                routed += 1;
            }
        });
        let (&least, &most, partial_groups) = (way.counts.start(), way.counts.end(), way.partial_groups);
        let params = RouteParams { least, most, partial_groups, grids: way.number * WORDS_PER_WAY };
        Dispatch::new(self.pass, Grid::Direct([1; 3]), &job.key, &job.range(count), &[&params.words(), &words])
    }

    /// Passes a way's dispatches on, with the arguments that `dispatch` writes for them.
    pub fn rerouting(&self, way: &Way, emit: &mut dyn FnMut(Dispatch)) -> impl FnMut(Dispatch) {
        let (first_byte, mut routed) = (self.grids.offset + 4 * u64::from(way.number * WORDS_PER_WAY), 0);
        move |mut dispatch| {
            if routed_groups(&dispatch, routed).is_some() {
                dispatch.grid = Grid::Settled(first_byte + 4 * u64::from(routed * GRID_WORDS));
                routed += 1;
            }
            emit(dispatch);
        }
    }
}
