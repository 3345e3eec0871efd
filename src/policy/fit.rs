//! Shrinks a family's policy to one device's limits, and checks that a policy is legal there.

use super::{FIELDS, Legal, Policy, Tile};
use crate::error::{Result, check_limit, invalid};
use crate::limits::Limits;
use crate::shader::Module;
use crate::shader::abi::Constants;
use crate::shader::shared_memory::shared_bytes;
use std::collections::BTreeMap;

/// A tile on chip has positions of 13 bits, and one of a split has 14.
const MOST_SLOTS: u32 = 8192;
const MOST_SPLIT_SLOTS: u32 = 16384;
/// With fewer, the tables of many nodes would pass the bound on scratch.
const SLOTS_PER_USUAL_BUCKET: u32 = 16;

fn gathers_buckets(name: &str) -> bool {
    name.ends_with("finish") || name.ends_with("partition") || name == "small_split"
}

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
    fn shared_bytes(name: &str, tile: Tile, device: &Limits) -> u32 {
        let module = match name {
            "sample" => Module::SplitSample,
            "draw" => Module::SplitDraw,
            "filter" => Module::TopFilter,
            _ => Module::SplitFinishShort,
        };
        let (group_size, items, lanes) = (tile.group, tile.items, device.lanes);
        let constants = Constants { group_size, items, lanes, gathers: 1, sort_words: 2, ..Constants::default() };
        shared_bytes(module, device.native_subgroups, &constants)
    }

    /// Halves the tiles until they fit, and lowers what depends on them.
    pub fn fitted(mut self, device: &Limits) -> Self {
        self.min_group = self.min_group.min(device.max_invocations).max(device.lanes);
        let (min_group, mut largest, wanted_long) = (self.min_group, self.largest, self.long_finish);
        let halve = |tile: &mut Tile| {
            // Odd items stay odd.
            if tile.group > min_group { tile.group /= 2 } else { tile.items = (tile.items / 2) | (tile.items % 2) }
        };
        for (name, tile) in self.tiles() {
            tile.group = tile.group.min(device.max_invocations).max(device.lanes);
            let is_too_large = |tile: Tile| {
                (name != "largest" && !gathers_buckets(name) && tile.slots() > largest.slots())
                    || Self::shared_bytes(name, tile, device) > device.shared_bytes
            };
            while is_too_large(*tile) && (tile.group > min_group || tile.items > 3) {
                halve(tile);
            }
            if name == "largest" {
                largest = *tile;
            }
        }
        // A bucket that overflows both tiles is merged, which is slow. So a long tile that has shrunk keeps its lead.
        while self.long_finish != wanted_long
            && 4 * self.finish.slots() > 3 * self.long_finish.slots()
            && (self.finish.group > min_group || self.finish.items > 4)
        {
            halve(&mut self.finish);
        }
        self.longest_short_run = self.longest_short_run.min(largest.slots() / 4);
        self.fanout = self.fanout.min(1 << (self.partition.slots() / SLOTS_PER_USUAL_BUCKET).ilog2());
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
            if tile.items % 2 == 0 && !tile.items.is_power_of_two() {
                return invalid(format!("{name}.items must be odd or a power of two, not {}", tile.items));
            }
            let most_slots = if gathers_buckets(name) { MOST_SPLIT_SLOTS } else { MOST_SLOTS };
            at_most(name, tile.slots(), "the limit on a tile's slots", most_slots)?;
            let bytes = Self::shared_bytes(name, tile, device);
            at_most(name, bytes, "maxComputeSharedMemorySize", device.shared_bytes)?;
        }
        at_most("min_group", self.min_group, device.invocation_limit, most_invocations)?;
        at_most("lanes of a subgroup", device.lanes, "min_group", self.min_group)?;
        at_most("lone", self.lone.slots(), "the size of the largest tile", largest.slots())?;
        at_most("longest_short_run", self.longest_short_run, "half of the largest tile", largest.slots() / 2)?;
        at_most("fanout", self.fanout, "what a partition's tile can tell apart", self.partition.most_buckets())?;
        Ok(self)
    }
}
