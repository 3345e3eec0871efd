//! The few on-chip kernels that serve rows of every length, for a sort whose shape is chosen when recording.

use super::job::{Job, Kernels};
use super::split::longest_in_one_level;
use super::tiles::Network;
use crate::plan::Builder;
use crate::policy::Tile;

/// Shorter rows are padded to this. A tile lists its rows in shared memory, and a longer list would leave room for
/// fewer workgroups.
const LEAST_LISTED_SLOTS: u32 = 4;

/// The docs promise at most 16 pipelines for rows up to this length.
const LONG_ROW: u32 = 1 << 20;

/// A network's tile, and the powers of two that it pads rows to.
#[derive(Clone, Copy)]
struct Reach {
    tile: Tile,
    least: u32,
    most: u32,
}

/// A network for short rows, and one for longer rows if those gain from more items.
fn reaches(builder: &Builder, job: &Job) -> (Reach, Reach) {
    let (policy, exact_tile) = (&builder.policy, |slots| builder.tiles().short_chunks(slots, job.is_bare()));
    let tile = exact_tile(policy.longest_short_run);
    let whole = Reach { tile, least: LEAST_LISTED_SLOTS, most: tile.slots().min(2 * policy.longest_short_run) };
    let small = Tile { items: tile.items.min(policy.segment_items), ..tile };
    let gains = |&slots: &u32| exact_tile(slots).items > small.items || slots > small.slots();
    match (3..=whole.most.ilog2()).map(|bits| 1 << bits).find(gains) {
        Some(least) => (Reach { tile: small, most: least / 2, ..whole }, Reach { least, ..whole }),
        None => (whole, whole),
    }
}

fn choose_network(builder: &Builder, job: &Job, small: Reach, large: Reach) -> (Tile, Network) {
    // Without the kernels of top-k, some of the 16 pipelines are left for more networks.
    let (length, has_spare_pipelines) = (job.chunk_length, job.kernels == Kernels::Shared);
    // Only one network can be dense. Bare keys gain most from the one with more items, and other elements from the
    // one for short rows.
    let dense = if job.is_bare() { large } else { small };
    if has_spare_pipelines && job.is_dense() && length <= dense.most {
        return (dense.tile, Network { slots: length, least_slots: 2, most_slots: dense.most, dense: true });
    }
    let slots = length.next_power_of_two().max(LEAST_LISTED_SLOTS);
    let listed = |Reach { tile, least, most }, quarters: u32| {
        let [slots, least_slots, most_slots] = [slots, least, most].map(|slots| slots / 4 * quarters);
        (tile, Network { slots, least_slots, most_slots, dense: false })
    };
    let reach = if slots <= small.most { small } else { large };
    let three_quarters = |reach: Reach| {
        let mut sizes = (reach.least.ilog2()..=reach.most.ilog2()).rev().map(|bits| 1 << bits);
        sizes.find_map(|most| Some(Reach { tile: builder.tiles().three_quarters(reach.tile, most)?, most, ..reach }))
    };
    // Where long rows take a second level, its kernels use up the pipeline that a network of three quarters needs.
    if !has_spare_pipelines
        && longest_in_one_level(builder, &job.with_shape(LONG_ROW, LONG_ROW, LONG_ROW)) < LONG_ROW.into()
    {
        return listed(reach, 4);
    }
    let tile_of = |reach| three_quarters(reach).map(|reach| reach.tile);
    let has_two = has_spare_pipelines && tile_of(small) != tile_of(large);
    match three_quarters(if has_two { reach } else { Reach { most: large.most, ..small } }) {
        Some(reach) if slots <= reach.most && length <= slots / 4 * 3 => listed(reach, 3),
        _ => listed(reach, 4),
    }
}

/// The tile, and its network if rows share it.
pub(super) fn choose(builder: &Builder, job: &Job) -> (Tile, Option<Network>) {
    let (policy, length) = (&builder.policy, job.chunk_length);
    let (small, large) = reaches(builder, job);
    // With top-k, the network takes every length that it can, which saves the pipelines of the smaller tiles.
    let (longest_shared, shortest_tile) = match job.kernels {
        Kernels::SharedWithTopK => (large.most, large.most + 1),
        _ if length > large.most / 4 * 3 => (large.most, 0),
        _ => (policy.longest_short_run, 0),
    };
    let is_lone = job.is_one_run();
    // What top-k has kept is little work, so it gets no network of its own.
    if length <= longest_shared && !is_lone && !job.follows_top_k {
        let (tile, network) = choose_network(builder, job, small, large);
        return (tile, Some(network));
    }
    let slots = length.max(shortest_tile).max(if is_lone { policy.lone.slots() } else { 0 });
    (builder.tiles().long_runs().find(|tile| tile.slots() >= slots).unwrap_or(policy.largest), None)
}
