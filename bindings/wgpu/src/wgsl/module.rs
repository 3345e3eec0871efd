//! A SPIR-V module, cut into its declarations and the blocks of its one function.

use spirv::{Decoration, LoopControl, Op};
use std::collections::{BTreeSet, HashMap};

const HEADER_WORDS: usize = 5;
/// The word of the header that all ids are below.
const BOUND_WORD: usize = 3;

pub(super) type Id = u32;

#[derive(Clone, Copy)]
pub(super) struct Instruction<'a> {
    pub op: Op,
    pub operands: &'a [u32],
}

impl Instruction<'_> {
    /// The type and the id of its result. Outside the function, only composites and undefined values count.
    fn result(self, is_in_function: bool) -> Option<[Id; 2]> {
        use Op::*;
        let has_result = match self.op {
            ConstantComposite | SpecConstantComposite | ConstantNull | Undef => true,
            Store | ControlBarrier | MemoryBarrier | SelectionMerge | LoopMerge | BranchConditional | Switch => false,
            _ => is_in_function,
        };
        self.operands.first_chunk().copied().filter(|_| has_result)
    }
}

/// How a block starts a selection or a loop, and where that ends.
#[derive(Clone, Copy, Default)]
pub(super) enum Construct {
    #[default]
    None,
    Selection {
        merge: Id,
    },
    Loop {
        merge: Id,
        continuing: Id,
        unrolls: bool,
    },
}

#[derive(Clone, Copy, Default)]
pub(super) enum Branch {
    Always(Id),
    Either {
        condition: Id,
        targets: [Id; 2],
    },
    Return,
    #[default]
    Unreachable,
}

#[derive(Default)]
pub(super) struct Block<'a> {
    /// Each result, with its value from each block that branches here: pairs of a value and a block.
    pub phis: Vec<(Id, &'a [[Id; 2]])>,
    pub body: Vec<Instruction<'a>>,
    pub construct: Construct,
    pub branch: Branch,
}

/// What one turn of a loop can change.
#[derive(Default)]
pub(super) struct Changes {
    pub results: Vec<Id>,
    pub variables: BTreeSet<Id>,
}

#[derive(Default)]
pub(super) struct Module<'a> {
    /// By id, the type of each result and of each composite constant.
    pub types: Vec<Id>,
    /// Types, constants and variables, the function's own too.
    pub declarations: Vec<Instruction<'a>>,
    pub entry: Id,
    pub blocks: HashMap<Id, Block<'a>>,
    decorations: HashMap<(Id, u32), u32>,
    /// The variable that each access chain points into.
    variables_of_chains: HashMap<Id, Id>,
}

impl<'a> Module<'a> {
    pub fn parse(words: &'a [u32]) -> Self {
        let mut module = Self { types: vec![0; words[BOUND_WORD] as usize], ..Self::default() };
        let (mut rest, mut label) = (&words[HEADER_WORDS..], None);
        while let Some(&first_word) = rest.first() {
            let instruction;
            (instruction, rest) = rest.split_at(first_word as usize >> 16);
            let op = Op::from_u32(first_word & 0xFFFF).expect("the module is valid");
            let instruction = Instruction { op, operands: &instruction[1..] };
            if let Some([kind, id]) = instruction.result(label.is_some()) {
                module.types[id as usize] = kind;
            }
            match (op, instruction.operands, label) {
                (Op::Decorate, &[id, decoration, value], _) => _ = module.decorations.insert((id, decoration), value),
                (Op::Label, &[id], _) => {
                    module.entry = label.map_or(id, |_| module.entry);
                    label = Some(id);
                }
                (Op::Variable | Op::Undef, ..) | (_, _, None) => module.declarations.push(instruction),
                (_, _, Some(label)) => module.add_to_block(label, instruction),
            }
        }
        module
    }

    fn add_to_block(&mut self, label: Id, instruction: Instruction<'a>) {
        if let (Op::AccessChain, &[_, chain, base, ..]) = (instruction.op, instruction.operands) {
            self.variables_of_chains.insert(chain, self.variable_of(base));
        }
        let block = self.blocks.entry(label).or_default();
        match (instruction.op, instruction.operands) {
            (Op::Phi, &[_, id, ref sources @ ..]) => block.phis.push((id, sources.as_chunks().0)),
            (Op::SelectionMerge, &[merge, _]) => block.construct = Construct::Selection { merge },
            (Op::LoopMerge, &[merge, continuing, control]) => {
                let unrolls = control & LoopControl::UNROLL.bits() != 0;
                block.construct = Construct::Loop { merge, continuing, unrolls };
            }
            // A switch with no cases is what an early return becomes when its function is inlined.
            (Op::Branch, &[target]) | (Op::Switch, &[_, target]) => block.branch = Branch::Always(target),
            (Op::BranchConditional, &[condition, taken, other]) => {
                block.branch = Branch::Either { condition, targets: [taken, other] };
            }
            (Op::Return, _) => block.branch = Branch::Return,
            (Op::Unreachable | Op::FunctionEnd, _) => {}
            _ => block.body.push(instruction),
        }
    }

    pub fn decoration(&self, id: Id, decoration: Decoration) -> Option<u32> {
        self.decorations.get(&(id, decoration as u32)).copied()
    }

    fn variable_of(&self, pointer: Id) -> Id {
        self.variables_of_chains.get(&pointer).copied().unwrap_or(pointer)
    }

    /// Looks through the blocks of the loop from `header` to before `merge`.
    pub fn changes_in_loop(&self, header: Id, merge: Id) -> Changes {
        let (mut changes, mut seen, mut waiting) = (Changes::default(), BTreeSet::from([merge]), vec![header]);
        while let Some(label) = waiting.pop() {
            if !seen.insert(label) {
                continue;
            }
            let block = &self.blocks[&label];
            changes.results.extend(block.phis.iter().map(|&(id, _)| id));
            changes.results.extend(block.body.iter().filter_map(|it| it.result(true)).map(|[_, id]| id));
            let stores = block.body.iter().filter(|instruction| instruction.op == Op::Store);
            changes.variables.extend(stores.map(|store| self.variable_of(store.operands[0])));
            match block.branch {
                Branch::Always(target) => waiting.push(target),
                Branch::Either { targets, .. } => waiting.extend(targets),
                Branch::Return | Branch::Unreachable => {}
            }
        }
        changes
    }
}
