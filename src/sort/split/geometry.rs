//! Which tiles a split takes, and how many levels, buckets and samples it has for a given number of keys.

use super::root;
use crate::limits::Limits;
use crate::policy::{Policy, Tile};
use crate::shader::abi::SHORTEST_BUCKET;
use crate::sort::job::{Job, Kernels};
use std::collections::BTreeSet;

/// With fewer samples, some buckets come out several times as long as the mean.
const LEAST_SAMPLES_PER_BUCKET: u32 = 8;
/// Rather than take another level or larger tiles, buckets get this many percent fuller than the policy's `fill`.
const EXTRA_FILL: u32 = 5;

/// A workgroup of the long tile keeps others off its multiprocessor while it looks for work, so there is one for each
/// this many buckets. Fewer than that share are usually long. Blocks of equal keys can make a third of them long.
pub(super) const BUCKETS_PER_LONG_GROUP: u32 = 16;

/// With more items, a partition of elements of three or four words leaves registers for only one workgroup.
const MOST_WIDE_ITEMS: u32 = 8;

fn wide_partition(policy: &Policy) -> Tile {
    Tile { items: policy.partition.items.min(MOST_WIDE_ITEMS), ..policy.partition }
}

/// The more samples a bucket has, the less its length varies, and the fuller it can be on average.
/// Up to 16 samples, this percentage lets at most a few buckets in a thousand overflow.
fn safe_fill(samples_per_bucket: u32) -> u32 {
    12 + 3 * samples_per_bucket.min(16)
}

/// What the host knows of the runs to split.
#[derive(Clone, Copy)]
pub(super) struct Extent {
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

/// The splitting of the longest run. All figures are means.
#[derive(Clone, Copy)]
pub(super) struct Tree {
    pub levels: u32,
    pub first_fanout: u32,
    pub later_fanout: u32,
    /// Of the last level's buckets.
    pub bucket_length: u32,
    pub last_samples_per_bucket: u32,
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
pub(super) struct Geometry {
    pub policy: Policy,
    pub partition: Tile,
    /// The most buckets that the partition's pipeline can tell apart.
    pub fanout: u32,
    pub finish: Tile,
    /// For the nodes that the input holds, unless that is a root. Later ones have the policy's.
    pub first_sample: Tile,
    /// Whether the input is one node, which all workgroups of a dispatch sample together.
    pub has_root: bool,
    /// Whether a root has so few buckets that the dispatch that draws its samples can rank them all.
    has_few_samples: bool,
    /// How full one level may make the buckets on average, in percent.
    most_fill: u32,
    prefers_two_levels: bool,
    has_wide_keys: bool,
    /// The longest run whose buckets one workgroup may sort and merge, however long they come out.
    longest_looped: u32,
}

impl Geometry {
    /// For any number of runs and levels.
    pub fn new(policy: &Policy, limits: &Limits, job: &Job) -> Self {
        let long = policy.long_finish;
        let partition = if job.key_words + job.value_words > 2 { wide_partition(policy) } else { policy.partition };
        let mut geometry = Self {
            policy: *policy,
            partition,
            fanout: policy.fanout.min(partition.most_buckets()),
            has_wide_keys: job.sort_words == 2,
            finish: policy.finish,
            first_sample: policy.sample,
            has_root: job.is_one_run() && job.segments.is_none() && job.kernels == Kernels::Exact,
            has_few_samples: false,
            most_fill: policy.fill + EXTRA_FILL,
            prefers_two_levels: !job.is_counted() && !job.is_bare(),
            longest_looped: limits.most_looped_tiles(long.group).saturating_mul(long.slots()),
        };
        let has_small_tiles = policy.graded_tiles == 1 && job.kernels != Kernels::SharedWithTopK;
        if has_small_tiles && !geometry.has_root && job.chunk_length <= geometry.longest_graded() {
            // Many short runs have few samples and buckets each, and a last tile that may be nearly empty.
            let small = |tile: Tile| Tile { group: tile.group.min(policy.min_group), ..tile };
            (geometry.first_sample, geometry.partition) = (small(policy.sample), small(partition));
            geometry.fanout = policy.fanout.min(1 << (geometry.partition.slots() / 16).ilog2());
        }
        geometry
    }

    /// The ways to split a root in one level, from the fewest keys. The time of a small sort is that of one workgroup
    /// in each dispatch, which few items keep short. A large one needs large tiles to have enough buckets.
    pub fn single_levels(self) -> impl Iterator<Item = Self> {
        let Policy { small_split, medium_partition, medium_finish, partition, finish, long_finish, .. } = self.policy;
        // Wide keys take too many registers for a third workgroup of the medium tile, so two larger ones do more.
        let busy_partition = if self.has_wide_keys { wide_partition(&self.policy) } else { medium_partition };
        let graded = [
            (small_split, small_split, true),
            (medium_partition, medium_finish, true),
            (busy_partition, finish, false),
        ];
        let double_partition = if long_finish.slots() > partition.slots() && self.policy.graded_tiles == 1 {
            long_finish
        } else {
            partition
        };
        let grades = graded.into_iter().filter(move |_| self.policy.graded_tiles == 1);
        let grades = grades.chain([(partition, finish, false), (double_partition, finish, false)]);
        grades.map(move |(partition, finish, has_few_samples)| {
            let fanout = self.policy.wide_fanout.min(partition.most_buckets());
            // With the largest table, a second level is faster than very full buckets, unless the count may be small.
            let is_widest = partition.slots() > self.policy.partition.slots() && self.prefers_two_levels;
            let most_fill = if is_widest { self.policy.fill - EXTRA_FILL } else { self.most_fill };
            Self { partition, finish, fanout, has_few_samples, most_fill, ..self }
        })
    }

