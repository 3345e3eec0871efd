//! A caller's ranges, checked against what a plan needs.
#![forbid(unsafe_code)]

use super::buffers::{BufferRange, Buffers};
use crate::description::Count;
use crate::error::{Result, invalid};
use crate::limits::Limits;
use crate::plan::{Dispatches, MOST_BINDING_ALIGNMENT, Needs, Part, Plan, Resource, Role, SCRATCH_ALIGNMENT};
use ash::vk;
use std::fmt;

/// A scratch range that is shorter than its plan's is bound as a whole, so a recording can use only this much of it.
fn most_packed_bytes(limits: &Limits) -> u64 {
    limits.max_binding_bytes.saturating_sub(MOST_BINDING_ALIGNMENT) / SCRATCH_ALIGNMENT * SCRATCH_ALIGNMENT
}

/// Checks a count, against the ranges too if they are given, and lists its dispatches. Returns the bytes of scratch
/// that they need.
pub(crate) fn list_within(
    plan: &Plan,
    limits: &Limits,
    ranges: Option<&Ranges>,
    count: Count,
    seed: u32,
    list: &mut Dispatches,
) -> Result<u64> {
    let needs = plan.planner.needs(count)?;
    list.restart(seed);
    plan.planner.list(count, ranges.map_or(&plan.needs, |ranges| &ranges.held), list);
    let fits = |part| list.scratch.bytes(part) <= plan.scratch.bytes(part);
    assert!(Part::ALL.into_iter().all(fits), "{count:?} uses more scratch than the largest count of its class");
    let packed = list.scratch.total();
    let scratch = if packed <= most_packed_bytes(limits) { packed } else { plan.scratch.total() };
    if let Some(ranges) = ranges {
        let needs = needs.with_scratch(scratch);
        Role::ALL.into_iter().try_for_each(|role| ranges.check_holds(plan, role, needs.bytes(role)))?;
        if ranges.packs_scratch {
            list.pack(&plan.passes);
        }
    }
    Ok(scratch)
}

/// The caller's ranges, once checked. Only an error message allocates.
#[derive(Clone, Copy)]
pub(crate) struct Ranges {
    buffers: Buffers,
    /// How much of each range some count may use.
    pub held: Needs,
    /// Whether scratch is too short for every part to have its own place. See `Dispatches::pack`.
    pub packs_scratch: bool,
}

impl Ranges {
    pub fn new(plan: &Plan, limits: &Limits, buffers: &Buffers) -> Result<Self> {
        let size = |role| buffers.get(role).map_or(0, |range| range.size);
        let packs_scratch = size(Role::Scratch) < plan.scratch.total();
        let is_packed = |role| packs_scratch && role == Role::Scratch;
        let held =
            plan.needs.cut_to(|role| size(role).min(if is_packed(role) { most_packed_bytes(limits) } else { !0 }));
        let ranges = Self { buffers: *buffers, held, packs_scratch };
        Role::ALL.into_iter().try_for_each(|role| ranges.check_range(plan, role))?;
        let mut uses = ranges.uses();
        while let Some(used) = uses.next() {
            let collides = |other: &Use| (used.written || other.written) && used.range.overlaps(other.range);
            uses.clone().find(collides).map_or(Ok(()), |other| overlap(used, other))?;
        }
        drop(uses);
        Ok(ranges)
    }

    fn check_range(&self, plan: &Plan, role: Role) -> Result<()> {
        let (name, subject) = (role.name(), plan.subject);
        let (need, range) = match (self.held.get(role), self.buffers.get(role)) {
            (None, Some(_)) => return invalid(format!("the {name} range was given, but this {subject} takes none")),
            // Many counts need no scratch, so only a recording can miss it.
            (Some(_), None) if role != Role::Scratch => return self.check_holds(plan, role, plan.needs.bytes(role)),
            (Some(need), Some(range)) if need.bytes > 0 => (need, range),
            _ => return Ok(()),
        };
        let BufferRange { buffer, offset, size, .. } = range;
        // The binding ends with a whole word, and only the range can show that the buffer holds that word.
        let with_last_word = (offset % 4 + need.bytes).next_multiple_of(4) - offset % 4;
        let fault = if buffer == vk::Buffer::null() {
            "has a null buffer".into()
        } else if size == vk::WHOLE_SIZE || offset.checked_add(size).is_none() {
            "needs its real size, not VK_WHOLE_SIZE or one that overflows".into()
        } else if offset % need.element_bytes != 0 {
            format!("starts at byte {offset}, not aligned to {} bytes", need.element_bytes)
        } else if size < with_last_word && !range.is_in_whole_words {
            let cause = "ends inside a 32-bit word, and 2-byte elements are reached by whole words";
            format!("{cause}: it has {size} bytes and needs {with_last_word}")
        } else {
            return Ok(());
        };
        invalid(format!("the {name} range {fault}"))
    }

    pub fn check_holds(&self, plan: &Plan, role: Role, bytes: u64) -> Result<()> {
        let (name, subject) = (role.name(), plan.subject);
        match self.buffers.get(role) {
            _ if bytes <= self.held.bytes(role) => Ok(()),
            None => invalid(format!("the {name} range is missing: this {subject} needs {bytes} bytes")),
            Some(BufferRange { size, .. }) => {
                invalid(format!("the {name} range is too short: it has {size} bytes and needs {bytes}"))
            }
        }
    }

    /// The part of each range that the work may touch.
    pub fn uses(&self) -> impl DoubleEndedIterator<Item = Use> + Clone {
        Role::ALL.into_iter().filter_map(|role| {
            Some(Use {
                role,
                range: self.part_of(role, 0, self.held.bytes(role))?,
                written: self.held.get(role)?.written,
            })
        })
    }

    fn part_of(&self, role: Role, offset: u64, size: u64) -> Option<BufferRange> {
        let range = self.buffers.get(role).filter(|_| size > 0)?;
        Some(BufferRange { offset: range.offset + offset, size, ..range })
    }

    /// Where a resource lies, unless it is empty.
    pub fn locate(&self, plan: &Plan, resource: Resource) -> Option<BufferRange> {
        let (role, offset, size) = match resource {
            Resource::Range(role) => (role, 0, self.held.bytes(role)),
            _ if self.packs_scratch => (Role::Scratch, 0, self.held.bytes(Role::Scratch)),
            Resource::Scratch(part) => (Role::Scratch, plan.scratch.offset(part), plan.scratch.bytes(part)),
            Resource::ScratchStart(part, words) => (Role::Scratch, plan.scratch.offset(part), 4 * u64::from(words)),
        };
        self.part_of(role, offset, size)
    }

    /// Every binding needs a buffer, so a written range stands in for an empty one. No kernel touches it there.
    /// Without any, nothing can be written, and so nothing is dispatched.
    pub fn stand_in(&self) -> Option<BufferRange> {
        let range = self.uses().rfind(|used| used.written)?.range;
        Some(BufferRange { size: range.size.min(SCRATCH_ALIGNMENT), ..range })
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Use {
    pub role: Role,
    pub written: bool,
    pub range: BufferRange,
}

impl fmt::Display for Use {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bytes = self.range.offset..self.range.offset + self.range.size;
        write!(f, "the {} range (bytes {bytes:?})", self.role.name())
    }
}

pub(super) fn overlap(one: impl fmt::Display, other: impl fmt::Display) -> Result<()> {
    invalid(format!("{one} and {other} overlap, and at least one of them is written"))
}
