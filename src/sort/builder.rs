//! Collects the passes and the scratch regions of a plan.

use super::job::{Job, Pair};
use super::tiles::Tiles;
use crate::error::{Result, check_limit};
use crate::plan::{Bindings, Dispatch, Grid, Kernel, Pass, Profile, Region, Resource, SCRATCH_ALIGNMENT};
use crate::policy::{Policy, Tile};
use crate::shader::Module;
use crate::shader::abi::{self, ClearParams, Constants, KeyParams, RangeParams};
use crate::shader::shared_memory::shared_bytes;
use std::ffi::CStr;

/// Chooses the resource at each binding of a pass.
#[derive(Clone, Copy, Default)]
pub(super) struct Bind(Bindings);

impl Bind {
    pub fn at(mut self, binding: u32, resource: Resource) -> Self {
        self.0[binding as usize] = Some(resource);
        self
    }

    pub fn keys(self, keys: Resource) -> Self {
        self.at(abi::BINDING_KEYS_IN, keys)
    }

    pub fn input(self, pair: Pair) -> Self {
        self.keys(pair.keys).at(abi::BINDING_VALUES_IN, pair.values)
    }

    pub fn output(self, pair: Pair) -> Self {
        self.at(abi::BINDING_KEYS_OUT, pair.keys).at(abi::BINDING_VALUES_OUT, pair.values)
    }

    pub fn work(self, work: Region) -> Self {
        self.at(abi::BINDING_WORK, Resource::Scratch(work))
    }

    pub fn settled(self, work: Region) -> Self {
        self.at(abi::BINDING_SETTLED, Resource::Scratch(work))
    }

    /// The bindings of `counts.glsl`. The keys stand in for a count that the job lacks.
    pub fn counts(self, job: &Job) -> Self {
        self.at(abi::BINDING_COUNT_BUFFER, job.count.unwrap_or(job.input.keys))
            .at(abi::BINDING_BOUNDS, job.chunk_counts.unwrap_or(job.input.keys))
    }
}

pub(super) struct Builder {
    pub profile: Profile,
    pub policy: Policy,
    pub tiles: Tiles,
    pub passes: Vec<Pass>,
    /// Where the next region starts. Moving it back lets a later phase reuse the regions of an earlier one.
    pub scratch_cursor: u64,
    pub scratch_bytes: u64,
    pub uses_indirect: bool,
}

impl Builder {
    pub fn new(profile: Profile, policy: Policy) -> Self {
        let tiles = Tiles::new(&policy, &profile);
        Self { profile, policy, tiles, passes: Vec::new(), scratch_cursor: 0, scratch_bytes: 0, uses_indirect: false }
    }

    pub fn region(&mut self, words: u64) -> Result<Region> {
        let region = Region { offset: self.scratch_cursor, bytes: words * 4 };
        check_limit("bytes in one binding", region.bytes, "maxStorageBufferRange", self.profile.max_binding_bytes)?;
        self.scratch_cursor = (region.offset + region.bytes).next_multiple_of(SCRATCH_ALIGNMENT);
        self.scratch_bytes = self.scratch_bytes.max(self.scratch_cursor);
        Ok(region)
    }

    pub fn spare_keys(&mut self, job: &Job, keys: u64) -> Result<Resource> {
        self.region((keys * u64::from(job.key_bytes)).div_ceil(4)).map(Resource::Scratch)
    }

    /// Room for this many keys and values.
    pub fn spare_pair(&mut self, job: &Job, length: u32) -> Result<Pair> {
        let keys = self.spare_keys(job, length.into())?;
        let values = match u64::from(length) * u64::from(job.value_words) {
            0 => keys,
            words => Resource::Scratch(self.region(words)?),
        };
        Ok(Pair { keys, values })
    }

    /// The output, with room for `keys` keys even where the caller wants none.
    pub fn full_output(&mut self, job: &Job, keys: u64) -> Result<Pair> {
        let keys = if job.has(abi::SKIPS_KEYS) { self.spare_keys(job, keys)? } else { job.output.keys };
        Ok(Pair { keys, ..job.output })
    }

    /// Constants for a kernel that does not touch the elements.
    pub fn plain_constants(&self, tile: Tile) -> Constants {
        Constants {
            local_size: tile.group,
            group_size: tile.group,
            lanes: self.profile.lanes,
            items: tile.items,
            key_words: 1,
            sort_words: 1,
            ..Constants::default()
        }
    }

