//! Many segments: list them by length on the GPU, then give each class of lengths to the kernel that suits it.

use super::bounds::Bounds;
use crate::error::Result;
use crate::plan::{Bindings, Builder, Dispatches, Grid, Part, PassId, Resource};
use crate::policy::{Policy, Tile};
use crate::shader::Module;
use crate::shader::abi::{self, BinParams, FIRST_RUNG, RUNGS, RangeParams, SegmentParams, SegmentQueueParams};
use crate::sort::helpers::Clear;
use crate::sort::job::Job;
use crate::sort::split::{Overflow, SegmentQueue, Split};

/// The split's records follow the tables of rungs, and the list of segments follows those.
pub(super) const FIRST_SPLIT_WORD: u32 = abi::RUNG_TABLES + 4 * RUNGS;

/// The lowest rung that holds this length, as `rungOf` in `rungs.glsl`.
fn rung_of(length: u32) -> u32 {
    if length <= 4 {
        return FIRST_RUNG;
    }
    let bit = (length - 1).ilog2();
    2 * bit + ((length - 1) >> (bit - 1) & 1)
}

/// The longest segment on a rung.
fn length_of(rung: u32) -> u32 {
    (3 + rung % 2) << (rung / 2 - 1)
}

/// Rungs that one dispatch takes. See `classes.glsl`.
#[derive(Clone, Copy)]
struct LengthClass {
    first_rung: u32,
    last_rung: u32,
    /// Slots of a tile that segments share, or 0.
    shared_slots: u32,
}

impl LengthClass {
    fn rungs(self) -> impl Iterator<Item = u32> {
        (self.first_rung..=self.last_rung).step_by(if self.shared_slots == 0 { 1 } else { 2 })
    }

    /// A bound on the workgroups that segments which do not overlap can need.
    fn most_groups(self, keys: u32, segments: u32) -> u32 {
        match self.shared_slots {
            0 => segments.min(keys / length_of(self.first_rung - 1)),
            // A segment fills at least a quarter of its slots, and each rung may leave one tile nearly empty.
            slots => segments.min(keys / (slots / 4) + self.rungs().count() as u32),
        }
    }

    fn word(self) -> u32 {
        self.shared_slots << 16 | self.last_rung << 8 | self.first_rung
    }
}

fn class_queue(index: usize) -> u32 {
    abi::FIRST_QUEUE + index as u32 * abi::QUEUE_WORDS
}

pub(super) struct Binned {
    bounds: Bounds,
    idle_groups: u32,
    clear: Clear,
    bin: PassId,
    bin_slots: u32,
    /// Where the list of segments starts in the work range, and the grids that follow it.
    entries: u32,
    grids: u32,
    /// The length classes that fit on chip, with their passes.
    lengths: Vec<(LengthClass, PassId)>,
    last_rung_on_chip: u32,
    split: Option<Split>,
}

/// Tiles and rungs of the length classes that fit on chip.
fn on_chip_lengths(builder: &Builder) -> Vec<(Tile, LengthClass)> {
    let (tiles, longest_short) = (builder.tiles(), builder.policy.longest_short_run);
    let shared = |tile: Tile, first_rung, longest| {
        (tile, LengthClass { first_rung, last_rung: rung_of(longest), shared_slots: tile.slots() })
    };
    let short = tiles.short_segments();
    let mut lengths = vec![shared(short, FIRST_RUNG, longest_short)];
    let mut sizes = (3..=longest_short.ilog2()).rev().map(|bits| 1 << bits);
    lengths.extend(sizes.find_map(|slots| Some(shared(tiles.three_quarters(short, slots)?, 4, slots / 4 * 3))));
    let mut first_rung = rung_of(longest_short) + 1;
    for tile in tiles.long_runs() {
        let last_rung = rung_of(tile.slots());
        lengths.push((tile, LengthClass { first_rung, last_rung, shared_slots: 0 }));
        first_rung = last_rung + 1;
    }
    lengths
}

