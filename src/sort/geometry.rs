//! How many levels and buckets a split has for a given number of keys.

use super::job::Job;
use super::shapes::{Shapes, SplitShapes};

/// Samples for each bucket, as far as the sampler's tile holds them.
const USUAL_SAMPLES: u32 = 48;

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
    pub fn cut_to(self, keys: u32) -> Self {
        let keys = self.keys.min(keys);
        let longest = self.longest.min(keys);
        Self { keys, longest, runs: if self.segmented { self.runs } else { keys.div_ceil(longest) }, ..self }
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
    /// The last level's buckets of all runs, not counting a short one for each node.
    pub full_buckets: u32,
    /// Whether the buckets are so many that they go to the small tile first.
    pub is_large: bool,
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

    pub fn samples_per_bucket_at(&self, level: u32) -> u32 {
        if level + 1 == self.levels { self.last_samples_per_bucket } else { USUAL_SAMPLES }
    }
}

/// The sizes that decide a split.
#[derive(Clone, Copy)]
pub(super) struct Geometry {
    pub shapes: SplitShapes,
    /// A short buffer is split into up to this many buckets, however small, to keep the device busy.
    spread: u32,
}

impl Geometry {
    /// Several runs keep the device busy without small buckets.
    pub fn new(shapes: &Shapes, job: &Job, one_run: bool) -> Self {
        let split = shapes.split(job, one_run);
        Self { shapes: split, spread: if one_run { split.max_fanout / 2 } else { 0 } }
    }

    /// The longest run that needs no split.
    pub fn on_chip(&self) -> u32 {
        self.shapes.finish.slots()
    }

    /// The mean length of the last level's buckets.
    fn bucket_length(&self, keys: u32) -> u32 {
        match keys {
            _ if keys <= self.shapes.most_few_keys => self.shapes.finish.slots() / 2,
            _ if keys <= self.shapes.most_roomy_keys => self.shapes.short_bucket_length / 8 * 7,
            _ => self.shapes.short_bucket_length,
        }
    }

    /// The fuller a bucket's tile is on average, the more samples keep it from overflowing.
    fn samples_per_bucket(&self, keys: u32, bucket_length: u32) -> u32 {
        match keys {
            _ if keys <= self.shapes.most_few_keys => {
                (bucket_length.div_ceil(self.on_chip() / 16).pow(2) / 2).clamp(8, USUAL_SAMPLES)
            }
            // Short buckets with room to spare are meant never to overflow.
            _ if keys <= self.shapes.most_roomy_keys => 2 * USUAL_SAMPLES,
            _ => USUAL_SAMPLES,
        }
    }

    fn level_count(&self, extent: Extent) -> u32 {
        let mut levels = 1;
        while extent.keys > self.shapes.most_few_keys && self.shapes.reach(levels) < extent.longest.into() {
            levels += 1;
        }
        levels
    }

    /// The mean fanouts of the first level and of the others, which give at least `leaves` buckets.
    fn fanouts(&self, leaves: u32, levels: u32) -> (u32, u32) {
        let mut even = f64::from(leaves).powf(f64::from(levels).recip()).floor().max(1.0) as u32;
        while u64::from(even).pow(levels) < leaves.into() {
            even += 1;
        }
        let most = self.shapes.max_fanout;
        if levels != 2 || even <= most / 2 {
            return (even, even);
        }
        // The first level keeps its shallower tree while the second has enough to spare, and then grows alone.
        let roomy = (2 * most).div_ceil(3);
        let second = leaves.div_ceil(most / 2).min(roomy).max(leaves.div_ceil(most));
        (leaves.div_ceil(roomy).clamp(most / 2, most), second)
    }

    /// The counts up to the extent at which the tree changes its ways. In between, all its figures only grow.
    pub fn turning_points(&self, extent: Extent) -> impl Iterator<Item = u32> {
        let reaches = (1..self.level_count(extent)).map(|levels| self.shapes.reach(levels) as u32);
        let counts = reaches.chain([self.shapes.most_few_keys, self.shapes.most_roomy_keys, extent.keys]);
        counts.filter(move |keys| (1..=extent.keys).contains(keys))
    }

    pub fn tree(&self, extent: Extent) -> Tree {
        let levels = self.level_count(extent);
        let usual_length = self.bucket_length(extent.keys);
        let spread = self.spread.min(extent.longest / (self.on_chip() / 16));
        let mut leaves = extent.longest.div_ceil(usual_length).max(spread);
        if levels == 1 {
            leaves = leaves.min(self.shapes.max_fanout);
        }
        let bucket_length = if leaves == spread { extent.longest.div_ceil(leaves) } else { usual_length };
        let (first_fanout, later_fanout) = self.fanouts(leaves, levels);
        Tree {
            levels,
            first_fanout,
            later_fanout,
            bucket_length,
            last_samples_per_bucket: self.samples_per_bucket(extent.keys, bucket_length),
            full_buckets: spread.max(extent.keys / usual_length),
            is_large: extent.keys > self.shapes.most_few_keys,
        }
    }
}
