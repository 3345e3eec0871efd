//! Many segments: list them by length on the GPU, then give each class of lengths to the kernel that suits it.

use super::{Bounds, Overflow, extent};
use crate::Count;
use crate::error::Result;
use crate::plan::{Dispatch, Grid, Profile, Region, Schedule};
use crate::policy::Tile;
use crate::shader::Module;
use crate::shader::abi::{self, BinParams, FIRST_RUNG, RUNGS, RangeParams, SegmentParams, SegmentQueueParams};
use crate::sort::builder::{Bind, Builder, Clear};
use crate::sort::geometry::Geometry;
use crate::sort::job::Job;
use crate::sort::levels::Levels;
use crate::sort::split::{SegmentQueue, Split};

/// The split's records follow the tables of rungs, and the list of segments follows those.
const FIRST_SPLIT_WORD: u32 = abi::RUNG_TABLES + 4 * RUNGS;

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
struct Class {
    first_rung: u32,
    last_rung: u32,
    /// Slots of a tile that segments share, or 0.
    shared_slots: u32,
}

impl Class {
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

fn class_queue(class: usize) -> u32 {
    abi::FIRST_QUEUE + class as u32 * abi::QUEUE_WORDS
}

pub(super) struct Binned {
    job: Job,
    profile: Profile,
    bounds: Bounds,
    idle_groups: u32,
    work: Region,
    clear: Clear,
    bin: usize,
    bin_tile: u32,
    bin_params: BinParams,
    /// The classes that fit on chip, with their passes.
    classes: Vec<(Class, usize)>,
    geometry: Geometry,
    split: Option<Split>,
}

/// Tiles and rungs of the classes that fit on chip.
fn on_chip_classes(builder: &Builder) -> Vec<(Tile, Class)> {
    let (tiles, longest_short) = (&builder.tiles, builder.policy.longest_short_run);
    let shared = |tile: Tile, first_rung, longest| {
        (tile, Class { first_rung, last_rung: rung_of(longest), shared_slots: tile.slots() })
    };
    let short = tiles.short_segments();
    let mut classes = vec![shared(short, FIRST_RUNG, longest_short)];
    let mut sizes = (3..=longest_short.ilog2()).rev().map(|bits| 1 << bits);
    classes.extend(sizes.find_map(|slots| Some(shared(tiles.three_quarters(short, slots)?, 4, slots / 4 * 3))));
    let mut first_rung = rung_of(longest_short) + 1;
    for tile in tiles.long_runs() {
        let last_rung = rung_of(tile.slots());
        classes.push((tile, Class { first_rung, last_rung, shared_slots: 0 }));
        first_rung = last_rung + 1;
    }
    classes
}

impl Binned {
    pub fn new(builder: &mut Builder, job: &Job, bounds: Bounds) -> Result<Self> {
        let Overflow { geometry, extent, end_word: entries } = Overflow::new(builder, job, bounds, FIRST_SPLIT_WORD);
        let segments = bounds.0;
        let trace = Region { bytes: 4, ..builder.region(abi::SEGMENT_WORK_WORD.into())? };
        builder.uses_indirect = true;
        // Segments that do not overlap are no more than the keys, once the empty ones are left out.
        let listed = segments.capacity().min(job.capacity);
        let grids = u64::from(entries) + 2 * u64::from(listed);
        // The classes' grids come last, so that only the binning binds them.
        let work_and_grids = builder.region(grids + u64::from(abi::MAX_SEGMENT_CLASSES * abi::GRID_WORDS))?;
        let work = Region { bytes: 4 * grids, ..work_and_grids };

        let clear = builder.clear(work)?;
        let bin_tile = builder.policy.select;
        let constants = builder.plain_constants(bin_tile);
        let bind = bounds.bind(job, abi::BINDING_SEGMENT_COUNT).work(work_and_grids);
        let bin = builder.pass(c"bin", Module::SegmentBin, constants, bind)?;
        builder.profile.check_groups(segments.capacity().div_ceil(bin_tile.slots()))?;
        builder.profile.check_groups(listed.min(job.capacity / (builder.policy.longest_short_run / 2)) + RUNGS)?;

        let mut classes = Vec::new();
        let bind = Bind::default().work(trace).settled(work).input(job.input).output(job.output);
        for (tile, class) in on_chip_classes(builder) {
            if class.first_rung > rung_of(job.capacity) {
                continue;
            }
            let (name, module, constants) = if class.shared_slots == 0 {
                (c"sort long segments", Module::LongSegments, builder.constants(job, tile))
            } else {
                let constants = builder.network_constants(job, tile, length_of(class.last_rung));
                (c"sort short segments", Module::ShortSegments, constants)
            };
            classes.push((class, builder.pass(name, module, constants, bind)?));
        }
        let bin_params = BinParams { entries, grids: grids as u32, ..BinParams::default() };
        let split = extent.map(|extent| Split::new(builder, job, work, &geometry, extent));
        let (job, profile, bin_tile, split) = (*job, builder.profile, bin_tile.slots(), split.transpose()?);
        let idle_groups = builder.policy.idle_groups;
        Ok(Self { job, profile, bounds, idle_groups, work, clear, bin, bin_tile, bin_params, classes, geometry, split })
    }

