//! Where each level of a split keeps its records in the work range.

use super::geometry::{Extent, Geometry, Tree};
use crate::shader::abi::{
    BUCKET_WORDS, NODE_WORDS, PIVOT_WORDS, QUEUE_WORDS, StageParams, TABLE_BLOCK_COLUMNS, TILE_ENTRY_WORDS,
};
use crate::sort::job::Job;

/// Enough for the most keys on the smallest tiles.
const MAX_LEVELS: usize = 14;
const BLOCK_WORDS: u32 = TABLE_BLOCK_COLUMNS / 2;
/// A table stores its last tile's row, and at most three empty ones after it.
const MOST_EXTRA_ROWS: u32 = 4;

/// The splitters and the column sums of a node, as `wordsBeforeTable` in `split_records.glsl`.
pub(super) fn words_before_table(job: &Job, fanout: u32) -> u32 {
    fanout.next_multiple_of(BLOCK_WORDS) * (2 * job.sort_words + 1)
}

/// One sampling and one partition, with upper bounds of their workgroups.
#[derive(Clone, Copy, Default)]
pub(super) struct Stage {
    pub params: StageParams,
    pub nodes: u32,
    pub tiles: u32,
    pub is_last: bool,
}

impl Stage {
    /// As `rootSamples` in `root.glsl`.
    pub fn root_samples(&self) -> u32 {
        (self.params.max_fanout * self.params.samples_per_bucket).next_multiple_of(4)
    }
}

pub(in crate::sort) struct Levels {
    pub(super) tree: Tree,
    stages: [Stage; MAX_LEVELS],
    /// For segments that go straight to the last level's buckets.
    pub(super) shortcut: Option<Stage>,
    /// The most buckets of the last level.
    pub(super) buckets: u32,
    /// Where each piece of a long bucket has its own workgroup: their queue, its entries, and the most of those.
    pub(super) piece_queue: u32,
    pub(super) piece_entries: u32,
    pub(super) pieces: u32,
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

    /// Arrays start at a whole block of a table.
    fn array(&mut self, words: u32) -> u32 {
        let first = self.word.next_multiple_of(BLOCK_WORDS);
        self.word = first + words;
        first
    }

    /// Gives a stage its own nodes and queue of tiles. The first stage's nodes directly follow the queue headers.
    fn stage(&mut self, shared: StageParams, nodes: u32, full_tiles: u32, is_last: bool) -> Stage {
        let params = StageParams { nodes: self.array(nodes * NODE_WORDS), tile_queue: self.queue(), ..shared };
        Stage { params, nodes, tiles: full_tiles + nodes, is_last }
    }

    /// Only a stage's own partition reads its tiles, so all share one list. It looks one entry ahead.
    fn share_tiles(&mut self, stages: &mut [Stage], shortcut: Option<&mut Stage>) {
        let most = stages.iter().chain(shortcut.as_deref()).map(|stage| stage.tiles).fold(0, u32::max);
        let tiles = self.array((most + 1) * TILE_ENTRY_WORDS);
        stages.iter_mut().chain(shortcut).for_each(|stage| stage.params.tiles = tiles);
    }
}

/// A bound on the splitters and tables of all nodes of a level. Each node rounds its buckets up to whole blocks.
fn table_words(job: &Job, full_tiles: u32, nodes: u32, buckets: u32, max_fanout: u32) -> u32 {
    let full_rows = full_tiles * max_fanout.div_ceil(TABLE_BLOCK_COLUMNS) * BLOCK_WORDS;
    let extra_rows = MOST_EXTRA_ROWS * (buckets.div_ceil(2) + nodes * BLOCK_WORDS);
    full_rows + extra_rows + words_before_table(job, buckets + nodes * BLOCK_WORDS)
}

impl Levels {
    /// Words that serve every count up to `keys`. Fewer levels have wider tables, so those are tried too.
    pub(super) fn most_words(geometry: &Geometry, job: &Job, keys: u32, first_word: u32) -> u32 {
        let words = |keys| Self::new(geometry, job, keys, first_word).words;
        geometry.turning_points(keys).into_iter().map(words).fold(0, u32::max)
    }

