//! The levels of a split for a given number of keys, and where each keeps its records in the work range.

use super::job::Job;
use super::shapes::{Shapes, SplitShapes};
use crate::shader::abi::{BUCKET_WORDS, NODE_WORDS, QUEUE_WORDS, StageParams, TILE_WORDS};

/// Enough for the most keys on the smallest tiles.
const MAX_LEVELS: usize = 12;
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

/// One sampling and one partition, with upper bounds of their workgroups.
#[derive(Clone, Copy, Default)]
pub(super) struct Stage {
    pub params: StageParams,
    pub nodes: u32,
    pub tiles: u32,
    pub is_last: bool,
}

pub(super) struct Levels {
    pub shapes: SplitShapes,
    stages: [Stage; MAX_LEVELS],
    count: usize,
    /// For segments that go straight to the last level's buckets.
    pub shortcut: Option<Stage>,
    /// Takes the last level's buckets first, where there are many, and passes on those too long for it.
    pub finish_short: Option<StageParams>,
    /// Takes the remaining buckets, and queues those that overflow.
    pub finish: StageParams,
    pub buckets: u32,
    /// The end of the queue headers, which must start as zero.
    pub queues_end: u32,
    pub words: u32,
}

/// The sizes that decide a split.
#[derive(Clone, Copy)]
pub(super) struct Geometry {
    shapes: SplitShapes,
    /// A short buffer is split into up to this many buckets, however small, to keep the device busy.
    spread: u32,
}

struct Cursor(u32);

impl Cursor {
    /// Arrays start at a multiple of four words.
    fn take(&mut self, words: u32) -> u32 {
        let first = self.0.next_multiple_of(4);
        self.0 = first + words;
        first
    }
}

struct Queues(u32);

impl Queues {
    fn next(&mut self) -> u32 {
        self.0 += QUEUE_WORDS;
        self.0 - QUEUE_WORDS
    }
}

impl Extent {
    pub fn cut_to(self, keys: u32) -> Self {
        let keys = self.keys.min(keys);
        let longest = self.longest.min(keys);
        Self { keys, longest, runs: if self.segmented { self.runs } else { keys.div_ceil(longest) }, ..self }
    }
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

    /// Up to here one level into long buckets serves any runs, and dispatches cost more than idle invocations.
    fn most_few_keys(&self) -> u32 {
        self.shapes.finish.slots() * 9 / 16 * self.shapes.max_fanout
    }

    /// The mean length of the last level's buckets.
    fn bucket_length(&self, keys: u32) -> u32 {
        match keys {
            _ if keys <= self.most_few_keys() => self.shapes.finish.slots() / 2,
            _ if keys <= self.shapes.most_roomy_keys => self.shapes.short_bucket_length / 8 * 7,
            _ => self.shapes.short_bucket_length,
        }
    }

    /// The fuller a bucket's tile is on average, the more samples keep it from overflowing.
    /// `last_length` is the mean length of the buckets, if they are the last level's.
    fn samples_per_bucket(&self, keys: u32, last_length: Option<u32>) -> u32 {
        match last_length {
            Some(length) if keys <= self.most_few_keys() => {
                (length.div_ceil(self.shapes.finish.slots() / 16).pow(2) / 2).clamp(8, USUAL_SAMPLES)
            }
            // Short buckets with room to spare are meant never to overflow.
            Some(_) if keys <= self.shapes.most_roomy_keys => 2 * USUAL_SAMPLES,
            _ => USUAL_SAMPLES,
        }
    }

    pub fn two_level_reach(&self) -> u32 {
        self.shapes.reach(2) as u32
    }

