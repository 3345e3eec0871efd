//! Shrinks a family's policy to one device's limits, and checks that a policy is legal there.

use super::{FIELDS, Legal, Policy, SLOTS_PER_BUCKET, Tile};
use crate::error::{Result, check_limit};
use crate::limits::Limits;
use crate::shader::Module;
use crate::shader::abi::{self, Constants};
use crate::shader::shared_memory::shared_bytes;
use std::collections::BTreeMap;

/// Slots and counts within a tile have 13 bits.
const MOST_SLOTS: u32 = 8192;
/// With fewer, the tables of a level would pass the bound on scratch.
const SLOTS_PER_USUAL_BUCKET: u32 = 16;

impl Legal {
    /// The error is a sentence about `name`.
    pub fn check(&self, name: &str, value: u32) -> Result<u32, String> {
        if !self.range.contains(&value) {
            return Err(format!("{name} must be in {:?}, not {value}", self.range));
        }
        if self.only_powers_of_two && !value.is_power_of_two() {
            return Err(format!("{name} must be a power of two, not {value}"));
        }
        Ok(value)
    }
}

impl Policy {
    pub fn with_fields(mut self, values: &BTreeMap<&'static str, u32>) -> Self {
        for field in FIELDS {
            if let Some(&value) = values.get(field.name) {
                *(field.place)(&mut self) = value;
            }
        }
        self
    }

    /// The shared memory of the hungriest kernel that takes a tile of this name.
    fn shared_bytes(name: &str, tile: Tile, largest: Tile, device: &Limits) -> u32 {
        let module = match name {
            "sample" => Module::SplitSample,
            "sample_list" => Module::SplitChoose,
            "filter" => Module::TopFilter,
            _ => Module::SplitFinishShort,
        };
        let constants = Constants {
            group_size: tile.group,
            items: tile.items,
            lanes: device.lanes,
            gathers: 1,
            sort_words: 2,
            finish_tile: if name == "largest" { tile.slots() } else { largest.slots() },
            ..Constants::default()
        };
        shared_bytes(module, device.native_subgroups, &constants)
    }

    /// Halves the tiles until they fit, and lowers what depends on them.
    pub fn fitted(mut self, device: &Limits) -> Self {
        self.min_group = self.min_group.min(device.max_invocations).max(device.lanes);
        let (min_group, mut largest) = (self.min_group, self.largest);
        for (name, tile) in self.tiles() {
            tile.group = tile.group.min(device.max_invocations).max(device.lanes);
            let is_too_large = |tile: Tile| {
                (name != "largest" && tile.slots() > largest.slots())
                    || Self::shared_bytes(name, tile, largest, device) > device.shared_bytes
            };
            while is_too_large(*tile) && (tile.group > min_group || tile.items > 2) {
                if tile.group > min_group { tile.group /= 2 } else { tile.items /= 2 }
            }
            if name == "largest" {
                largest = *tile;
            }
        }
        self.longest_short_run = self.longest_short_run.min(largest.slots() / 4);
        self.fanout = self.fanout.min(self.partition.slots() / SLOTS_PER_USUAL_BUCKET);
        self.wide_fanout = self.wide_fanout.min(self.wide_partition.slots() / SLOTS_PER_BUCKET);
        let most_rows = largest.slots() / abi::SLOTS_PER_STRETCH;
        self.few_keys =
            self.few_keys.min(largest.slots() * 9 / 16 * self.fanout).min(most_rows * self.partition.slots());
        self
    }

    /// Each field is within its own range already. This checks them against each other and the device.
    pub fn check(mut self, device: &Limits) -> Result<Self> {
        let at_most =
            |what, value: u32, limit_name, limit: u32| check_limit(what, value.into(), limit_name, limit.into());
        let (largest, most_invocations) = (self.largest, device.max_invocations);
        for (name, &mut tile) in self.tiles() {
            at_most(name, tile.group, device.invocation_limit, most_invocations)?;
            at_most("lanes of a subgroup", device.lanes, name, tile.group)?;
            at_most(name, tile.slots(), "the limit on a tile's slots", MOST_SLOTS)?;
            let bytes = Self::shared_bytes(name, tile, largest, device);
            at_most(name, bytes, "maxComputeSharedMemorySize", device.shared_bytes)?;
        }
        at_most("min_group", self.min_group, device.invocation_limit, most_invocations)?;
        at_most("lanes of a subgroup", device.lanes, "min_group", self.min_group)?;
        for (name, tile) in [("lone", self.lone), ("finish", self.finish)] {
            at_most(name, tile.slots(), "the size of the largest tile", largest.slots())?;
        }
        at_most("longest_short_run", self.longest_short_run, "half of the largest tile", largest.slots() / 2)?;
        for (name, fanout, tile) in [
            ("fanout", self.fanout, self.partition),
            ("fanout", self.fanout, self.wide_partition),
            ("wide_fanout", self.wide_fanout, self.wide_partition),
        ] {
            at_most(name, fanout, "a quarter of a partition's tile", tile.slots() / SLOTS_PER_BUCKET)?;
        }
        Ok(self)
    }
}
