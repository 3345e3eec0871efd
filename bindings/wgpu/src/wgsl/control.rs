//! Follows the branches of a module. One with a constant condition leaves no trace, and the others become statements.

use super::machine::{Machine, Place, Scalars};
use super::module::{Branch, Construct, Id};
use super::program::{Action, FUNCTION, Name, Statement, Type, Value};
use std::mem;
use std::rc::Rc;

/// Only a loop that is marked for unrolling, but has no constant bound, gets this far.
const MOST_UNROLLED_TURNS: u32 = 1024;

/// A block at which several paths may meet.
pub(super) struct Target {
    block: Id,
    label: Name,
    /// Results that may differ between the paths, besides the block's phis.
    carried: Vec<Id>,
    arrivals: Vec<Arrival>,
}

/// What is known at the end of one path to a target.
struct Arrival {
    locals: Vec<Scalars>,
    /// The values of the block's phis, and then of the carried results.
    values: Vec<Option<Scalars>>,
}

impl Machine<'_> {
    /// Goes on until every path has reached a target.
    pub fn follow(&mut self, mut next: Option<Id>) {
        while let Some(block) = next {
            next = match self.module.blocks[&block].construct {
                Construct::None => self.run_block(block),
                Construct::Selection { merge } => self.run_until(merge, Vec::new(), false, |this| this.run_from(block)),
                Construct::Loop { merge, continuing, unrolls: true } => self.unroll(block, continuing, merge),
                Construct::Loop { merge, continuing, unrolls: false } => self.keep_loop(block, continuing, merge),
            };
        }
    }

    fn run_from(&mut self, block: Id) {
        let next = self.run_block(block);
        self.follow(next);
    }

    /// Returns the block that comes next, unless every path from here has reached a target.
    fn run_block(&mut self, id: Id) -> Option<Id> {
        let block = &self.module.blocks[&id];
        block.body.iter().for_each(|instruction| self.execute(instruction.op, instruction.operands));
        match block.branch {
            Branch::Always(target) => return self.jump(id, target),
            Branch::Either { condition, targets } => match self.scalar(condition) {
                Value::Bool(truth) => return self.jump(id, targets[usize::from(!truth)]),
                condition => self.run_both(id, condition, targets),
            },
            Branch::Return => self.code.statements.push(Statement::Exit(FUNCTION)),
            Branch::Unreachable => {}
        }
        None
    }

    fn run_both(&mut self, from: Id, condition: Value, targets: [Id; 2]) {
        let mut locals = [self.locals.clone(), mem::take(&mut self.locals)];
        let branches = [0, 1].map(|side| {
            self.locals = mem::take(&mut locals[side]);
            let (mark, next) = (self.code.mark(), self.jump(from, targets[side]));
            self.follow(next);
            self.code.take_since(mark)
        });
        self.code.statements.push(Statement::If { condition, branches });
    }

    fn jump(&mut self, from: Id, to: Id) -> Option<Id> {
        let phis = &self.module.blocks[&to].phis;
        let source = |sources: &[[Id; 2]]| sources.iter().find(|it| it[1] == from).map(|it| self.value(it[0]));
        let mut values: Vec<_> = phis.iter().map(|(_, sources)| source(sources)).collect();
        let Some(target) = self.targets.iter_mut().rfind(|target| target.block == to) else {
            phis.iter().zip(values).for_each(|(&(id, _), value)| self.values[id as usize] = value);
            return Some(to);
        };
        values.extend(target.carried.iter().map(|&id| self.values[id as usize].clone()));
        target.arrivals.push(Arrival { locals: mem::take(&mut self.locals), values });
        self.code.statements.push(Statement::Exit(target.label));
        None
    }

    /// Runs `inside` with `block` as a target, and joins the paths that reach it. Returns `block` if any does.
    fn run_until(&mut self, block: Id, carried: Vec<Id>, repeats: bool, inside: impl FnOnce(&mut Self)) -> Option<Id> {
        let (mark, label) = (self.code.mark(), self.code.name(Type::Bool));
        self.targets.push(Target { block, label, carried, arrivals: Vec::new() });
        inside(self);
        let Target { carried, arrivals, .. } = self.targets.pop().expect("it was pushed above");
        let ends_in_exit = matches!(self.code.statements.last(), Some(&Statement::Exit(last)) if last == label);
        let mut copies: Vec<Vec<Statement>> = arrivals.iter().map(|_| Vec::new()).collect();
        let is_straight = arrivals.len() == 1 && ends_in_exit && !repeats;
        let joined = self.join(arrivals, &mut copies);
        if is_straight {
            self.code.statements.pop();
        } else {
            let mut body = self.code.take_since(mark);
            insert_before_exits(&mut body, label, &mut copies.into_iter());
            self.code.statements.push(Statement::Block { label, repeats, body });
        }
        let Arrival { locals, values } = joined?;
        self.locals = locals;
        let ids = self.module.blocks[&block].phis.iter().map(|&(id, _)| id).chain(carried);
        ids.zip(values).for_each(|(id, value)| self.values[id as usize] = value);
        Some(block)
    }

    /// Gives each scalar that differs between the arrivals a variable, and adds to `copies` what each must write.
    fn join(&mut self, mut arrivals: Vec<Arrival>, copies: &mut [Vec<Statement>]) -> Option<Arrival> {
        if arrivals.len() < 2 {
            return arrivals.pop();
        }
        let mut join = |options: Vec<&Scalars>| {
            let mut joined = options[0].clone();
            if options.iter().all(|option| Rc::ptr_eq(option, &joined)) {
                return joined;
            }
            for (index, scalar) in Rc::make_mut(&mut joined).iter_mut().enumerate() {
                if options.iter().any(|option| option[index] != *scalar) {
                    let variable = self.code.name(self.code.type_of(*scalar));
                    for (copies, option) in copies.iter_mut().zip(&options) {
                        copies.push(Statement::copy(variable, option[index]));
                    }
                    *scalar = Value::Named(variable);
                }
            }
            joined
        };
        let locals = (0..arrivals[0].locals.len()).map(|at| join(arrivals.iter().map(|it| &it.locals[at]).collect()));
        let locals = locals.collect();
        // A result that some path has not computed is not used later.
        let on_all_paths = |at: usize| arrivals.iter().map(|it| it.values[at].as_ref()).collect::<Option<_>>();
        let values = (0..arrivals[0].values.len()).map(|at| on_all_paths(at).map(&mut join)).collect();
        Some(Arrival { locals, values })
    }

    /// Returns whether another turn can follow. The header's phis then have their next values.
    fn run_turn(&mut self, header: Id, continuing: Id) -> bool {
        let turn = |this: &mut Self| {
            if continuing == header {
                return this.run_from(header);
            }
            let next = this.run_until(continuing, Vec::new(), false, |this| this.run_from(header));
            this.follow(next);
        };
        self.run_until(header, Vec::new(), false, turn).is_some()
    }

    fn unroll(&mut self, header: Id, continuing: Id, merge: Id) -> Option<Id> {
        self.run_until(merge, self.module.changes_in_loop(header, merge).results, false, |this| {
            let has_ended = (0..MOST_UNROLLED_TURNS).any(|_| !this.run_turn(header, continuing));
            assert!(has_ended, "a loop that is marked for unrolling has no constant bound");
        })
    }

    fn keep_loop(&mut self, header: Id, continuing: Id, merge: Id) -> Option<Id> {
        let changed = self.module.changes_in_loop(header, merge).variables;
        let local = |variable| if let Place::Local(local) = self.places[variable] { Some(local) } else { None };
        let locals: Vec<usize> = changed.iter().filter_map(local).collect();
        let mut variables = Vec::new();
        self.for_each_in_loop(header, &locals, |this, first| {
            variables.push(this.code.name(this.code.type_of(*first)));
            this.code.statements.push(Statement::copy(variables[variables.len() - 1], *first));
        });
        // After the loop, the header's phis have their values from the last turn, not those for a next one.
        let phis = self.module.blocks[&header].phis.iter().map(|&(id, _)| id).collect();
        self.run_until(merge, phis, true, |this| {
            // Each turn works on copies, so that the order in which it writes the variables does not matter.
            let mut read = variables.iter();
            this.for_each_in_loop(header, &locals, |this, current| {
                let variable = Value::Named(*read.next().expect("there is one for each scalar"));
                *current = this.code.step(this.code.type_of(variable), Action::Copy, &[variable]);
            });
            if this.run_turn(header, continuing) {
                let mut written = variables.iter();
                this.for_each_in_loop(header, &locals, |this, next| {
                    let variable = *written.next().expect("there is one for each scalar");
                    this.code.statements.push(Statement::copy(variable, *next));
                });
            }
        })
    }

    /// Visits the scalars that one turn of a loop hands to the next.
    fn for_each_in_loop(&mut self, header: Id, locals: &[usize], mut visit: impl FnMut(&mut Self, &mut Value)) {
        let mut visit_all = |this: &mut Self, mut scalars: Scalars| {
            Rc::make_mut(&mut scalars).iter_mut().for_each(|scalar| visit(this, scalar));
            scalars
        };
        for &(id, _) in &self.module.blocks[&header].phis {
            self.values[id as usize] = Some(visit_all(self, self.value(id)));
        }
        for &local in locals {
            self.locals[local] = visit_all(self, self.locals[local].clone());
        }
    }
}

/// Puts the next of `lists` before each exit to `label`.
fn insert_before_exits(body: &mut Vec<Statement>, label: Name, lists: &mut impl Iterator<Item = Vec<Statement>>) {
    for statement in body.iter_mut() {
        statement.bodies().iter_mut().for_each(|body| insert_before_exits(body, label, lists));
    }
    if let Some(exit) = body.pop_if(|last| matches!(*last, Statement::Exit(it) if it == label)) {
        body.extend(lists.next().into_iter().flatten().chain([exit]));
    }
}
