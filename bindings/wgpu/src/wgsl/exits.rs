//! Brings exits into the form that WGSL has: a `break` out of the innermost block.

use super::program::{FUNCTION, Name, Program, Statement, Value};
use std::collections::BTreeSet;
use std::mem;

/// Drops each exit that goes where the program would go anyway, and then each block that nothing leaves early.
pub(super) fn drop_needless(program: &mut Program) {
    tidy(&mut program.body, &[], &mut vec![false; program.types.len()]);
}

/// `ending` are the blocks that end where `body` does.
fn tidy(body: &mut Vec<Statement>, ending: &[Name], is_exited: &mut [bool]) {
    body.pop_if(|last| matches!(last, Statement::Exit(label) if ending.contains(label)));
    let length = body.len();
    for (position, mut statement) in (1..).zip(mem::take(body)) {
        let ending = if position == length { ending } else { &[] };
        match &mut statement {
            Statement::Exit(label) => is_exited[*label] = true,
            Statement::If { branches, .. } => branches.iter_mut().for_each(|branch| tidy(branch, ending, is_exited)),
            Statement::Block { repeats: true, body, .. } => tidy(body, &[], is_exited),
            Statement::Block { label, body: inner, .. } => {
                tidy(inner, &[ending, &[*label]].concat(), is_exited);
                if !is_exited[*label] {
                    body.append(inner);
                    continue;
                }
            }
            _ => {}
        }
        body.push(statement);
    }
}

/// Makes an exit from several blocks set its target's boolean, which is tested after each of the inner blocks.
pub(super) fn leave_one_level_at_a_time(program: &mut Program) {
    relay(&mut program.body, FUNCTION);
}

/// Returns the blocks around `innermost` that `body` may be on its way out of.
fn relay(body: &mut Vec<Statement>, innermost: Name) -> BTreeSet<Name> {
    let mut outer = BTreeSet::new();
    for mut statement in mem::take(body) {
        let mut leaving = BTreeSet::new();
        match &mut statement {
            Statement::Exit(label) if *label != innermost => {
                outer.insert(*label);
                body.push(Statement::copy(mem::replace(label, innermost), Value::Bool(true)));
            }
            Statement::If { branches, .. } => outer.extend(branches.iter_mut().flat_map(|it| relay(it, innermost))),
            Statement::Block { label, body: inner, .. } => leaving = relay(inner, *label),
            _ => {}
        }
        if leaving.contains(&innermost) {
            body.push(Statement::copy(innermost, Value::Bool(false)));
        }
        body.push(statement);
        for label in leaving {
            let branches = [vec![Statement::Exit(innermost)], Vec::new()];
            body.push(Statement::If { condition: Value::Named(label), branches });
            outer.extend((label != innermost).then_some(label));
        }
    }
    outer
}
