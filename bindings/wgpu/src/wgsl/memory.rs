//! Pointers, loads and stores.

use super::PUSH_WORDS;
use super::machine::{Machine, Members, Place, Scalars};
use super::module::Id;
use super::operation::Operation::{Add, Equal, Multiply, Select};
use super::program::Value::{self, Word};
use super::program::{Action, Input, Memory, Type, WORD};
use std::rc::Rc;

/// A pointer is kept as a list of scalars like any other value, so that it can leave a loop in the same way.
#[derive(Clone, Copy)]
struct Pointer {
    variable: Id,
    pointee: Id,
    /// In a storage buffer, the element of its array, and the words of an element.
    element: Value,
    element_words: u32,
    /// Scalars from the start of that element, or else of the variable.
    offset: Value,
}

impl Machine<'_> {
    fn define_pointer(&mut self, id: Id, Pointer { variable, pointee, element, element_words, offset }: Pointer) {
        self.define(id, vec![Word(variable), Word(pointee), element, Word(element_words), offset]);
    }

    fn pointer(&self, id: Id) -> Pointer {
        let [Word(variable), Word(pointee), element, Word(element_words), offset] = self.value(id)[..] else {
            unreachable!("a pointer stays within one variable")
        };
        Pointer { variable, pointee, element, element_words, offset }
    }

    pub fn declare_variable(&mut self, variable: Id, pointee: Id, place: Place) {
        self.places.insert(variable, place);
        self.define_pointer(
            variable,
            Pointer { variable, pointee, element: Word(0), element_words: 1, offset: Word(0) },
        );
    }

    pub fn access_chain(&mut self, id: Id, base: Id, indices: &[Id]) {
        let mut pointer = self.pointer(base);
        for &index in indices {
            let is_unsized = self.size_of(pointer.pointee) == 0;
            let skipped = match self.layouts[&pointer.pointee].members {
                Members::Alike(element) if is_unsized => {
                    (pointer.pointee, pointer.element) = (element, self.scalar(index));
                    pointer.element_words = self.size_of(element);
                    continue;
                }
                Members::Alike(element) => {
                    pointer.pointee = element;
                    self.code.compute(Multiply, &[self.scalar(index), Word(self.size_of(element))])
                }
                _ => {
                    let (field, before) = self.member(pointer.pointee, self.constant(index));
                    pointer.pointee = field;
                    Word(before)
                }
            };
            pointer.offset = self.code.compute(Add, &[pointer.offset, skipped]);
        }
        self.define_pointer(id, pointer);
    }

    pub fn load(&mut self, pointer: Id) -> Scalars {
        let pointer = self.pointer(pointer);
        let size = self.size_of(pointer.pointee);
        let whole = match self.places[&pointer.variable] {
            Place::Local(local) => self.locals[local].clone(),
            Place::Input(input) => self.input(input).into(),
            Place::Pushed => return Rc::new((0..size).map(|word| self.pushed_word(pointer.offset, word)).collect()),
            Place::Memory(Memory::Shared) => {
                let (memory, index) = self.word_at(pointer);
                return vec![self.code.step(WORD, Action::Load { memory, words: 1 }, &[index])].into();
            }
            Place::Memory(memory) => {
                let words = pointer.element_words;
                let element = self.code.step(Type::Words(words), Action::Load { memory, words }, &[pointer.element]);
                self.code.components(element).into()
            }
            Place::Unbound => unreachable!("a pass binds every buffer of its kernel"),
        };
        if size as usize == whole.len() {
            return whole;
        }
        // Loops over arrays are unrolled, so the offset is nearly always a constant.
        let starts = whole.len() - size as usize + 1;
        Rc::new((0..size as usize).map(|scalar| self.code.choose(pointer.offset, &whole[scalar..][..starts])).collect())
    }

    pub fn input(&mut self, input: Input) -> Vec<Value> {
        let value = self.code.pure_step(input.kind(), Action::Input(input), &[]);
        self.code.components(value)
    }

    fn pushed_word(&mut self, offset: Value, word: u32) -> Value {
        let index = self.code.compute(Add, &[offset, Word(word)]);
        self.code.pure_step(WORD, Action::PushedWord, &[within(index, PUSH_WORDS)])
    }

    pub fn store(&mut self, pointer: Id, scalars: Scalars) {
        let pointer = self.pointer(pointer);
        let words = scalars.len() as u32;
        match self.places[&pointer.variable] {
            Place::Local(local) => self.store_local(local, pointer.offset, scalars),
            Place::Memory(memory) if words > 1 => {
                self.code.effect(Action::Store { memory, words }, &[&[pointer.element], &scalars[..]].concat());
            }
            _ => {
                let (memory, index) = self.word_at(pointer);
                self.code.effect(Action::Store { memory, words }, &[index, scalars[0]]);
            }
        }
    }

    fn store_local(&mut self, local: usize, offset: Value, scalars: Scalars) {
        if scalars.len() == self.locals[local].len() {
            return self.locals[local] = scalars;
        }
        let whole = Rc::make_mut(&mut self.locals[local]);
        for start in (0..=whole.len() - scalars.len()).filter(|&at| offset.constant().is_none_or(|it| it == at as u32))
        {
            let is_meant = self.code.compute(Equal, &[offset, Word(start as u32)]);
            for (old, &new) in whole[start..].iter_mut().zip(scalars.iter()) {
                *old = self.code.compute(Select, &[is_meant, new, *old]);
            }
        }
    }

    pub fn atomic(&mut self, function: &'static str, pointer: Id, operand: Id) -> Value {
        let (memory, index) = self.word_at(self.pointer(pointer));
        self.code.step(WORD, Action::Atomic { memory, function }, &[index, self.scalar(operand)])
    }

    pub fn store_atomically(&mut self, pointer: Id, value: Id) {
        let (memory, index) = self.word_at(self.pointer(pointer));
        self.code.effect(Action::Atomic { memory, function: "atomicStore" }, &[index, self.scalar(value)]);
    }

    fn word_at(&mut self, pointer: Pointer) -> (Memory, Value) {
        let Place::Memory(memory) = self.places[&pointer.variable] else {
            unreachable!("a pass binds every buffer of its kernel")
        };
        let first = self.code.compute(Multiply, &[pointer.element, Word(pointer.element_words)]);
        let index = self.code.compute(Add, &[first, pointer.offset]);
        (memory, if memory == Memory::Shared { within(index, self.shared_words) } else { index })
    }
}

/// WGSL refuses a constant index past the end of an array, even in code that never runs.
fn within(index: Value, length: u32) -> Value {
    index.constant().map_or(index, |index| Word(index.min(length - 1)))
}