    /// The longest run that needs no split.
    pub fn on_chip(&self) -> u32 {
        self.policy.largest.slots()
    }

    /// Many runs up to this length may take smaller tiles.
    pub fn longest_graded(&self) -> u32 {
        4 * self.on_chip()
    }

    /// As many buckets as the device finishes at once, beside the workgroups that look for long ones among them.
    pub fn busy_fanout(&self) -> u32 {
        let per_long_tile = (self.policy.long_finish.slots() / self.finish.slots()).max(1);
        let places = self.policy.overflow_groups * per_long_tile;
        places - places * per_long_tile / (BUCKETS_PER_LONG_GROUP + per_long_tile)
    }

    fn filled(&self, percent: u32) -> u32 {
        self.finish.slots() * percent / 100
    }

    /// The most buckets of one level, and how full they may be.
    fn fullest_level(&self) -> (u32, u32) {
        if !self.has_few_samples {
            return (self.fanout, self.most_fill);
        }
        let samples = self.policy.draw.slots();
        let fanout = self.fanout.min(self.busy_fanout()).min(samples / LEAST_SAMPLES_PER_BUCKET);
        (fanout, safe_fill(samples / fanout))
    }

    /// The longest run that this many levels split into short buckets.
    pub fn reach(&self, levels: u32) -> u64 {
        // With several levels, nodes vary in length and need buckets to spare.
        let (fanout, fill) = if levels == 1 { self.fullest_level() } else { (self.fanout * 27 / 32, self.policy.fill) };
        u64::from(self.filled(fill)) * u64::from(fanout).pow(levels)
    }

    /// Up to this many keys in many runs, all buckets are finished at once, so a single long one would delay the end.
    fn roomy_keys(&self) -> u32 {
        if self.has_root { 0 } else { self.busy_fanout().saturating_mul(self.filled(self.policy.fill)) }
    }

    /// The counts up to `keys` at which the tree changes its ways. In between, all its figures only grow.
    pub fn turning_points(&self, keys: u32) -> BTreeSet<u32> {
        let reaches = (1..).map(|levels| self.reach(levels)).take_while(|&reach| reach < keys.into());
        let others = [self.roomy_keys(), self.longest_looped, keys];
        reaches.map(|reach| reach as u32).chain(others).filter(|point| (1..=keys).contains(point)).collect()
    }

    /// The mean fanouts of the first of several levels and of the others, which give at least `leaves` buckets.
    fn fanouts(&self, leaves: u32, levels: u32) -> (u32, u32) {
        let mut even = f64::from(leaves).powf(f64::from(levels).recip()).floor().max(1.0) as u32;
        while u64::from(even).pow(levels) < leaves.into() {
            even += 1;
        }
        let most = self.fanout;
        if levels != 2 || even <= most / 2 {
            return (even, even);
        }
        // The first level keeps its shallower search while the second has enough to spare, and then grows alone.
        let roomy = (2 * most).div_ceil(3);
        let second = leaves.div_ceil(most / 2).min(roomy).max(leaves.div_ceil(most));
        (leaves.div_ceil(roomy).clamp(most / 2, most), second)
    }

    /// The fanout of a root that has one level, and its samples for each bucket. Few keys get short buckets, so that
    /// there are enough to keep the device busy. `rootOfCount` in `draw.comp` does the same on the GPU.
    fn root_buckets(&self, keys: u32, bucket_length: u32) -> (u32, u32) {
        let least_fanout = self.busy_fanout().min(keys.div_ceil(SHORTEST_BUCKET));
        let fanout = keys.div_ceil(bucket_length).max(least_fanout).min(self.fullest_level().0);
        if !self.has_few_samples {
            // Twice the samples make long buckets five times as rare, if `choose.comp` can keep nearly all of them.
            let (least, ample) = (self.policy.samples_per_bucket, root::ample_samples(&self.policy));
            return (fanout, (ample / self.fanout).clamp(least, 2 * least));
        }
        let most = self.policy.draw.slots() / self.fullest_level().0;
        let is_enough = |&samples: &u32| self.filled(safe_fill(samples)) >= keys / fanout;
        (fanout, (LEAST_SAMPLES_PER_BUCKET..most.min(16)).find(is_enough).unwrap_or(most.min(16)))
    }

    pub fn tree(&self, extent: Extent) -> Tree {
        let levels = (1..).find(|&levels| self.reach(levels) >= extent.longest.into()).unwrap_or(1);
        let is_roomy = self.has_few_samples || extent.keys <= self.roomy_keys();
        let bucket_length = self.filled(if is_roomy { self.policy.fill * 2 / 3 } else { self.policy.fill });
        let leaves = extent.longest.div_ceil(bucket_length);
        // Each of many nodes has a workgroup to itself, which sorts twice the samples in little more time.
        let node_samples = 2 * self.policy.samples_per_bucket;
        let ((first_fanout, later_fanout), last_samples_per_bucket) = match levels {
            1 if self.has_root => {
                let (fanout, samples) = self.root_buckets(extent.keys, bucket_length);
                ((fanout, 1), samples)
            }
            1 => ((leaves.min(self.fanout), 1), node_samples),
            _ => (self.fanouts(leaves, levels), node_samples),
        };
        let spreads_pieces = extent.longest > self.longest_looped;
        Tree { levels, first_fanout, later_fanout, bucket_length, last_samples_per_bucket, spreads_pieces }
    }
}
