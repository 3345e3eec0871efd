//! What the validator reads of a sort's inputs and outputs, before and after it.
#![forbid(unsafe_code)]

use crate::description::{Destination, Layout, Payload, SortDesc};
use crate::plan::{Needs, Role};
use crate::shader::abi::*;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Moment {
    Before,
    After,
}

/// The inputs or the outputs of a sort. In place, they are one side.
#[derive(Clone, Copy)]
pub(super) struct Side {
    pub keys: Role,
    pub values: Role,
    pub written: bool,
    /// A cell is a position in the buffers. These are the cells from one chunk to the next,
    /// or from one segment's top k to the next.
    pub run_stride: u32,
    /// Flags for what the buffers hold.
    holds: u32,
}

/// The written side comes first: top-k checks its inputs against what it finds there. Empty sides are left out.
pub(super) fn sides(desc: &SortDesc) -> Vec<Side> {
    let (needs, in_place) = (Needs::of_sort(desc), desc.destination() == Destination::InPlace);
    let is_written = |&role: &Role| needs.get(role).is_some_and(|need| need.written);
    let written_keys = [Role::Keys, Role::KeysOut].into_iter().find(is_written);
    let written_values = [Role::Values, Role::ValuesOut, Role::Indices].into_iter().find(is_written);
    let input_values = needs.get(Role::Values).map(|_| Role::Values);
    // Every binding needs a buffer, so the input keys stand in. Indices without keys read them there anyway.
    let side = |keys: Option<Role>, values: Option<Role>, written, run_stride| Side {
        keys: keys.unwrap_or(Role::Keys),
        values: values.unwrap_or(Role::Keys),
        written,
        run_stride,
        holds: flag(keys.is_some(), SIDE_KEYS) | flag(values.is_some(), SIDE_VALUES),
    };
    let written = side(written_keys, written_values, true, desc.top_k().unwrap_or(desc.chunk_length()));
    let input = side(Some(Role::Keys), input_values, false, desc.chunk_length());
    let present = [(desc.output_len() > 0).then_some(written), (desc.capacity() > 0 && !in_place).then_some(input)];
    present.into_iter().flatten().collect()
}

/// Values without their keys show no order.
fn shows_order(desc: &SortDesc) -> bool {
    desc.destination() != Destination::PayloadOnly || desc.payload() == Payload::Indices
}

/// Whether the inputs are compared with the last entry that top-k kept.
pub(super) fn checks_selection(desc: &SortDesc) -> bool {
    desc.top_k().is_some() && desc.output_len() > 0 && shows_order(desc)
}

impl Side {
    /// The parameters of its dispatches, but for those that depend on the count or on segments.
    pub fn params(&self, desc: &SortDesc, moment: Moment) -> CheckSide {
        let is_result = self.written && moment == Moment::After;
        let has_indices = desc.payload() == Payload::Indices;
        let is_input = !self.written || desc.destination() == Destination::InPlace;
        let sums_content = match desc.top_k() {
            Some(_) => moment == Moment::After && checks_selection(desc),
            None => is_result || (is_input && moment == Moment::Before),
        };
        let flags = self.holds
            | flag(self.written, SIDE_WRITTEN)
            | flag(sums_content, SIDE_CONTENT)
            | flag(shows_order(desc), SIDE_ENTRY_KEYS)
            | flag(is_result && shows_order(desc), SIDE_ORDERED)
            | flag(has_indices, if is_result { SIDE_INDICES } else { SIDE_RANK_IS_INDEX })
            | flag(is_result && has_indices && self.holds & SIDE_KEYS == 0, SIDE_KEYS_BY_INDEX)
            | flag(desc.top_k().is_some(), SIDE_TOP_K)
            | flag(self.written || desc.output_len() == 0, SIDE_LISTS_TILES)
            | flag(!matches!(desc.layout(), Layout::Segments(_)), SIDE_CHUNKS)
            | flag(matches!(desc.layout(), Layout::CountedChunks(_)), SIDE_CHUNK_COUNTS);
        CheckSide {
            flags,
            value_words: desc.value_words(),
            run_stride: self.run_stride,
            chunk_length: desc.chunk_length(),
            content_word: if is_result { CHECK_CONTENT_AFTER } else { CHECK_CONTENT_BEFORE },
            untouched_word: if moment == Moment::After { CHECK_UNTOUCHED_AFTER } else { CHECK_UNTOUCHED_BEFORE },
            ..CheckSide::default()
        }
    }

    /// The cells that a sort of at most `keys` keys in `runs` chunks or segments could touch.
    pub fn cells(&self, desc: &SortDesc, keys: u32, runs: u32) -> u32 {
        match desc.top_k() {
            Some(k) if self.written => runs.saturating_mul(k),
            _ => keys,
        }
    }
}
