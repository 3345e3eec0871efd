//! How many levels and buckets a split has for a given number of keys.

use crate::limits::Limits;
use crate::policy::{Policy, SLOTS_PER_BUCKET, Tile};
use crate::shader::abi::SLOTS_PER_STRETCH;
use crate::sort::job::{Job, Kernels};
use std::collections::BTreeSet;

/// Tables may take a twentieth of the elements, and this part of the further MiB that scratch is allowed.
const TABLE_ALLOWANCE_BYTES: u64 = 850 << 10;

/// What the host knows of the runs to split.
#[derive(Clone, Copy)]
pub(in crate::sort) struct Extent {
    pub keys: u32,
    pub longest: u32,
    pub runs: u32,
    /// Segments differ in length, so those that need only one level skip the others.
    pub segmented: bool,
}

impl Extent {
    pub fn of(job: &Job, keys: u32) -> Self {
        let runs = job.segments.unwrap_or(job.chunks(keys));
        Self { keys, longest: job.chunk_length.min(keys), runs, segmented: job.segments.is_some() }
    }
}

/// The tile of a partition, and the most buckets that it can tell apart.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::sort) struct Partition {
    pub tile: Tile,
    pub fanout: u32,
}

/// The splitting of the longest run. All figures are means.
#[derive(Clone, Copy)]
pub(in crate::sort) struct Tree {
    pub levels: u32,
    /// Which of the geometry's wide partitions the only level takes, if any.
    pub wide: Option<usize>,
    pub first_fanout: u32,
    pub later_fanout: u32,
    /// Of the last level's buckets.
    pub bucket_length: u32,
    pub last_samples_per_bucket: u32,
    /// The last level's buckets of all runs, not counting a short one for each node.
    pub full_buckets: u32,
    /// Whether the buckets go to the small tile first.
    pub finishes_short: bool,
    /// Whether each piece of a long bucket needs its own workgroup, and each pass of its merge a dispatch.
    pub spreads_pieces: bool,
}

impl Tree {
    /// The buckets of one run after this level, counting from 0.
    pub fn buckets_after(&self, level: u32) -> u32 {
        self.first_fanout * self.later_fanout.pow(level)
    }

    pub fn bucket_length_at(&self, level: u32) -> u32 {
        self.bucket_length.saturating_mul(self.later_fanout.pow(self.levels - 1 - level))
    }

    /// Later nodes vary in length, and the more so the fewer samples they came from.
    pub fn wanted_fanout_at(&self, level: u32) -> u32 {
        match level {
            0 => self.first_fanout,
            _ => self.later_fanout + (3 * (self.first_fanout + self.later_fanout)).div_ceil(16),
        }
    }
}

/// The sizes that decide a split.
#[derive(Clone, Copy)]
pub(in crate::sort) struct Geometry {
    pub policy: Policy,
    /// For the nodes that the input holds. Later ones have the policy's.
    pub first_sample: Tile,
    pub usual: Partition,
    /// The smaller first. Each has the longest run that it splits in one level, or 0.
    pub wide: [(Partition, u32); 2],
    pub finish_short: Tile,
    pub one_run: bool,
    /// The longest run whose buckets one workgroup may sort and merge, however long they come out.
    longest_looped: u32,
    /// Runs up to this length take one level however many they are, which spares the kernels of a second.
    longest_in_one_level: u32,
    key_bytes: u32,
    element_bytes: u32,
}

