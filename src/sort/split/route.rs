//! A GPU-side count far below the capacity needs a shallower split. So two are recorded, and one dispatch ahead of
//! each gives workgroups only to the one that suits the count.

use super::stages::Split;
use crate::error::Result;
use crate::limits::Limits;
use crate::plan::{Bindings, Builder, Dispatches, Grid, Part, PassId};
use crate::shader::Module;
use crate::shader::abi::{self, GRID_WORDS, KeyParams, ROUTE_KEYS_BITS, ROUTED_DISPATCHES, RangeParams, RouteParams};
use crate::sort::helpers::Clear;
use crate::sort::job::Job;

const WORDS_PER_WAY: u32 = ROUTED_DISPATCHES * GRID_WORDS;
pub(super) const WORDS: u32 = 2 * WORDS_PER_WAY;
/// Where the word for each routed dispatch starts among the route's planned words.
const FIRST_ROUTE_WORD: usize = KeyParams::WORDS + RangeParams::WORDS + RouteParams::WORDS;

pub(super) struct Routed {
    limits: Limits,
    clear: Clear,
    route: PassId,
    deep: Split,
    shallow: Split,
}

impl Routed {
    pub fn new(builder: &mut Builder, job: &Job, deep: Split) -> Result<Self> {
        let bind = Bindings::default().work(Part::Grids).counts(job);
        let route = builder.pass(c"route", Module::Route, builder.plain_constants(builder.untiled()), bind)?;
        let shallow = Split::new(builder, job, Part::Work.into(), &deep.geometry, builder.policy.few_keys)?;
        Ok(Self { limits: builder.limits, clear: Clear::new(builder, Part::Work)?, route, deep, shallow })
    }
}

pub(super) fn routed_sort(class: &Routed, job: &Job, count: u32, list: &mut Dispatches) {
    let few_keys = class.deep.geometry.policy.few_keys;
    // The deep way comes first, while its queues are still empty.
    let ways = [(0, &class.deep, few_keys + 1, count), (1, &class.shallow, 0, few_keys)];
    let ways =
        ways.map(|(way, split, least, most)| (way, split, least, most, split.levels(job, most, abi::FIRST_QUEUE)));
    list.scratch.reserve(Part::Grids, WORDS);
    class.clear.list(abi::FIRST_QUEUE, ways[0].4.queues_end, list);
    let first_route = list.as_slice().len();
    for &(way, _, least, most, ref levels) in &ways {
        let partial_groups = levels.stages()[levels.stages().len() - 1].nodes;
        let params = RouteParams { least, most, partial_groups, grids: way * WORDS_PER_WAY };
        list.beside(class.route, 1, job.range(count), &params.words());
    }
    for &(way, split, _, most, ref levels) in &ways {
        let (mut range, first) = (job.range(most), list.as_slice().len());
        // With more levels, the bounds on workgroups are too loose to launch.
        range.flags |= abi::EVEN_NODES | abi::ONLY_NODE | abi::flag(levels.tree.levels <= 2, abi::ROUTED);
        list.scratch.reserve(Part::Work, levels.words);
        split.list(job, levels, range, None, list);

        // Dispatches without routed arguments read theirs from queues, which stay empty if their way is idle.
        let (routes, dispatches) = list.as_mut_slice().split_at_mut(first);
        let (words, mut routed) = (&mut routes[first_route + way as usize].params[FIRST_ROUTE_WORD..], 0);
        for dispatch in dispatches {
            let Grid::Direct(groups) = dispatch.grid else { continue };
            let groups: u32 = class.limits.grid(groups).iter().product();
            if routed < ROUTED_DISPATCHES && groups < 1 << (u32::BITS - ROUTE_KEYS_BITS) {
                words[routed as usize] = groups << ROUTE_KEYS_BITS | split.keys_per_group(levels, dispatch.pass);
                dispatch.grid = Grid::Settled(Part::Grids, way * WORDS_PER_WAY + routed * GRID_WORDS);
                routed += 1;
            }
        }
    }
}