    /// Constants for a kernel that only reads keys.
    pub fn key_constants(&self, job: &Job, tile: Tile) -> Constants {
        Constants {
            key_words: job.key_words,
            sort_words: job.sort_words,
            half_keys: (job.key_bytes == 2).into(),
            traces: job.traces.into(),
            merge_phases_per_pass: self.policy.merge_phases_per_pass,
            // Beyond this, subgroups would take more than four turns at the counters.
            digit_bits: self.policy.digit_bits.min((8 * tile.items * self.profile.lanes).min(tile.slots()).ilog2()),
            ..self.plain_constants(tile)
        }
    }

    pub fn constants(&self, job: &Job, tile: Tile) -> Constants {
        Constants { value_words: job.value_words, stable: job.stable.into(), ..self.key_constants(job, tile) }
    }

    /// Constants for a network that sorts runs of up to `slots`.
    pub fn network_constants(&self, job: &Job, tile: Tile, slots: u32) -> Constants {
        Constants {
            shuffle_bits: self.tiles.shuffle_bits(tile),
            written_merges: self.tiles.written_merges(tile, slots),
            multiplies: self.policy.multiplies,
            ..self.constants(job, tile)
        }
    }

    pub fn pass(&mut self, name: &'static CStr, module: Module, constants: Constants, bind: Bind) -> Result<usize> {
        let buffers = bind.0.iter().flatten().count() as u64;
        let limit = self.profile.max_storage_buffers.into();
        check_limit("storage buffers in one kernel", buffers, "maxPerStageDescriptorStorageBuffers", limit)?;
        let (shared, limit) =
            (shared_bytes(module, self.profile.native_subgroups, &constants), self.profile.shared_bytes);
        check_limit("bytes of shared memory", shared.into(), "maxComputeSharedMemorySize", limit.into())?;
        self.passes.push(Pass { name, kernel: Kernel { module, constants }, bindings: bind.0 });
        Ok(self.passes.len() - 1)
    }

    /// For kernels that hold no keys.
    pub fn untiled(&self) -> Tile {
        Tile { group: self.policy.min_group, items: 2 }
    }

    pub fn clear(&mut self, work: Region) -> Result<Clear> {
        let tile = self.untiled();
        let pass = self.pass(c"clear", Module::Clear, self.plain_constants(tile), Bind::default().work(work))?;
        Ok(Clear { pass, group: tile.group, profile: self.profile })
    }

    pub fn size_grid(&mut self, job: &Job, work: Region) -> Result<SizeGrid> {
        let bind = Bind::default().work(work).counts(job);
        let pass = self.pass(c"size grid", Module::SizeGrid, self.plain_constants(self.untiled()), bind)?;
        self.uses_indirect = true;
        Ok(SizeGrid { pass, work })
    }
}

/// The indirect arguments in a queue's header.
pub(super) fn queue_grid(work: Region, queue: u32) -> Grid {
    Grid::Indirect(work.offset + 4 * u64::from(queue))
}

/// Zeroes words of a work range.
pub(super) struct Clear {
    pass: usize,
    group: u32,
    profile: Profile,
}

impl Clear {
    pub fn dispatch(&self, first: u32, end: u32) -> Dispatch {
        let clear = ClearParams { first, size: end - first };
        let grid = self.profile.grid(clear.size.div_ceil(self.group));
        Dispatch::new(self.pass, grid, &KeyParams::default(), &RangeParams::default(), &[&clear.words()])
    }
}

/// Sizes a grid by the GPU-side count, so that the cost follows that count.
pub(super) struct SizeGrid {
    pass: usize,
    work: Region,
}

impl SizeGrid {
    /// Words of the work range that it needs.
    pub const WORDS: u32 = abi::FIRST_QUEUE + abi::QUEUE_WORDS;

    pub fn emit(&self, job: &Job, count: u32, keys_per_group: u32, emit: &mut dyn FnMut(Dispatch)) -> Grid {
        let range = RangeParams { chunk_length: keys_per_group, ..job.range(count) };
        emit(Dispatch::new(self.pass, Grid::Direct([1; 3]), &job.key, &range, &[]));
        queue_grid(self.work, abi::FIRST_QUEUE)
    }
}