impl Binned {
    pub fn new(builder: &mut Builder, job: &Job, bounds: Bounds, overflow: &Overflow, keys: u32) -> Result<Self> {
        let Policy { select: bin_tile, idle_groups, longest_short_run, largest, .. } = builder.policy;
        // Segments that do not overlap are no more than the keys, once the empty ones are left out.
        let (entries, listed) = (overflow.end_word, bounds.0.capacity().min(job.capacity));
        builder.limits.check_groups(listed.min(job.capacity / (longest_short_run / 2)) + RUNGS)?;
        // The grids come last, so that only the binning binds them.
        let grids = entries + 2 * listed;
        let work = Resource::ScratchStart(Part::Work, grids);
        let clear = Clear::new(builder, work)?;
        let bind = bounds.bind(job, abi::BINDING_SEGMENT_COUNT).work(Part::Work);
        let bin = builder.pass(c"bin", Module::SegmentBin, builder.plain_constants(bin_tile), bind)?;

        let mut lengths = Vec::new();
        let bind = Bindings::default().work(Resource::ScratchStart(Part::Trace, 1)).settled(work);
        let can_occur = |(_, rungs): &(Tile, LengthClass)| rungs.first_rung <= rung_of(job.capacity);
        for (tile, rungs) in on_chip_lengths(builder).into_iter().filter(can_occur) {
            let (name, module, constants) = if rungs.shared_slots == 0 {
                (c"sort long segments", Module::LongSegments, builder.constants(job, tile))
            } else {
                let constants = builder.network_constants(job, tile, length_of(rungs.last_rung));
                (c"sort short segments", Module::ShortSegments, constants)
            };
            let (constants, bind) = bounds.with_elements(job, bind, constants);
            lengths.push((rungs, builder.pass(name, module, constants, bind)?));
        }
        let split = overflow.split(builder, job, work, keys)?;
        let (bin_slots, last_rung_on_chip) = (bin_tile.slots(), rung_of(largest.slots()));
        Ok(Self { bounds, idle_groups, clear, bin, bin_slots, entries, grids, lengths, last_rung_on_chip, split })
    }
}

pub(super) fn sort_by_length(class: &Binned, job: &Job, count: u32, list: &mut Dispatches) {
    let &Binned { bounds, entries, grids, last_rung_on_chip, .. } = class;
    let (range, SegmentParams { segments, stride }) = (bounds.range(job, count), bounds.params(job));
    list.scratch.reserve(Part::Trace, abi::WORK_WORD_AFTER_TRACE);
    list.scratch.reserve(Part::Work, grids + abi::MAX_SEGMENT_CLASSES * abi::GRID_WORDS);
    let class_grid = |index: usize| Grid::Settled(Part::Work, grids + index as u32 * abi::GRID_WORDS);

    // Two more length classes go to the split: the segments for all its levels, and those for its shortcut.
    let levels = class.split.as_ref().map(|split| split.levels(job, count, FIRST_SPLIT_WORD));
    let shortcut = levels.as_ref().and_then(|levels| levels.longest_shortcut());
    let last_shortcut = shortcut.map_or(0, |longest| rung_of(longest + 1) - 1);
    let long = [(last_shortcut.max(last_rung_on_chip) + 1, RUNGS - 1), (last_rung_on_chip + 1, last_shortcut)];
    let long = long.map(|(first_rung, last_rung)| LengthClass { first_rung, last_rung, shared_slots: 0 });
    let mut params = [0; BinParams::WORDS + abi::MAX_SEGMENT_CLASSES as usize];
    let class_words = class.lengths.iter().map(|(it, _)| it).chain(&long).map(|it| it.word());
    let words = BinParams { segments, stride, entries, grids }.words().into_iter().chain(class_words);
    params.iter_mut().zip(words).for_each(|(param, word)| *param = word);

    class.clear.list(abi::FIRST_QUEUE, levels.as_ref().map_or(FIRST_SPLIT_WORD, |levels| levels.queues_end), list);
    // The first dispatch counts the segments on each rung, and the second lists them.
    let groups = segments.div_ceil(class.bin_slots);
    list.then(class.bin, groups, range, &params);
    list.then(class.bin, groups, RangeParams { flags: range.flags | abi::FILLS_LIST, ..range }, &params);
    // The length classes sort different segments, so they run side by side. One barrier serves all their grids.
    let are_few = class.lengths.iter().all(|(it, _)| it.most_groups(count, segments) <= class.idle_groups);
    for (index, &(it @ LengthClass { first_rung, last_rung, .. }, pass)) in class.lengths.iter().enumerate() {
        let grid = if are_few { it.most_groups(count, segments).into() } else { class_grid(index) };
        let params = SegmentQueueParams { queue: class_queue(index), entries, first_rung, last_rung }.words();
        match index {
            0 => _ = list.then(pass, grid, range, &params),
            _ => list.beside(pass, grid, range, &params),
        }
    }
    if let Some((split, levels)) = class.split.as_ref().zip(levels) {
        let queue = |index| SegmentQueue { header: class_queue(index), entries, grid: class_grid(index) };
        split.list(job, &levels, range, Some([class.lengths.len(), class.lengths.len() + 1].map(queue)), list);
    }
}
