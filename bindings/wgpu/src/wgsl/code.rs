//! Collects statements. It works out what is constant, and computes nothing twice.

use super::operation::{Operation, Simpler};
use super::program::{Action, Name, Statement, Type, Value, WORD};
use std::collections::HashMap;

type Expression = (Action, Vec<Value>);

pub(super) struct Code {
    pub statements: Vec<Statement>,
    /// By name.
    pub types: Vec<Type>,
    /// What has been computed on every path to this point.
    known: HashMap<Expression, Value>,
    known_in_order: Vec<Expression>,
}

/// A point to come back to.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    statements: usize,
    known: usize,
}

impl Code {
    pub fn new() -> Self {
        // The first name is the function's label.
        Self { statements: Vec::new(), types: vec![Type::Bool], known: HashMap::new(), known_in_order: Vec::new() }
    }

    pub fn name(&mut self, kind: Type) -> Name {
        self.types.push(kind);
        self.types.len() - 1
    }

    pub fn type_of(&self, value: Value) -> Type {
        match value {
            Value::Word(_) => WORD,
            Value::Bool(_) => Type::Bool,
            Value::Named(name) => self.types[name],
        }
    }

    pub fn mark(&self) -> Mark {
        Mark { statements: self.statements.len(), known: self.known_in_order.len() }
    }

    /// Takes the statements since `mark`, to nest them in another.
    pub fn take_since(&mut self, mark: Mark) -> Vec<Statement> {
        for expression in self.known_in_order.drain(mark.known..) {
            self.known.remove(&expression);
        }
        self.statements.split_off(mark.statements)
    }

    pub fn effect(&mut self, action: Action, operands: &[Value]) {
        self.statements.push(Statement::Step { result: None, action, operands: operands.to_vec() });
    }

    pub fn step(&mut self, kind: Type, action: Action, operands: &[Value]) -> Value {
        let result = self.name(kind);
        self.statements.push(Statement::Step { result: Some(result), action, operands: operands.to_vec() });
        Value::Named(result)
    }

    /// A step whose result follows from its operands alone.
    pub fn pure_step(&mut self, kind: Type, action: Action, operands: &[Value]) -> Value {
        let expression = (action, operands.to_vec());
        if let Some(&value) = self.known.get(&expression) {
            return value;
        }
        let value = self.step(kind, action, operands);
        self.known.insert(expression.clone(), value);
        self.known_in_order.push(expression);
        value
    }

    pub fn compute(&mut self, operation: Operation, operands: &[Value]) -> Value {
        match operation.simplify(operands) {
            Some(Simpler::Known(value)) => value,
            Some(Simpler::Compute(operation, operands)) => self.compute(operation, &operands),
            None => {
                let example = if operation == Operation::Select { operands[1] } else { operation.fold(0, 0) };
                self.pure_step(self.type_of(example), Action::Compute(operation), operands)
            }
        }
    }

    /// The words of a vector, or the one word.
    pub fn components(&mut self, vector: Value) -> Vec<Value> {
        match self.type_of(vector) {
            Type::Words(words @ 2..) => {
                (0..words).map(|index| self.pure_step(WORD, Action::Component(index), &[vector])).collect()
            }
            _ => vec![vector],
        }
    }

    /// `options[index]`, or the first for an index past their end.
    pub fn choose(&mut self, index: Value, options: &[Value]) -> Value {
        if let Value::Word(index) = index {
            return *options.get(index as usize).unwrap_or(&options[0]);
        }
        (1..).zip(&options[1..]).fold(options[0], |chosen, (position, &option)| {
            let is_meant = self.compute(Operation::Equal, &[index, Value::Word(position)]);
            self.compute(Operation::Select, &[is_meant, option, chosen])
        })
    }
}
