//! Drops every statement that has no part in what the kernel writes.

use super::program::{Name, Program, Statement};

pub(super) fn drop_unused(program: &mut Program) {
    let mut needs = Needs { is_needed: vec![false; program.types.len()], has_grown: true };
    // A loop can read what it computes further down, and a block's exits are needed once anything in it is.
    while std::mem::take(&mut needs.has_grown) {
        needs.note(&program.body);
    }
    needs.keep_needed(&mut program.body);
}

struct Needs {
    /// By name, for results and labels alike.
    is_needed: Vec<bool>,
    has_grown: bool,
}

impl Needs {
    fn add(&mut self, name: Name) {
        self.has_grown |= !std::mem::replace(&mut self.is_needed[name], true);
    }

    /// Returns whether any of these statements is needed.
    fn note(&mut self, body: &[Statement]) -> bool {
        let mut any_is_needed = false;
        for statement in body.iter().rev() {
            let is_needed = match statement {
                Statement::If { branches, .. } => self.note(&branches[0]) | self.note(&branches[1]),
                Statement::Block { label, body, .. } => self.note(body).then(|| self.add(*label)).is_some(),
                simple => self.needs(simple),
            };
            if is_needed {
                statement.reads().for_each(|name| self.add(name));
                any_is_needed = true;
            }
        }
        any_is_needed
    }

    /// For an `If`, this holds only once its branches have been pruned.
    fn needs(&self, statement: &Statement) -> bool {
        match statement {
            Statement::Step { result, action, .. } => {
                action.has_effect() || result.is_some_and(|it| self.is_needed[it])
            }
            Statement::If { branches, .. } => branches.iter().any(|branch| !branch.is_empty()),
            Statement::Block { label: name, .. } | Statement::Exit(name) | Statement::Declare(name) => {
                self.is_needed[*name]
            }
        }
    }

    fn keep_needed(&self, body: &mut Vec<Statement>) {
        body.retain_mut(|statement| {
            statement.bodies().iter_mut().for_each(|body| self.keep_needed(body));
            self.needs(statement)
        });
    }
}
