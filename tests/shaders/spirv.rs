//! What the checks of SPIR-V share.

use crate::glslang;
use rspirv::dr::{self, Instruction, Operand};
use rspirv::spirv::{Decoration, Op, StorageClass};
use std::collections::HashMap;
use std::fs;

pub type Id = u32;
pub type Check = fn(&Module) -> Vec<String>;

/// A module whose functions were all inlined.
pub struct Module {
    raw: dr::Module,
    definitions: HashMap<Id, Instruction>,
}

/// The first fault of each module that the build made, after the module's name.
pub fn faults_of_the_library(check: Check) -> Vec<String> {
    let files = fs::read_dir(env!("OUT_DIR")).unwrap().map(|entry| entry.unwrap().path());
    let mut modules: Vec<_> = files.filter(|path| path.extension().is_some_and(|ending| ending == "spv")).collect();
    assert!(!modules.is_empty(), "the build left no modules");
    modules.sort();
    let faults = modules.iter().filter_map(|path| {
        let faults = check(&Module::new(&fs::read(path).unwrap()));
        Some(format!("{}: {} (1 of {})", path.file_name()?.display(), faults.first()?, faults.len()))
    });
    faults.collect()
}

pub fn faults_of(glsl: &str, check: Check) -> Vec<String> {
    let spirv = glslang::compile(glsl, &glslang::glsl_folder()).unwrap_or_else(|errors| panic!("{glsl}\n{errors}"));
    check(&Module::new(&spirv))
}

impl Module {
    fn new(spirv: &[u8]) -> Self {
        let raw = dr::load_bytes(spirv).unwrap();
        assert_eq!(raw.functions.len(), 1, "the checks do not follow calls");
        let definitions = raw.all_inst_iter().filter_map(|it| Some((it.result_id?, it.clone()))).collect();
        Self { raw, definitions }
    }

    pub fn blocks(&self) -> &[dr::Block] {
        &self.raw.functions[0].blocks
    }

    pub fn code(&self) -> impl Iterator<Item = &Instruction> {
        self.blocks().iter().flat_map(|block| &block.instructions)
    }

    pub fn definition(&self, id: Id) -> &Instruction {
        &self.definitions[&id]
    }

    /// The variable that a pointer points into.
    pub fn variable_of(&self, pointer: Id) -> Id {
        let definition = self.definition(pointer);
        if definition.class.opcode == Op::Variable { pointer } else { self.variable_of(ids(definition)[0]) }
    }

    pub fn storage_of(&self, pointer: Id) -> StorageClass {
        self.definition(self.variable_of(pointer)).operands[0].unwrap_storage_class()
    }

    /// Each id that has this decoration, itself or on a member, with the decoration's parameters.
    pub fn decorated(&self, decoration: Decoration) -> impl Iterator<Item = (Id, &[Operand])> {
        self.raw.annotations.iter().filter_map(move |annotation| {
            let position = annotation.operands.iter().position(|it| *it == Operand::Decoration(decoration))?;
            Some((ids(annotation)[0], &annotation.operands[position + 1..]))
        })
    }
}

/// The values, types and labels among an instruction's operands, without its scopes.
pub fn ids(instruction: &Instruction) -> Vec<Id> {
    let id = |operand: &Operand| if let Operand::IdRef(id) = *operand { Some(id) } else { None };
    instruction.operands.iter().filter_map(id).collect()
}

pub fn is_atomic(instruction: &Instruction) -> bool {
    instruction.class.opname.starts_with("Atomic")
}
