//! How a program uses each buffer and its shared memory. WGSL allows only one type for each.

use super::Slot;
use super::program::{Action, Memory, Program, Statement, visit};
use std::collections::BTreeMap;

#[derive(Clone, Copy)]
pub(super) struct Usage {
    pub is_writable: bool,
    /// One atomic operation makes every access atomic.
    pub is_atomic: bool,
    /// The narrowest access. A wider one is made of several.
    pub element_words: u32,
}

pub(super) type Usages = BTreeMap<Memory, Usage>;

pub(super) fn find(program: &mut Program, slots: &[Option<Slot>]) -> Usages {
    let mut usages = Usages::new();
    visit(&mut program.body, &mut |statement| {
        let Statement::Step { action, .. } = *statement else { return };
        let (memory, words) = match action {
            Action::Load { memory, words } | Action::Store { memory, words } => (memory, words),
            Action::Atomic { memory, .. } => (memory, 1),
            _ => return,
        };
        let usage = usages.entry(memory).or_insert_with(|| {
            let forces = |slot: &Slot| slot.always_writable && memory == Memory::Storage(slot.binding);
            let is_writable = memory == Memory::Shared || slots.iter().flatten().any(forces);
            Usage { is_writable, is_atomic: false, element_words: words }
        });
        usage.is_writable |= action.has_effect();
        usage.is_atomic |= matches!(action, Action::Atomic { .. });
        usage.element_words = usage.element_words.min(words);
    });
    usages
}
