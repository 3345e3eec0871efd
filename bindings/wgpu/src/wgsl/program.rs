//! What is left of a kernel once its constants are known: nested statements on single words and booleans.

use super::operation::Operation;

/// A result or a variable. A block's label is a name too: that of a boolean, in case its exits need one.
pub(super) type Name = usize;

/// The label of the block that holds the whole function.
pub(super) const FUNCTION: Name = 0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Value {
    Word(u32),
    Bool(bool),
    Named(Name),
}

impl Value {
    pub fn constant(self) -> Option<u32> {
        match self {
            Self::Word(word) => Some(word),
            Self::Bool(truth) => Some(truth.into()),
            Self::Named(_) => None,
        }
    }

    pub fn name(self) -> Option<Name> {
        if let Self::Named(name) = self { Some(name) } else { None }
    }
}

/// Signed numbers and floats are kept as the word with the same bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Type {
    Bool,
    Words(u32),
}

pub(super) const WORD: Type = Type::Words(1);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Memory {
    Shared,
    /// By its binding in the shader.
    Storage(u32),
}

/// A parameter of the entry point.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Input {
    Invocation,
    Workgroup,
    Workgroups,
    Lane,
    Subgroup,
}

impl Input {
    pub fn kind(self) -> Type {
        if matches!(self, Self::Workgroup | Self::Workgroups) { Type::Words(3) } else { WORD }
    }
}

/// The first operand of an access to memory is an index, in units of `words` words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Action {
    Compute(Operation),
    /// The only action that may give a name a second value.
    Copy,
    Component(u32),
    Input(Input),
    PushedWord,
    Load {
        memory: Memory,
        words: u32,
    },
    Store {
        memory: Memory,
        words: u32,
    },
    Atomic {
        memory: Memory,
        function: &'static str,
    },
    Subgroup {
        function: &'static str,
    },
    Barrier {
        function: &'static str,
    },
    /// Gives all invocations the first one's boolean. It is a barrier.
    Agree,
}

impl Action {
    pub fn is_barrier(self) -> bool {
        matches!(self, Self::Barrier { .. } | Self::Agree)
    }

    pub fn has_effect(self) -> bool {
        self.is_barrier() || matches!(self, Self::Store { .. } | Self::Atomic { .. })
    }
}

#[derive(Debug)]
pub(super) enum Statement {
    Step {
        result: Option<Name>,
        action: Action,
        operands: Vec<Value>,
    },
    If {
        condition: Value,
        branches: [Vec<Statement>; 2],
    },
    /// If it `repeats`, only an exit ends it.
    Block {
        label: Name,
        repeats: bool,
        body: Vec<Statement>,
    },
    /// Goes on after the enclosing block with this label.
    Exit(Name),
    Declare(Name),
}

impl Statement {
    pub fn copy(variable: Name, value: Value) -> Self {
        Self::Step { result: Some(variable), action: Action::Copy, operands: vec![value] }
    }

    pub fn bodies(&mut self) -> &mut [Vec<Statement>] {
        match self {
            Self::If { branches, .. } => branches,
            Self::Block { body, .. } => std::slice::from_mut(body),
            _ => &mut [],
        }
    }

    /// The names that it reads, apart from those in its bodies.
    pub fn reads(&self) -> impl Iterator<Item = Name> {
        let values = match self {
            Self::Step { operands, .. } => operands,
            Self::If { condition, .. } => std::slice::from_ref(condition),
            _ => &[],
        };
        values.iter().filter_map(|value| value.name())
    }
}

/// Visits each statement before those inside it.
pub(super) fn visit(body: &mut [Statement], visitor: &mut impl FnMut(&mut Statement)) {
    for statement in body {
        visitor(statement);
        statement.bodies().iter_mut().for_each(|body| visit(body, visitor));
    }
}

pub(super) struct Program {
    pub body: Vec<Statement>,
    /// By name.
    pub types: Vec<Type>,
    pub group_size: u32,
    pub shared_words: u32,
}
