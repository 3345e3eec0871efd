//! The bindings and the specialization constants that the kernels of all sorts share.

use super::job::{Job, Pair};
use super::tiles::Tiles;
use crate::plan::{Bindings, Builder, Resource};
use crate::policy::Tile;
use crate::shader::abi::{self, Constants};

impl Bindings {
    pub(super) fn keys(self, keys: Resource) -> Self {
        self.at(abi::BINDING_KEYS_IN, keys)
    }

    pub(super) fn input(self, pair: Pair) -> Self {
        self.keys(pair.keys).at(abi::BINDING_VALUES_IN, pair.values)
    }

    pub(super) fn output(self, pair: Pair) -> Self {
        self.at(abi::BINDING_KEYS_OUT, pair.keys).at(abi::BINDING_VALUES_OUT, pair.values)
    }

    pub(super) fn work(self, work: impl Into<Resource>) -> Self {
        self.at(abi::BINDING_WORK, work)
    }

    pub(super) fn settled(self, work: impl Into<Resource>) -> Self {
        self.at(abi::BINDING_SETTLED, work)
    }

    /// The bindings of `counts.glsl`. One kind of count stands in for the other, as no kernel writes it.
    /// Where the job has neither, the keys do.
    pub(super) fn counts(self, job: &Job) -> Self {
        let stand_in = job.count.or(job.chunk_counts).unwrap_or(job.input.keys);
        self.at(abi::BINDING_COUNT_BUFFER, stand_in).at(abi::BINDING_BOUNDS, job.chunk_counts.unwrap_or(stand_in))
    }
}

impl Builder {
    pub(super) fn tiles(&self) -> Tiles {
        Tiles::new(&self.policy, &self.limits)
    }

    /// For kernels that hold no keys.
    pub(super) fn untiled(&self) -> Tile {
        Tile { group: self.policy.min_group, items: 2 }
    }

    /// Constants for a kernel that only reads keys.
    pub(super) fn key_constants(&self, job: &Job, tile: Tile) -> Constants {
        // As `VKS_OWN_COUNTERS` in `rank.glsl`.
        let own_counters = (tile.items | 1).min(if tile.group > 256 { 7 } else { 9 });
        Constants {
            key_words: job.key_words,
            sort_words: job.sort_words,
            half_keys: (job.key_bytes == 2).into(),
            traces: job.traces.into(),
            merge_phases_per_pass: self.policy.merge_phases_per_pass,
            // Beyond this, the counters would not fit, or subgroups would take more than eight turns at them.
            digit_bits: self.policy.digit_bits.min((own_counters * tile.group.min(10 * self.limits.lanes)).ilog2()),
            ..self.plain_constants(tile)
        }
    }

    pub(super) fn constants(&self, job: &Job, tile: Tile) -> Constants {
        Constants { value_words: job.value_words, stable: job.stable.into(), ..self.key_constants(job, tile) }
    }

    /// Constants for a network that sorts runs of up to `slots`.
    pub(super) fn network_constants(&self, job: &Job, tile: Tile, slots: u32) -> Constants {
        Constants {
            shuffle_bits: self.tiles().shuffle_bits(tile),
            written_merges: self.tiles().written_merges(tile, slots),
            multiplies: self.policy.multiplies,
            ..self.constants(job, tile)
        }
    }
}
