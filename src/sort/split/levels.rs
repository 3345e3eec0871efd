//! Where each level of a split keeps its records in the work range.

use super::geometry::{Extent, Geometry, Tree};
use crate::shader::abi::{BUCKET_WORDS, MERGE_ENTRY_WORDS, NODE_WORDS, QUEUE_WORDS, StageParams, TILE_ENTRY_WORDS};
use crate::sort::job::Job;

/// Enough for the most keys on the smallest tiles.
const MAX_LEVELS: usize = 14;
/// A key of two words, and a position.
const MOST_SPLITTER_WORDS: u32 = 3;

/// One sampling and one partition, with upper bounds of their workgroups.
#[derive(Clone, Copy, Default)]
pub(in crate::sort) struct Stage {
    pub params: StageParams,
    pub nodes: u32,
    pub tiles: u32,
    pub is_last: bool,
    /// Whether its sample takes the `sample_list` tile.
    pub samples_in_lists: bool,
}

pub(in crate::sort) struct Levels {
    pub tree: Tree,
    stages: [Stage; MAX_LEVELS],
    count: usize,
    /// For segments that go straight to the last level's buckets.
    pub shortcut: Option<Stage>,
    /// Takes the last level's buckets first, where there are many, and passes on those too long for it.
    pub finish_short: Option<StageParams>,
    /// Takes the remaining buckets, and queues those that overflow.
    pub finish: StageParams,
    pub buckets: u32,
    /// Upper bounds of what `finish_short` and `finish` pass on.
    pub long_buckets: u32,
    pub merges: u32,
    /// The end of the queue headers, which must start as zero.
    pub queues_end: u32,
    pub words: u32,
}

/// Hands out queue headers, and the arrays that follow all of those.
struct Cursor {
    queue: u32,
    word: u32,
}

impl Cursor {
    fn queue(&mut self) -> u32 {
        self.queue += QUEUE_WORDS;
        self.queue - QUEUE_WORDS
    }

    /// Arrays start at a multiple of four words.
    fn array(&mut self, words: u32) -> u32 {
        let first = self.word.next_multiple_of(4);
        self.word = first + words;
        first
    }

    /// Gives a stage its own nodes and queue of tiles. The first stage's nodes directly follow the queue headers.
    fn stage(&mut self, shared: StageParams, nodes: u32, full_tiles: u32, is_last: bool) -> Stage {
        let params = StageParams { nodes: self.array(nodes * NODE_WORDS), tile_queue: self.queue(), ..shared };
        Stage { params, nodes, tiles: full_tiles + nodes, is_last, samples_in_lists: false }
    }

    /// Only a stage's own partition reads its tiles, so all share one list. It looks one entry ahead.
    fn share_tiles(&mut self, stages: &mut [Stage], shortcut: Option<&mut Stage>) {
        let most = stages.iter().chain(shortcut.as_deref()).map(|stage| stage.tiles).fold(0, u32::max);
        let tiles = self.array((most + 1) * TILE_ENTRY_WORDS);
        stages.iter_mut().chain(shortcut).for_each(|stage| stage.params.tiles = tiles);
    }

    /// A kernel that reads the buckets of `source`, and passes some on in an array of `words`.
    fn finisher(&mut self, source: StageParams, words: u32) -> StageParams {
        StageParams {
            source_queue: source.bucket_queue,
            sources: source.buckets,
            bucket_queue: self.queue(),
            buckets: self.array(words),
            ..source
        }
    }
}

impl Levels {
    /// Words that serve every count up to `keys`. Fewer levels have wider tables, so those are tried too.
    pub fn most_words(geometry: &Geometry, job: &Job, keys: u32, first_word: u32) -> u32 {
        let words = |keys| Self::new(geometry, Extent::of(job, keys), first_word).words;
        geometry.turning_points(keys).into_iter().map(words).fold(0, u32::max)
    }