    fn class_grid(&self, class: usize) -> Grid {
        Grid::Settled(self.work.offset + self.work.bytes + 4 * class as u64 * u64::from(abi::GRID_WORDS))
    }

    fn emit_binning(&self, range: RangeParams, bounds: SegmentParams, long: &[Class], emit: &mut dyn FnMut(Dispatch)) {
        let mut classes = [0; abi::MAX_SEGMENT_CLASSES as usize];
        for (index, class) in self.classes.iter().map(|(class, _)| class).chain(long).enumerate() {
            classes[index] = class.word();
        }
        let bin = BinParams { segments: bounds.segments, stride: bounds.stride, ..self.bin_params };
        let grid = self.profile.grid(bin.segments.div_ceil(self.bin_tile));
        for phase in [0, abi::FILLS_LIST] {
            let range = RangeParams { flags: range.flags | phase, ..range };
            let key = &self.job.key;
            emit(Dispatch::new(self.bin, grid, key, &range, &[&bin.words(), &classes]));
        }
    }
}

impl Schedule for Binned {
    fn most_dispatches(&self, _capacity: u32) -> u32 {
        // A clear, and two to list the segments.
        3 + self.classes.len() as u32 + self.split.as_ref().map_or(0, Split::most_dispatches)
    }

    fn dispatches(&self, count: Count, seed: u32, emit: &mut dyn FnMut(Dispatch)) {
        let (range, bounds) = (self.bounds.range(&self.job, count), self.bounds.params(count));
        let segments = bounds.segments;
        if segments == 0 {
            return;
        }
        let split = self.split.as_ref().filter(|_| range.count > self.geometry.on_chip());
        let split =
            split.map(|split| (split, Levels::new(&self.geometry, extent(range.count, segments), FIRST_SPLIT_WORD)));

        let last_on_chip = rung_of(self.geometry.on_chip());
        let shortcut = split.as_ref().and_then(|(_, levels)| levels.shortcut);
        let last_shortcut =
            shortcut.map_or(0, |stage| rung_of(stage.params.max_fanout * stage.params.bucket_length + 1) - 1);
        let long = [(last_shortcut.max(last_on_chip) + 1, RUNGS - 1), (last_on_chip + 1, last_shortcut)];
        let long = long.map(|(first_rung, last_rung)| Class { first_rung, last_rung, shared_slots: 0 });

        emit(
            self.clear
                .dispatch(abi::FIRST_QUEUE, split.as_ref().map_or(FIRST_SPLIT_WORD, |(_, levels)| levels.queues_end)),
        );
        self.emit_binning(range, bounds, &long, emit);
        let entries = self.bin_params.entries;
        // The classes sort different segments, so they run side by side. One barrier serves all their grids.
        let most_groups = |class: &Class| class.most_groups(range.count, segments);
        let are_few = self.classes.iter().all(|(class, _)| most_groups(class) <= self.idle_groups);
        for (index, (class @ Class { first_rung, last_rung, .. }, pass)) in self.classes.iter().copied().enumerate() {
            let queue = SegmentQueueParams { queue: class_queue(index), entries, first_rung, last_rung };
            let grid = if are_few { self.profile.grid(most_groups(&class)) } else { self.class_grid(index) };
            let dispatch = Dispatch::new(pass, grid, &self.job.key, &range, &[&queue.words()]);
            emit(Dispatch { independent_of: index as u32, ..dispatch });
        }
        if let Some((split, levels)) = split {
            let classes = [self.classes.len(), self.classes.len() + 1];
            let queues =
                classes.map(|class| SegmentQueue { header: class_queue(class), entries, grid: self.class_grid(class) });
            split.emit(&levels, range, Some(queues), seed, emit);
        }
    }
}