    pub(super) fn new(geometry: &Geometry, job: &Job, keys: u32, first_word: u32) -> Self {
        let (policy, extent) = (&geometry.policy, Extent::of(job, keys));
        let (tree, full_tiles) = (geometry.tree(extent), keys / geometry.partition.slots());
        let queues_end = first_word + (2 * tree.levels + 2) * QUEUE_WORDS;
        let mut cursor = Cursor { queue: first_word, word: queues_end };

        let long_segments = extent.runs.min(keys / geometry.on_chip());
        let (trees, mut nodes, shortcut_nodes) = match (extent.segmented, tree.levels) {
            (false, _) => (extent.runs, extent.runs, 0),
            (true, 1) => (1, long_segments, 0),
            // The shortcut takes all but the segments that fill half a node of the last level.
            (true, levels) => (1, long_segments.min(2 * tree.buckets_after(levels - 2)), long_segments),
        };
        let mut stages = [Stage::default(); MAX_LEVELS];
        let mut previous = StageParams::default();
        for (level, stage) in (0..tree.levels).zip(&mut stages) {
            let (is_last, is_root) = (level + 1 == tree.levels, level == 0 && geometry.has_root);
            let max_fanout = tree.wanted_fanout_at(level).min(geometry.fanout);
            let (all_nodes, full_buckets) = match is_last && !is_root {
                true => (nodes + shortcut_nodes, keys / tree.bucket_length),
                false => (nodes, trees * tree.buckets_after(level)),
            };
            let buckets = all_nodes.saturating_mul(max_fanout).min(full_buckets + all_nodes);
            let shared = StageParams {
                source_queue: previous.bucket_queue,
                sources: previous.buckets,
                bucket_length: tree.bucket_length_at(level),
                max_fanout,
                // A node that comes out too long has too few buckets for its keys, so upper levels sample more.
                samples_per_bucket: if is_last { tree.last_samples_per_bucket } else { 3 * policy.samples_per_bucket },
                busy_fanout: if is_last { geometry.busy_fanout() } else { max_fanout },
                ..StageParams::default()
            };
            *stage = cursor.stage(shared, nodes, full_tiles, is_last);
            stage.params.bucket_queue = cursor.queue();
            stage.params.buckets = cursor.array(buckets * BUCKET_WORDS);
            // The root's samples borrow its table.
            let samples = PIVOT_WORDS * policy.draw.slots() / 2 + job.sort_words * stage.root_samples();
            let least_words = if is_root { words_before_table(job, max_fanout) + samples } else { 0 };
            let words = table_words(job, full_tiles, all_nodes, buckets, max_fanout);
            stage.params.table = cursor.array(words.max(least_words));
            (previous, nodes) = (stage.params, buckets);
        }
        let mut shortcut = (shortcut_nodes > 0).then(|| cursor.stage(previous, shortcut_nodes, full_tiles, true));
        cursor.share_tiles(&mut stages, shortcut.as_mut());
        // The last piece of a long bucket may be nearly empty.
        let pieces = keys / geometry.finish.slots() + keys / policy.long_finish.slots();
        let piece_entries = cursor.array(if tree.spreads_pieces { pieces * BUCKET_WORDS } else { 0 });
        let (piece_queue, words) = (cursor.queue(), cursor.word);
        Self { tree, stages, shortcut, buckets: nodes, piece_queue, piece_entries, pieces, queues_end, words }
    }

    /// The most workgroups of any dispatch.
    pub(super) fn most_groups(&self) -> u32 {
        let tiles = self.stages().iter().chain(&self.shortcut).map(|stage| stage.tiles);
        tiles.fold(self.buckets.max(self.pieces), u32::max)
    }

    pub(super) fn stages(&self) -> &[Stage] {
        &self.stages[..self.tree.levels as usize]
    }

    /// The longest segment that takes the shortcut, if there is one.
    pub fn longest_shortcut(&self) -> Option<u32> {
        self.shortcut.map(|stage| stage.params.max_fanout * stage.params.bucket_length)
    }
}