impl Geometry {
    /// Without `widens`, a huge buffer keeps the usual tile.
    pub fn new(policy: &Policy, limits: &Limits, job: &Job, one_run: bool, widens: bool) -> Self {
        let mut geometry = Self {
            policy: *policy,
            first_sample: policy.sample,
            usual: Partition { tile: policy.partition, fanout: policy.fanout },
            wide: [policy.partition, policy.wide_partition].map(|tile| {
                let fanout = policy.wide_fanout.min(tile.slots() / SLOTS_PER_BUCKET);
                (Partition { tile, fanout }, 0)
            }),
            finish_short: policy.finish,
            one_run,
            longest_looped: limits.most_looped_tiles(policy.largest.group).saturating_mul(policy.largest.slots()),
            longest_in_one_level: if job.kernels == Kernels::Exact { 0 } else { policy.few_keys },
            key_bytes: job.key_bytes,
            element_bytes: job.element_bytes(),
        };
        let has_small_tiles = policy.graded_tiles == 1 && job.kernels != Kernels::SharedWithTopK;
        if one_run && policy.wide_fanout > policy.fanout {
            geometry.wide = geometry.wide.map(|(partition, _)| (partition, geometry.wide_reach(partition)));
        }
        if one_run && widens && u64::from(job.capacity) > geometry.reach(2) {
            // Tables half as large allow two levels for longer.
            geometry.usual.tile = geometry.wide[1].0.tile;
        } else if has_small_tiles && !one_run && job.chunk_length <= geometry.longest_graded() {
            // Many short runs have few samples and buckets each, and a last tile that may be nearly empty.
            let small = |tile: Tile| Tile { group: tile.group.min(policy.min_group), ..tile };
            geometry.first_sample = small(policy.sample);
            let tile = small(geometry.usual.tile);
            geometry.usual = Partition { tile, fanout: policy.fanout.min(tile.slots() / 16) };
        }
        geometry
    }

    /// The longest run that needs no split.
    pub fn on_chip(&self) -> u32 {
        self.policy.largest.slots()
    }

    /// Many runs up to this length may take smaller tiles.
    pub fn longest_graded(&self) -> u32 {
        4 * self.on_chip()
    }

    /// The most tiles of a node whose buckets a finishing kernel can map. A longer one stays unsplit.
    pub fn most_rows(&self) -> u32 {
        self.on_chip() / SLOTS_PER_STRETCH
    }

    pub fn partition(&self, tree: &Tree) -> Partition {
        tree.wide.map_or(self.usual, |index| self.wide[index].0)
    }

    fn short_bucket_length(&self, keys: u32) -> u32 {
        let Policy { fill, roomy_fill, roomy_keys, .. } = self.policy;
        self.finish_short.slots() * if keys <= roomy_keys { roomy_fill } else { fill } / 100
    }

    /// The longest run that this many usual levels split into short buckets.
    pub fn reach(&self, levels: u32) -> u64 {
        // With several levels, nodes vary in length and need buckets to spare. The tables have two bytes for each
        // tile and bucket, and must stay under 5% of the elements.
        let deep_fanout = (self.usual.fanout * 27 / 32).min(self.usual.tile.slots() * self.element_bytes / 110);
        let fanout = if levels == 1 { self.usual.fanout } else { deep_fanout };
        u64::from(self.short_bucket_length(u32::MAX)) * u64::from(fanout).pow(levels)
    }

    /// The most buckets that a wide level can give this many keys, with its table within the bound on scratch.
    fn affordable_fanout(&self, partition: Partition, keys: u32) -> u32 {
        let allowed_bytes = u64::from(keys) * u64::from(self.element_bytes) / 20 + TABLE_ALLOWANCE_BYTES;
        let rows = keys.div_ceil(partition.tile.slots());
        (allowed_bytes / (2 * u64::from(rows))).min(partition.fanout.into()) as u32
    }

    fn wide_reach(&self, partition: Partition) -> u32 {
        let most_mapped = self.most_rows() * partition.tile.slots();
        let longest_bucket = self.short_bucket_length(0);
        let most_rows = most_mapped.min(longest_bucket * partition.fanout) / partition.tile.slots();
        // More keys can afford fewer buckets.
        let mut counts = (1..=most_rows).rev().map(|rows| rows * partition.tile.slots());
        counts.find(|&keys| keys <= longest_bucket * self.affordable_fanout(partition, keys)).unwrap_or(0)
    }

    fn wide_for(&self, keys: u32) -> Option<usize> {
        self.wide.iter().position(|&(_, reach)| keys > self.policy.few_keys && keys <= reach)
    }

    /// Whether one level makes buckets for the largest tile.
    fn is_few(&self, extent: Extent) -> bool {
        let spares_a_level = extent.longest <= self.longest_in_one_level && u64::from(extent.longest) > self.reach(1);
        extent.keys <= self.policy.few_keys || spares_a_level
    }

    fn level_count(&self, extent: Extent) -> u32 {
        let has_one_level = self.is_few(extent) || self.wide_for(extent.keys).is_some();
        (1..).find(|&levels| has_one_level || self.reach(levels) >= extent.longest.into()).unwrap_or(1)
    }

