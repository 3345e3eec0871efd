//! Declares the names that must be variables, each in the innermost scope that holds all its uses.
//!
//! A name is a variable if it is written twice, or read outside the scope in which it is written.

use super::program::{Name, Program, Statement, visit};
use std::mem;

/// Returns, by name, whether it is a variable.
pub(super) fn declare_variables(program: &mut Program) -> Vec<bool> {
    let names = program.types.len();
    let mut scopes =
        Scopes { mentions_left: vec![0; names], is_written: vec![false; names], is_variable: vec![false; names] };
    visit(&mut program.body, &mut |statement| mentions(statement).for_each(|name| scopes.mentions_left[name] += 1));
    scopes.declare(&mut program.body);
    scopes.is_variable
}

struct Scopes {
    mentions_left: Vec<u32>,
    is_written: Vec<bool>,
    is_variable: Vec<bool>,
}

fn result(statement: &Statement) -> Option<Name> {
    if let Statement::Step { result, .. } = statement { *result } else { None }
}

fn mentions(statement: &Statement) -> impl Iterator<Item = Name> {
    statement.reads().chain(result(statement))
}

impl Scopes {
    /// Returns the names that are first written in `body`, and mentioned after it.
    fn declare(&mut self, body: &mut Vec<Statement>) -> Vec<Name> {
        let first_written: Vec<_> = body.iter_mut().map(|statement| self.first_written_in(statement)).collect();
        let mut escaping = Vec::new();
        for (statement, names) in mem::take(body).into_iter().zip(first_written) {
            for name in names {
                if self.mentions_left[name] > 0 {
                    self.is_variable[name] = true;
                    escaping.push(name);
                } else if self.is_variable[name] {
                    body.push(Statement::Declare(name));
                }
            }
            body.push(statement);
        }
        escaping
    }

    fn first_written_in(&mut self, statement: &mut Statement) -> Vec<Name> {
        mentions(statement).for_each(|name| self.mentions_left[name] -= 1);
        match result(statement) {
            Some(name) if mem::replace(&mut self.is_written[name], true) => {
                self.is_variable[name] = true;
                Vec::new()
            }
            Some(name) => vec![name],
            None => statement.bodies().iter_mut().flat_map(|body| self.declare(body)).collect(),
        }
    }
}
