//! The passes on small programs. The crate's sorts test the translation of whole kernels.

use super::code::Code;
use super::operation::{Operation, Simpler};
use super::program::Value::{self, Bool, Named, Word};
use super::program::{Action, Input, Memory, Program, Statement, Type, WORD};
use super::{Dialect, Slot, finish};

const BARRIER: Action = Action::Barrier { function: "workgroupBarrier" };
const BUFFER: Memory = Memory::Storage(0);

#[test]
fn simplifying_never_changes_a_result() {
    let words = [0, 1, 2, 3, 16, 31, 32, 33, 1 << 31, u32::MAX].map(Word);
    for &operation in Operation::FOLDING {
        let takes_booleans = matches!(operation, Operation::Both | Operation::Either | Operation::Not);
        let samples: &[Value] = if takes_booleans { &[Bool(false), Bool(true)] } else { &words };
        for (&unknown, &known) in samples.iter().flat_map(|a| samples.iter().map(move |b| (a, b))) {
            let resolved = |value| if value == Named(1) { unknown } else { value };
            let result = |operation: Operation, operands: [Value; 2]| {
                let [a, b] = operands.map(|value| resolved(value).constant().unwrap());
                operation.fold(a, b)
            };
            for operands in [[Named(1), known], [known, Named(1)], [Named(1); 2]] {
                let simplified = match operation.simplify(&operands) {
                    Some(Simpler::Known(value)) => resolved(value),
                    Some(Simpler::Compute(other, operands)) => result(other, operands),
                    None => continue,
                };
                assert_eq!(simplified, result(operation, operands), "{operation:?} of {operands:?} at {unknown:?}");
            }
        }
    }
}

/// The WGSL of what `write` adds to a program.
fn text(always_writable: bool, write: impl FnOnce(&mut Code)) -> String {
    text_in(Dialect::BROWSER, always_writable, write)
}

fn text_in(dialect: Dialect, always_writable: bool, write: impl FnOnce(&mut Code)) -> String {
    let mut code = Code::new();
    write(&mut code);
    let program = Program { body: code.statements, types: code.types, group_size: 64, shared_words: 64 };
    finish(program, &[Some(Slot { binding: 0, always_writable })], dialect).text
}

fn is_zero(code: &mut Code, source: Action) -> Value {
    let word = code.step(WORD, source, &[Word(0)]);
    code.compute(Operation::Equal, &[word, Word(0)])
}

fn when(code: &mut Code, condition: Value, write: impl FnOnce(&mut Code)) {
    let mark = code.mark();
    write(code);
    let branches = [code.take_since(mark), Vec::new()];
    code.statements.push(Statement::If { condition, branches });
}

fn block(code: &mut Code, repeats: bool, write: impl FnOnce(&mut Code, usize)) {
    let (mark, label) = (code.mark(), code.name(Type::Bool));
    write(code, label);
    let body = code.take_since(mark);
    code.statements.push(Statement::Block { label, repeats, body });
}

fn exit_when(code: &mut Code, condition: Value, label: usize) {
    when(code, condition, |code| code.statements.push(Statement::Exit(label)));
}

fn store(code: &mut Code) {
    code.effect(Action::Store { memory: Memory::Shared, words: 1 }, &[Word(0), Word(1)]);
}

fn agreements(text: &str) -> usize {
    text.matches("= agree(").count()
}

#[test]
fn the_workgroup_agrees_once_on_a_condition_from_writable_memory() {
    let [shared, buffer] = [Memory::Shared, BUFFER].map(|memory| Action::Load { memory, words: 1 });
    for (source, is_writable, expected) in
        [(shared, false, 1), (buffer, true, 1), (buffer, false, 0), (Action::PushedWord, false, 0)]
    {
        let text = text(is_writable, |code| {
            let condition = is_zero(code, source);
            (0..2).for_each(|_| when(code, condition, |code| code.effect(BARRIER, &[])));
        });
        assert_eq!(agreements(&text), expected, "{text}");
    }
}

/// An agreement here would give every invocation the first one's path.
#[test]
fn invocations_may_leave_a_block_apart_after_its_last_barrier() {
    let text = text(false, |code| {
        let is_first = is_zero(code, Action::Input(Input::Invocation));
        block(code, false, |code, label| {
            code.effect(BARRIER, &[]);
            exit_when(code, is_first, label);
            store(code);
        });
        code.effect(BARRIER, &[]);
    });
    assert!(agreements(&text) == 0 && text.contains("break;"), "{text}");
}

#[test]
fn the_workgroup_agrees_on_leaving_a_loop_that_holds_a_barrier() {
    let text = text(false, |code| {
        block(code, true, |code, label| {
            code.effect(BARRIER, &[]);
            let is_done = is_zero(code, Action::Load { memory: Memory::Shared, words: 1 });
            exit_when(code, is_done, label);
        });
    });
    assert_eq!(agreements(&text), 1, "{text}");
}

#[test]
fn an_exit_from_two_blocks_is_passed_on_by_a_variable() {
    let text = text(false, |code| {
        let condition = is_zero(code, Action::PushedWord);
        block(code, false, |code, outer| {
            block(code, true, |code, _| {
                exit_when(code, condition, outer);
                store(code);
            });
            store(code);
        });
    });
    let expected = "switch 0 { default { var v3: bool; v3 = false; loop { if v2 { v3 = true; break; } tile[0u] = 1u; } \
                    if v3 { break; } tile[0u] = 1u; } }";
    assert!(text.replace('\n', " ").contains(expected), "{text}");
}

#[test]
fn a_buffer_has_the_elements_of_its_narrowest_access_that_is_used() {
    for (uses_word, declaration) in [(false, "array<vec2u>"), (true, "array<u32>")] {
        let text = text(false, |code| {
            let word = code.step(WORD, Action::Load { memory: BUFFER, words: 1 }, &[Word(0)]);
            let first = if uses_word { word } else { Word(7) };
            code.effect(Action::Store { memory: BUFFER, words: 2 }, &[Word(1), first, Word(9)]);
        });
        assert!(text.contains(&format!("read_write> buffer0: {declaration}")), "{text}");
    }
}

#[test]
fn swiftshader_gets_an_else_only_if_it_holds_a_barrier() {
    let writes = Action::Store { memory: Memory::Shared, words: 1 };
    for (avoids_else, action, operands, expected) in [
        (true, writes, &[Word(2), Word(3)][..], "let v3 = !v2; if v2 { tile[0u] = 1u; } if v3 { tile[2u] = 3u; }"),
        (false, writes, &[Word(2), Word(3)], "if v2 { tile[0u] = 1u; } else { tile[2u] = 3u; }"),
        (true, BARRIER, &[], "{ tile[0u] = 1u; } else { workgroupBarrier(); }"),
    ] {
        let text = text_in(Dialect { avoids_else, ..Dialect::BROWSER }, false, |code| {
            let (condition, mark) = (is_zero(code, Action::PushedWord), code.mark());
            store(code);
            let (then, mark) = (code.take_since(mark), code.mark());
            code.effect(action, operands);
            let branches = [then, code.take_since(mark)];
            code.statements.push(Statement::If { condition, branches });
        });
        assert!(text.replace('\n', " ").contains(expected), "{text}");
    }
}