    /// The mean fanouts of the first level and of the others, which give at least `leaves` buckets.
    fn fanouts(&self, leaves: u32, levels: u32) -> (u32, u32) {
        let mut even = f64::from(leaves).powf(f64::from(levels).recip()).floor().max(1.0) as u32;
        while u64::from(even).pow(levels) < leaves.into() {
            even += 1;
        }
        let most = self.usual.fanout;
        if levels != 2 || even <= most / 2 {
            return (even, even);
        }
        // The first level keeps its shallower search while the second has enough to spare, and then grows alone.
        let roomy = (2 * most).div_ceil(3);
        let second = leaves.div_ceil(most / 2).min(roomy).max(leaves.div_ceil(most));
        (leaves.div_ceil(roomy).clamp(most / 2, most), second)
    }

    /// The counts and lengths up to `most` at which the tree changes its ways. In between, its figures only grow.
    pub fn turning_points(&self, most: u32) -> BTreeSet<u32> {
        let reaches = (1..).map(|levels| self.reach(levels)).take_while(|&keys| keys < most.into());
        let Policy { few_keys, roomy_keys, .. } = self.policy;
        let others = [few_keys, roomy_keys, self.wide[0].1, self.wide[1].1, self.longest_looped, most];
        reaches.map(|keys| keys as u32).chain(others).filter(|keys| (1..=most).contains(keys)).collect()
    }

    /// How many `sample_list` tiles sort the sample of the first level. With none, `first_sample` does.
    pub fn sample_lists(&self, keys: u32, samples: u32) -> u32 {
        let slots = self.policy.sample_list.slots();
        // The lists with their positions and tallies borrow the spare keys.
        let spare_words = keys / 4 * self.key_bytes.min(4);
        let lists = samples.div_ceil(slots).min(self.policy.most_sample_lists).min(spare_words / (3 * slots));
        match samples {
            _ if !self.one_run => 0,
            _ if samples <= slots => 1,
            _ if samples > self.policy.single_list_samples && lists > 1 => lists,
            _ => 0,
        }
    }

    /// For few keys: the buckets' length and samples, and how many buckets keep the device busy.
    fn few_buckets(&self, extent: Extent) -> (u32, u32, u32) {
        let sixteenth = self.on_chip() / 16;
        let least_buckets = if self.one_run { (self.usual.fanout / 2).min(extent.longest / sixteenth) } else { 0 };
        let length = (8 * sixteenth).min(extent.longest.div_ceil(least_buckets.max(1)).max(sixteenth));
        // The fuller a tile is on average, the more samples keep it from overflowing.
        let samples = (length.div_ceil(sixteenth).pow(2) / 2).max(8).min(self.policy.samples_per_bucket);
        (length, samples, least_buckets)
    }

    pub fn tree(&self, extent: Extent) -> Tree {
        let (levels, wide) = (self.level_count(extent), self.wide_for(extent.keys));
        let is_few = self.is_few(extent);
        let (bucket_length, last_samples_per_bucket, least_buckets) = if is_few {
            self.few_buckets(extent)
        } else if wide.is_some() {
            (self.finish_short.slots() * self.policy.wide_fill / 100, self.policy.wide_samples_per_bucket, 0)
        } else {
            // Buckets with room to spare are meant never to overflow.
            let factor = if extent.keys <= self.policy.roomy_keys { 2 } else { 1 };
            (self.short_bucket_length(extent.keys), factor * self.policy.samples_per_bucket, 0)
        };
        let most_leaves = match (wide, levels) {
            // The same for all counts, so that the table only grows with them.
            (Some(index), _) => self.affordable_fanout(self.wide[index].0, self.wide[index].1),
            (None, 1) => self.usual.fanout,
            _ => u32::MAX,
        };
        let leaves = extent.longest.div_ceil(bucket_length).max(least_buckets).min(most_leaves);
        let (first_fanout, later_fanout) = self.fanouts(leaves, levels);
        let spreads_pieces = extent.longest > self.longest_looped;
        Tree {
            levels,
            wide,
            first_fanout,
            later_fanout,
            bucket_length,
            last_samples_per_bucket,
            full_buckets: least_buckets.max(extent.keys / bucket_length),
            finishes_short: spreads_pieces || !is_few,
            spreads_pieces,
        }
    }
}
