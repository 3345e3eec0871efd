//! Runs a module on what is known, and records the rest. This file holds its state and reads the declarations.
//!
//! Every SPIR-V value is a flat list of words and booleans here, each either a constant or the name of a result.

use super::Request;
use super::code::Code;
use super::control::Target;
use super::module::{Id, Instruction, Module};
use super::program::{FUNCTION, Input, Memory, Program, Statement, Value};
use spirv::{BuiltIn, Decoration, Op, StorageClass};
use std::collections::HashMap;
use std::rc::Rc;

/// The scalars of a value, in order. Copies share them until one is changed.
pub(super) type Scalars = Rc<Vec<Value>>;

pub(super) enum Members {
    None,
    /// The type of an element of a vector or an array.
    Alike(Id),
    Fields(Vec<Id>),
}

pub(super) struct Layout {
    /// A value of the type. An array of no fixed length has no scalars.
    pub zeroes: Scalars,
    pub members: Members,
}

#[derive(Clone, Copy)]
pub(super) enum Place {
    /// A position in `Machine::locals`.
    Local(usize),
    Input(Input),
    Pushed,
    Memory(Memory),
    /// A binding that the pass leaves empty.
    Unbound,
}

pub(super) struct Machine<'a> {
    pub module: &'a Module<'a>,
    pub code: Code,
    pub layouts: HashMap<Id, Layout>,
    /// The type that each pointer type, and each variable, points at.
    pub pointees: HashMap<Id, Id>,
    pub places: HashMap<Id, Place>,
    /// The latest value of each id.
    pub values: Vec<Option<Scalars>>,
    /// What the function's variables hold at this point of the program.
    pub locals: Vec<Scalars>,
    /// The ends of the selections and loops around this point, from the outermost.
    pub targets: Vec<Target>,
    pub shared_words: u32,
    group_size: u32,
}

pub(super) fn run(module: &Module, request: &Request) -> Program {
    let mut machine = Machine {
        module,
        code: Code::new(),
        layouts: HashMap::new(),
        pointees: HashMap::new(),
        places: HashMap::new(),
        values: vec![None; module.types.len()],
        locals: Vec::new(),
        targets: Vec::new(),
        shared_words: 0,
        group_size: 0,
    };
    module.declarations.iter().for_each(|&declaration| machine.declare(declaration, request));
    machine.follow(Some(module.entry));
    let Machine { code, group_size, shared_words, .. } = machine;
    let body = vec![Statement::Block { label: FUNCTION, repeats: false, body: code.statements }];
    Program { body, types: code.types, group_size, shared_words }
}

