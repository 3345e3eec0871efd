//! Writes a program as WGSL, with a line for each step.

use super::program::{Action, Input, Memory, Program, Statement, Type, Value, visit};
use super::usage::{Usage, Usages};
use super::{ENTRY_POINT, PUSH_BINDING, PUSH_WORDS};
use std::collections::BTreeSet;
use std::fmt::{self, Display, Formatter};

const AGREE: &str = "var<workgroup> agreed: u32;
fn agree(condition: bool, invocation: u32) -> bool {
    if invocation == 0 { agreed = u32(condition); }
    return workgroupUniformLoad(&agreed) != 0;
}";

pub(super) struct Text<'a> {
    program: &'a Program,
    usages: &'a Usages,
    is_variable: &'a [bool],
    inputs: BTreeSet<Input>,
    agrees: bool,
}

impl<'a> Text<'a> {
    pub fn new(program: &'a mut Program, usages: &'a Usages, is_variable: &'a [bool]) -> Self {
        let (mut inputs, mut agrees) = (BTreeSet::from([Input::Invocation]), false);
        visit(&mut program.body, &mut |statement| match *statement {
            Statement::Step { action: Action::Input(input), .. } => _ = inputs.insert(input),
            Statement::Step { action: Action::Agree, .. } => agrees = true,
            _ => {}
        });
        Self { program, usages, is_variable, inputs, agrees }
    }

    fn declare(&self, f: &mut Formatter, memory: Memory, usage: Usage) -> fmt::Result {
        let element = if usage.is_atomic { "atomic<u32>".into() } else { Type::Words(usage.element_words).to_string() };
        let access = if usage.is_writable { "read_write" } else { "read" };
        match memory {
            Memory::Shared => writeln!(f, "var<workgroup> {memory}: array<{element}, {}>;", self.program.shared_words),
            Memory::Storage(binding) => {
                writeln!(f, "@group(0) @binding({binding}) var<storage, {access}> {memory}: array<{element}>;")
            }
        }
    }

    fn body(&self, f: &mut Formatter, body: &[Statement]) -> fmt::Result {
        f.write_str("{\n")?;
        body.iter().try_for_each(|statement| self.statement(f, statement))?;
        f.write_str("}\n")
    }

    fn statement(&self, f: &mut Formatter, statement: &Statement) -> fmt::Result {
        match statement {
            &Statement::Step { result, action, ref operands } => {
                if let Some(name) = result {
                    write!(f, "{}{} = ", if self.is_variable[name] { "" } else { "let " }, Value::Named(name))?;
                }
                self.step(f, action, operands)?;
                f.write_str(";\n")
            }
            Statement::If { condition, branches: [then, otherwise] } => {
                write!(f, "if {condition} ")?;
                self.body(f, then)?;
                if otherwise.is_empty() { Ok(()) } else { f.write_str("else ").and_then(|()| self.body(f, otherwise)) }
            }
            Statement::Block { repeats: true, body, .. } => f.write_str("loop ").and_then(|()| self.body(f, body)),
            Statement::Block { body, .. } => {
                f.write_str("switch 0 { default ")?;
                self.body(f, body)?;
                f.write_str("}\n")
            }
            Statement::Exit(_) => f.write_str("break;\n"),
            &Statement::Declare(name) => writeln!(f, "var {}: {};", Value::Named(name), self.program.types[name]),
        }
    }

    fn step(&self, f: &mut Formatter, action: Action, operands: &[Value]) -> fmt::Result {
        match action {
            Action::Compute(operation) => {
                let mut pieces = operation.text().split('$');
                f.write_str(pieces.next().unwrap_or_default())?;
                pieces.try_for_each(|it| write!(f, "{}{}", operands[usize::from(it.as_bytes()[0] - b'A')], &it[1..]))
            }
            Action::Copy => operands[0].fmt(f),
            Action::Component(index) => write!(f, "{}[{index}]", operands[0]),
            Action::Input(input) => f.write_str(built_in(input).0),
            Action::PushedWord => write!(f, "pushed[{0} / 4][{0} % 4]", operands[0]),
            Action::Load { memory, words } => {
                let elements = self.elements(memory, operands[0], words);
                let load = |it: String| if self.usages[&memory].is_atomic { format!("atomicLoad(&{it})") } else { it };
                f.write_str(&joined(words, elements.map(load)))
            }
            Action::Store { memory, words } => {
                let Usage { is_atomic, element_words, .. } = self.usages[&memory];
                let values = operands[1..].chunks(element_words as usize).map(|it| joined(element_words, it));
                let stores = self.elements(memory, operands[0], words).zip(values).map(|(element, value)| {
                    if is_atomic { format!("atomicStore(&{element}, {value})") } else { format!("{element} = {value}") }
                });
                f.write_str(&stores.collect::<Vec<_>>().join("; "))
            }
            Action::Atomic { memory, function } => write!(f, "{function}(&{memory}[{}], {})", operands[0], operands[1]),
            Action::Subgroup { function } | Action::Barrier { function } => {
                write!(f, "{function}({})", listed(operands))
            }
            Action::Agree => write!(f, "agree({}, {})", operands[0], built_in(Input::Invocation).0),
        }
    }

    /// The elements of the array that make up an access of this many words.
    fn elements(&self, memory: Memory, index: Value, words: u32) -> impl Iterator<Item = String> {
        let count = words / self.usages[&memory].element_words;
        (0..count).map(move |element| match index {
            // WGSL refuses a constant product that overflows.
            Value::Word(index) => format!("{memory}[{}u]", index.wrapping_mul(count) + element),
            _ if count == 1 => format!("{memory}[{index}]"),
            _ => format!("{memory}[{index} * {count} + {element}]"),
        })
    }
}

impl Display for Text<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        self.usages.iter().try_for_each(|(&memory, &usage)| self.declare(f, memory, usage))?;
        writeln!(f, "@group(0) @binding({PUSH_BINDING}) var<uniform> pushed: array<vec4u, {}>;", PUSH_WORDS / 4)?;
        if self.agrees {
            writeln!(f, "{AGREE}")?;
        }
        let parameters =
            self.inputs.iter().map(|&it| built_in(it)).map(|(it, kind)| format!("@builtin({it}) {it}: {kind}"));
        write!(f, "@compute @workgroup_size({})\nfn {ENTRY_POINT}({}) ", self.program.group_size, listed(parameters))?;
        self.body(f, &self.program.body)
    }
}

fn built_in(input: Input) -> (&'static str, Type) {
    let name = match input {
        Input::Invocation => "local_invocation_index",
        Input::Workgroup => "workgroup_id",
        Input::Workgroups => "num_workgroups",
        Input::Lane => "subgroup_invocation_id",
        Input::Subgroup => "subgroup_id",
    };
    (name, input.kind())
}

fn listed(items: impl IntoIterator<Item: Display>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

/// One value of `words` words, from its pieces.
fn joined(words: u32, pieces: impl IntoIterator<Item: Display>) -> String {
    if words == 1 { listed(pieces) } else { format!("{}({})", Type::Words(words), listed(pieces)) }
}

impl Display for Value {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::Word(word) => write!(f, "{word}u"),
            Self::Bool(truth) => truth.fmt(f),
            Self::Named(name) => write!(f, "v{name}"),
        }
    }
}

impl Display for Type {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::Bool => f.write_str("bool"),
            Self::Words(1) => f.write_str("u32"),
            Self::Words(words) => write!(f, "vec{words}u"),
        }
    }
}

impl Display for Memory {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::Shared => f.write_str("tile"),
            Self::Storage(binding) => write!(f, "buffer{binding}"),
        }
    }
}
