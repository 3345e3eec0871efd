//! Turns `if c { a } else { b }` into `if c { a } if !c { b }`, for SwiftShader.
//!
//! Its `ExistsPath` walks a loop's body once for each way through it, if the ways are equally long. So each `else` in a
//! loop can double its compile time and memory. Other compilers get the `else`, which tells them more.

use super::operation::Operation;
use super::program::{Action, Program, Statement, Type, Value, visit};
use std::mem;

pub(super) fn remove(program: &mut Program) {
    remove_from(&mut program.body, &mut program.types);
}

fn remove_from(body: &mut Vec<Statement>, types: &mut Vec<Type>) {
    for mut statement in mem::take(body) {
        statement.bodies().iter_mut().for_each(|inner| remove_from(inner, types));
        let Statement::If { condition, branches: [_, otherwise] } = &mut statement else {
            body.push(statement);
            continue;
        };
        // A barrier must not come to follow an exit in the first branch, which only some invocations may take.
        if otherwise.is_empty() || holds_barrier(otherwise) {
            body.push(statement);
            continue;
        }
        let (result, action) = (types.len(), Action::Compute(Operation::Not));
        types.push(Type::Bool);
        let negation = Statement::Step { result: Some(result), action, operands: vec![*condition] };
        let second = Statement::If { condition: Value::Named(result), branches: [mem::take(otherwise), Vec::new()] };
        body.extend([negation, statement, second]);
    }
}

fn holds_barrier(body: &mut [Statement]) -> bool {
    let mut found = false;
    visit(body, &mut |statement| found |= matches!(statement, Statement::Step { action, .. } if action.is_barrier()));
    found
}