impl Machine<'_> {
    pub fn value(&self, id: Id) -> Scalars {
        self.values[id as usize].clone().expect("a definition comes before its uses")
    }

    pub fn scalar(&self, id: Id) -> Value {
        self.value(id)[0]
    }

    pub fn define(&mut self, id: Id, scalars: impl Into<Scalars>) {
        self.values[id as usize] = Some(scalars.into());
    }

    pub fn size_of(&self, kind: Id) -> u32 {
        self.layouts[&kind].zeroes.len() as u32
    }

    /// The type of a member of a composite, and the number of scalars before it.
    pub fn member(&self, kind: Id, index: u32) -> (Id, u32) {
        match &self.layouts[&kind].members {
            &Members::Alike(element) => (element, index.wrapping_mul(self.size_of(element))),
            Members::Fields(fields) => {
                (fields[index as usize], fields[..index as usize].iter().map(|&field| self.size_of(field)).sum())
            }
            Members::None => unreachable!("a scalar has no members"),
        }
    }

    fn declare(&mut self, Instruction { op, operands }: Instruction, request: &Request) {
        let layout = |zeroes: Vec<Value>, members| Layout { zeroes: zeroes.into(), members };
        let repeated = |element, length| layout(self.layouts[&element].zeroes.repeat(length), Members::Alike(element));
        let (id, layout) = match (op, operands) {
            (Op::TypeBool, &[id]) => (id, layout(vec![Value::Bool(false)], Members::None)),
            (Op::TypeInt | Op::TypeFloat, &[id, 32, ..]) => (id, layout(vec![Value::Word(0)], Members::None)),
            (Op::TypeVector, &[id, element, length]) => (id, repeated(element, length as usize)),
            (Op::TypeArray, &[id, element, length]) => (id, repeated(element, self.constant(length) as usize)),
            (Op::TypeRuntimeArray, &[id, element]) => (id, repeated(element, 0)),
            (Op::TypeStruct, &[id, ref fields @ ..]) => {
                let zeroes = fields.iter().flat_map(|field| self.layouts[field].zeroes.iter().copied()).collect();
                (id, layout(zeroes, Members::Fields(fields.to_vec())))
            }
            _ => return self.declare_value(op, operands, request),
        };
        self.layouts.insert(id, layout);
    }

    fn declare_value(&mut self, op: Op, operands: &[u32], request: &Request) {
        match (op, operands) {
            (Op::TypePointer, &[id, _, pointee]) => _ = self.pointees.insert(id, pointee),
            (Op::ConstantTrue, &[_, id]) => self.define(id, vec![Value::Bool(true)]),
            (Op::ConstantFalse | Op::ConstantNull | Op::Undef, &[kind, id]) => {
                self.define(id, self.layouts[&kind].zeroes.clone());
            }
            (Op::Constant | Op::SpecConstant, &[_, id, default]) => {
                let given = self.module.decoration(id, Decoration::SpecId).map(|at| request.constants[at as usize]);
                self.define(id, vec![Value::Word(given.unwrap_or(default))]);
            }
            (Op::ConstantComposite | Op::SpecConstantComposite, &[_, id, ..]) => {
                self.execute(Op::CompositeConstruct, operands);
                if self.module.decoration(id, Decoration::BuiltIn) == Some(BuiltIn::WorkgroupSize as u32) {
                    self.group_size = self.constant(id);
                }
            }
            (Op::SpecConstantOp, &[kind, id, opcode, ref inputs @ ..]) => {
                self.execute(Op::from_u32(opcode).expect("the module is valid"), &[&[kind, id], inputs].concat());
            }
            (Op::Variable, &[pointer, id, class]) => {
                let pointee = self.pointees[&pointer];
                let place = self.place_for(id, pointee, StorageClass::from_u32(class), request);
                self.declare_variable(id, pointee, place);
            }
            _ => {}
        }
    }

    fn place_for(&mut self, variable: Id, pointee: Id, class: Option<StorageClass>, request: &Request) -> Place {
        match class {
            Some(StorageClass::Function) => {
                self.locals.push(self.layouts[&pointee].zeroes.clone());
                Place::Local(self.locals.len() - 1)
            }
            Some(StorageClass::PushConstant) => Place::Pushed,
            Some(StorageClass::Workgroup) => {
                assert!(self.shared_words == 0, "a kernel has one array in shared memory");
                self.shared_words = self.size_of(pointee);
                Place::Memory(Memory::Shared)
            }
            Some(StorageClass::StorageBuffer) => {
                let number = self.module.decoration(variable, Decoration::Binding).expect("a buffer has a binding");
                request.slots[number as usize].map_or(Place::Unbound, |it| Place::Memory(Memory::Storage(it.binding)))
            }
            _ => {
                Place::Input(match self.module.decoration(variable, Decoration::BuiltIn).and_then(BuiltIn::from_u32) {
                    Some(BuiltIn::LocalInvocationIndex) => Input::Invocation,
                    Some(BuiltIn::WorkgroupId) => Input::Workgroup,
                    Some(BuiltIn::NumWorkgroups) => Input::Workgroups,
                    Some(BuiltIn::SubgroupLocalInvocationId) => Input::Lane,
                    Some(BuiltIn::SubgroupId) => Input::Subgroup,
                    other => unimplemented!("a variable of the class {class:?}, with the built-in {other:?}"),
                })
            }
        }
    }

    pub fn constant(&self, id: Id) -> u32 {
        self.scalar(id).constant().expect("SPIR-V wants a constant here")
    }
}