    fn level_count(&self, extent: Extent) -> u32 {
        let mut levels = 1;
        while extent.keys > self.most_few_keys() && self.shapes.reach(levels) < extent.longest.into() {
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

    /// Words that serve every count up to the extent. Fewer levels have wider tables, so those are tried too.
    pub fn most_words(&self, extent: Extent, first_word: u32) -> u32 {
        let reaches = (1..self.level_count(extent)).map(|levels| self.shapes.reach(levels) as u32);
        let counts = reaches.chain([self.most_few_keys(), self.shapes.most_roomy_keys, extent.keys]);
        let counts = counts.filter(|keys| (1..=extent.keys).contains(keys));
        counts.map(|keys| self.levels(extent.cut_to(keys), first_word).words).fold(0, u32::max)
    }

    /// Every bound grows with the extent between the counts that `most_words` tries.
    pub fn levels(&self, extent: Extent, first_word: u32) -> Levels {
        let count = self.level_count(extent);
        let (tile, finish_tile) = (self.shapes.partition.slots(), self.shapes.finish.slots());
        let is_many = extent.keys > self.most_few_keys();
        let usual_length = self.bucket_length(extent.keys);
        let spread = self.spread.min(extent.longest / (finish_tile / 16));
        let mut leaves = extent.longest.div_ceil(usual_length).max(spread);
        if count == 1 {
            leaves = leaves.min(self.shapes.max_fanout);
        }
        let bucket_length = if leaves == spread { extent.longest.div_ceil(leaves) } else { usual_length };
        let (first_fanout, fanout) = self.fanouts(leaves, count);
        let mut queues = Queues(first_word);
        let queues_end = first_word + (2 * count + 3) * QUEUE_WORDS;
        let mut words = Cursor(queues_end);

        let long_segments = extent.runs.min(extent.keys / finish_tile);
        let (trees, mut nodes, shortcut_nodes) = match (extent.segmented, count) {
            (false, _) => (extent.runs, extent.runs, 0),
            (true, 1) => (1, long_segments, 0),
            // The shortcut takes all but the segments that fill half a node of the last level.
            (true, _) => (1, long_segments.min(2 * first_fanout * fanout.pow(count - 2)), long_segments),
        };
        let mut stages = [Stage::default(); MAX_LEVELS];
        let mut previous = StageParams::default();
        for (level, stage) in (0..count).zip(&mut stages) {
            let is_last = level + 1 == count;
            let spare = (3 * (first_fanout + fanout)).div_ceil(16);
            let max_fanout = if level == 0 { first_fanout } else { (fanout + spare).min(self.shapes.max_fanout) };
            let all_nodes = nodes + if is_last { shortcut_nodes } else { 0 };
            let full_buckets =
                if is_last { spread.max(extent.keys / usual_length) } else { trees * first_fanout * fanout.pow(level) };
            let buckets = all_nodes.saturating_mul(max_fanout).min(full_buckets + all_nodes);
            let shared = StageParams {
                source_queue: previous.bucket_queue,
                sources: previous.buckets,
                bucket_length: bucket_length.saturating_mul(fanout.pow(count - 1 - level)),
                max_fanout,
                samples_per_bucket: self.samples_per_bucket(extent.keys, is_last.then_some(bucket_length)),
                ..StageParams::default()
            };
            *stage = self.stage(shared, extent.keys, nodes, &mut queues, &mut words);
            stage.is_last = is_last;
            stage.params.bucket_queue = queues.next();
            stage.params.buckets = words.take(buckets * BUCKET_WORDS);
            stage.params.table = words.take((extent.keys / tile + 1) * max_fanout.div_ceil(2) + buckets);
            (previous, nodes) = (stage.params, buckets);
        }
        let shortcut =
            (shortcut_nodes > 0).then(|| self.stage(previous, extent.keys, shortcut_nodes, &mut queues, &mut words));
        let finish_short = is_many.then(|| StageParams {
            source_queue: previous.bucket_queue,
            sources: previous.buckets,
            bucket_queue: queues.next(),
            // It passes on long buckets, and those of nodes so long that they average more than its tile.
            buckets: words.take(extent.keys / self.shapes.finish_short.slots() * BUCKET_WORDS),
            ..StageParams::default()
        });
        let source = finish_short.unwrap_or(previous);
        let finish = StageParams {
            source_queue: source.bucket_queue,
            sources: source.buckets,
            bucket_queue: queues.next(),
            buckets: words.take(2 * (extent.keys / finish_tile)),
            bucket_length: finish_tile,
            ..StageParams::default()
        };
        Levels {
            shapes: self.shapes,
            stages,
            count: count as usize,
            shortcut,
            finish_short,
            finish,
            buckets: nodes,
            queues_end,
            words: words.0,
        }
    }

    /// Gives a stage its own nodes and tiles. The first stage's nodes directly follow the queue headers.
    fn stage(&self, shared: StageParams, keys: u32, nodes: u32, queues: &mut Queues, words: &mut Cursor) -> Stage {
        let tiles = keys / self.shapes.partition.slots() + nodes;
        let params = StageParams {
            nodes: words.take(nodes * NODE_WORDS),
            tile_queue: queues.next(),
            tiles: words.take(tiles * TILE_WORDS),
            ..shared
        };
        Stage { params, nodes, tiles, is_last: true }
    }
}

impl Levels {
    pub fn stages(&self) -> &[Stage] {
        &self.stages[..self.count]
    }
}