    pub fn new(geometry: &Geometry, extent: Extent, first_word: u32) -> Self {
        let tree = geometry.tree(extent);
        let partition = geometry.partition(&tree);
        let full_tiles = extent.keys / partition.tile.slots();
        let queues_end = first_word + (2 * tree.levels + 3) * QUEUE_WORDS;
        let mut cursor = Cursor { queue: first_word, word: queues_end };

        let long_segments = extent.runs.min(extent.keys / geometry.on_chip());
        let (trees, mut nodes, shortcut_nodes) = match (extent.segmented, tree.levels) {
            (false, _) => (extent.runs, extent.runs, 0),
            (true, 1) => (1, long_segments, 0),
            // The shortcut takes all but the segments that fill half a node of the last level.
            (true, levels) => (1, long_segments.min(2 * tree.buckets_after(levels - 2)), long_segments),
        };
        let mut stages = [Stage::default(); MAX_LEVELS];
        let mut previous = StageParams::default();
        for (level, stage) in (0..tree.levels).zip(&mut stages) {
            let is_last = level + 1 == tree.levels;
            let max_fanout = tree.wanted_fanout_at(level).min(partition.fanout);
            let (all_nodes, full_buckets) = match is_last {
                true => (nodes + shortcut_nodes, tree.full_buckets),
                false => (nodes, trees * tree.buckets_after(level)),
            };
            let buckets = all_nodes.saturating_mul(max_fanout).min(full_buckets + all_nodes);
            let samples_per_bucket =
                if is_last { tree.last_samples_per_bucket } else { geometry.policy.samples_per_bucket };
            let lists =
                if level == 0 { geometry.sample_lists(extent.keys, max_fanout * samples_per_bucket) } else { 0 };
            let shared = StageParams {
                source_queue: previous.bucket_queue,
                sources: previous.buckets,
                bucket_length: tree.bucket_length_at(level),
                max_fanout,
                samples_per_bucket,
                lists: lists.max(1),
                ..StageParams::default()
            };
            *stage = Stage { samples_in_lists: lists > 0, ..cursor.stage(shared, nodes, full_tiles, is_last) };
            stage.params.bucket_queue = cursor.queue();
            stage.params.buckets = cursor.array(buckets * BUCKET_WORDS);
            // Each node has its splitters, and a row for its last tile.
            let table_words = (full_tiles + 1) * max_fanout.div_ceil(2) + buckets * (MOST_SPLITTER_WORDS + 1);
            stage.params.table = cursor.array(table_words);
            (previous, nodes) = (stage.params, buckets);
        }
        let mut shortcut = (shortcut_nodes > 0).then(|| cursor.stage(previous, shortcut_nodes, full_tiles, true));
        cursor.share_tiles(&mut stages, shortcut.as_mut());
        // A long bucket has one entry, or one for each piece, of which the last may be nearly empty.
        let pieces = extent.keys / geometry.on_chip();
        let more_pieces = if tree.spreads_pieces { pieces } else { 0 };
        let (long_buckets, merges) = (extent.keys / geometry.finish_short.slots() + more_pieces, pieces + more_pieces);
        let finish_short = tree.finishes_short.then(|| cursor.finisher(previous, long_buckets * BUCKET_WORDS));
        let finish = cursor.finisher(finish_short.unwrap_or(previous), merges * MERGE_ENTRY_WORDS);
        let (count, words, buckets) = (tree.levels as usize, cursor.word, nodes);
        Self { tree, stages, count, shortcut, finish_short, finish, buckets, long_buckets, merges, queues_end, words }
    }

    /// The most workgroups of any dispatch.
    pub fn most_groups(&self) -> u32 {
        let tiles = self.stages().iter().chain(&self.shortcut).map(|stage| stage.tiles.max(stage.params.lists.pow(2)));
        tiles.fold(self.buckets.max(self.long_buckets), u32::max)
    }

    pub fn stages(&self) -> &[Stage] {
        &self.stages[..self.count]
    }
}
