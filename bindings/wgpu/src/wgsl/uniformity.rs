//! Lets a browser's compiler prove that all invocations of a workgroup reach each barrier.
//!
//! In a valid kernel they do, so every condition that decides about a barrier is the same for all of them. But WGSL's
//! analysis assumes the worst of whatever comes from writable memory. Each such condition therefore goes through
//! `workgroupUniformLoad`, whose result the analysis trusts. That takes two barriers, so no other condition does.

use super::program::{Action, Input, Name, Program, Statement, Type, Value};
use super::usage::Usages;
use std::collections::{HashMap, HashSet};

/// Every exit must leave the innermost block.
pub(super) fn prove(program: &mut Program, usages: &Usages) {
    Agreements { first_name: program.types.len(), types: &mut program.types }.insert(&mut program.body, false);
    let mut doubts = Doubts { usages, names: HashSet::new() };
    let mut known = usize::MAX;
    while known != doubts.names.len() {
        known = doubts.names.len();
        doubts.spread(&program.body, false);
    }
    doubts.keep_needed_agreements(&mut program.body, HashMap::new());
}

/// Has the workgroup agree on every condition that decides whether an invocation reaches a barrier.
struct Agreements<'a> {
    /// Names from this one on are results of agreements.
    first_name: Name,
    types: &'a mut Vec<Type>,
}

impl Agreements<'_> {
    /// Returns whether `body` holds a barrier, or an exit that skips one.
    fn insert(&mut self, body: &mut Vec<Statement>, barrier_follows_in_block: bool) -> bool {
        let mut has_barrier = false;
        for position in (0..body.len()).rev() {
            let barrier_follows = has_barrier || barrier_follows_in_block;
            has_barrier |= match &mut body[position] {
                Statement::Step { action, .. } => action.is_barrier(),
                Statement::Exit(_) => barrier_follows,
                Statement::Declare(_) => false,
                // In a loop, every barrier follows.
                Statement::Block { repeats, body, .. } => {
                    self.insert(body, false) && (!*repeats || self.insert(body, true))
                }
                Statement::If { condition, branches: [then, otherwise] } => {
                    let decides = self.insert(then, barrier_follows) | self.insert(otherwise, barrier_follows);
                    if decides && condition.name() < Some(self.first_name) {
                        let result = self.types.len();
                        self.types.push(Type::Bool);
                        let operands = vec![std::mem::replace(condition, Value::Named(result))];
                        body.insert(
                            position,
                            Statement::Step { result: Some(result), action: Action::Agree, operands },
                        );
                    }
                    decides
                }
            };
        }
        has_barrier
    }
}

/// The names that WGSL's analysis cannot prove to be the same in all invocations.
struct Doubts<'a> {
    usages: &'a Usages,
    /// A loop's label is among them if invocations may leave it in different turns.
    names: HashSet<Name>,
}

impl Doubts<'_> {
    /// Returns whether only some invocations may leave by an exit.
    fn spread(&mut self, body: &[Statement], is_divergent: bool) -> bool {
        let mut some_have_left = false;
        for statement in body {
            let is_doubted = is_divergent || some_have_left || statement.reads().any(|it| self.names.contains(&it));
            match statement {
                Statement::Step { action: Action::Agree, .. } | Statement::Declare(_) => {}
                Statement::Step { result, action, .. } => {
                    let result = result.filter(|_| is_doubted || self.differs(*action));
                    self.names.extend(result);
                }
                Statement::Exit(_) => some_have_left |= is_doubted,
                Statement::If { branches: [then, otherwise], .. } => {
                    some_have_left |= self.spread(then, is_doubted) | self.spread(otherwise, is_doubted);
                }
                Statement::Block { label, repeats, body } => {
                    if self.spread(body, is_doubted || *repeats && self.names.contains(label)) && *repeats {
                        self.names.insert(*label);
                    }
                }
            }
        }
        some_have_left
    }

    fn differs(&self, action: Action) -> bool {
        match action {
            Action::Input(input) => !matches!(input, Input::Workgroup | Input::Workgroups),
            Action::Load { memory, .. } => self.usages[&memory].is_writable,
            _ => matches!(action, Action::Atomic { .. } | Action::Subgroup { .. }),
        }
    }

    /// `agreed` gives the trusted form of each condition that the workgroup has agreed on already.
    fn keep_needed_agreements(&self, body: &mut [Statement], mut agreed: HashMap<Name, Name>) {
        for statement in body {
            if let Statement::Step { result: Some(result), action: Action::Agree, ref operands } = *statement {
                let condition = operands[0].name().expect("a constant condition leaves no statement");
                let trusted = if self.names.contains(&condition) {
                    *agreed.entry(condition).or_insert(result)
                } else {
                    condition
                };
                if trusted != result {
                    *statement = Statement::copy(result, Value::Named(trusted));
                }
            } else if let Statement::Step { result: Some(variable), action: Action::Copy, .. } = statement {
                agreed.remove(variable);
            }
            statement.bodies().iter_mut().for_each(|body| self.keep_needed_agreements(body, agreed.clone()));
        }
    }
}
