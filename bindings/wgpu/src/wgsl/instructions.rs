//! The instructions inside a block.

use super::machine::Machine;
use super::module::Id;
use super::operation::Operation::{self, *};
use super::program::Value::{self, Word};
use super::program::{Action, Input, Type, WORD};
use spirv::{GlslStd450Op, GroupOperation, Op};
use std::ops::Range;

impl Machine<'_> {
    pub fn execute(&mut self, op: Op, operands: &[u32]) {
        match (op, operands) {
            (Op::Store, &[pointer, value]) => self.store(pointer, self.value(value)),
            (Op::AtomicStore, &[pointer, _, _, value]) => self.store_atomically(pointer, value),
            (Op::ControlBarrier, _) => self.code.effect(Action::Barrier { function: "workgroupBarrier" }, &[]),
            // Kernels have one only just before a control barrier, and only to share writes within the workgroup.
            (Op::MemoryBarrier, _) => self.code.effect(Action::Barrier { function: "storageBarrier" }, &[]),
            (Op::AccessChain, &[_, id, base, ref indices @ ..]) => self.access_chain(id, base, indices),
            (Op::Load, &[_, id, pointer]) => {
                let loaded = self.load(pointer);
                self.define(id, loaded);
            }
            (Op::Bitcast, &[_, id, value]) => self.define(id, self.value(value)),
            (_, &[kind, id, ref inputs @ ..]) => {
                let result = self.rearrange(op, kind, inputs).or_else(|| self.communicate(op, inputs));
                let result = result.unwrap_or_else(|| self.calculate(op, inputs));
                self.define(id, result);
            }
            _ => unimplemented!("{op:?} in WGSL"),
        }
    }

    /// Builds composites, and takes them apart.
    fn rearrange(&mut self, op: Op, kind: Id, inputs: &[u32]) -> Option<Vec<Value>> {
        Some(match (op, inputs) {
            (Op::CompositeConstruct, _) => inputs.iter().flat_map(|&part| self.value(part).to_vec()).collect(),
            (Op::CompositeExtract, &[whole, ref path @ ..]) => {
                self.value(whole)[self.span(self.module.types[whole as usize], path)].to_vec()
            }
            (Op::CompositeInsert, &[part, whole, ref path @ ..]) => {
                let mut scalars = self.value(whole).to_vec();
                scalars[self.span(kind, path)].copy_from_slice(&self.value(part));
                scalars
            }
            (Op::VectorShuffle, &[first, second, ref picks @ ..]) => {
                let both = [&self.value(first)[..], &self.value(second)].concat();
                picks.iter().map(|&pick| self.code.choose(Word(pick), &both)).collect()
            }
            (Op::VectorExtractDynamic, &[vector, index]) => {
                vec![self.code.choose(self.scalar(index), &self.value(vector))]
            }
            _ => return None,
        })
    }

    /// Which scalars of a composite belong to the member at the end of `path`.
    fn span(&self, whole: Id, path: &[u32]) -> Range<usize> {
        let (kind, start) = path.iter().fold((whole, 0), |(kind, start), &index| {
            let (member, before) = self.member(kind, index);
            (member, start + before)
        });
        start as usize..(start + self.size_of(kind)) as usize
    }

    /// Atomics and subgroup operations.
    fn communicate(&mut self, op: Op, inputs: &[u32]) -> Option<Vec<Value>> {
        let mut atomic = |function| Some(vec![self.atomic(function, inputs[0], inputs[3])]);
        match op {
            Op::AtomicIAdd => atomic("atomicAdd"),
            Op::AtomicAnd => atomic("atomicAnd"),
            Op::AtomicOr => atomic("atomicOr"),
            Op::AtomicUMin => atomic("atomicMin"),
            Op::AtomicUMax => atomic("atomicMax"),
            Op::AtomicExchange => atomic("atomicExchange"),
            Op::GroupNonUniformShuffle => Some(self.read_lane("subgroupShuffle", inputs)),
            Op::GroupNonUniformShuffleXor => Some(self.read_lane("subgroupShuffleXor", inputs)),
            Op::GroupNonUniformBroadcast => Some(self.read_lane("subgroupBroadcast", inputs)),
            Op::GroupNonUniformBallot => {
                let action = Action::Subgroup { function: "subgroupBallot" };
                let ballot = self.code.step(Type::Words(4), action, &[self.scalar(inputs[1])]);
                Some(self.code.components(ballot))
            }
            Op::GroupNonUniformBallotBitCount => Some(vec![self.count_votes(inputs[1], inputs[2])]),
            _ => None,
        }
    }

    fn read_lane(&mut self, function: &'static str, inputs: &[Id]) -> Vec<Value> {
        let (own, lane) = (self.value(inputs[1]), self.scalar(inputs[2]));
        // Every lane has the same constant.
        let read = |&own| match own {
            Value::Named(_) => self.code.step(WORD, Action::Subgroup { function }, &[own, lane]),
            constant => constant,
        };
        own.iter().map(read).collect()
    }

    fn count_votes(&mut self, operation: u32, ballot: Id) -> Value {
        let mut count = Word(0);
        for (first_lane, &votes) in (0..).step_by(32).zip(self.value(ballot).iter()) {
            let counted = match GroupOperation::from_u32(operation) {
                Some(GroupOperation::Reduce) => Word(u32::MAX),
                Some(GroupOperation::ExclusiveScan) => self.lanes_below_own(first_lane),
                other => unimplemented!("counting votes by {other:?}"),
            };
            let votes = self.code.compute(And, &[votes, counted]);
            let ones = self.code.compute(CountOnes, &[votes]);
            count = self.code.compute(Add, &[count, ones]);
        }
        count
    }

    /// A bit for each of the 32 lanes from `first_lane` that is below this invocation's.
    fn lanes_below_own(&mut self, first_lane: u32) -> Value {
        let lane = self.input(Input::Lane)[0];
        let mut compute = |operation, operands: &[Value]| self.code.compute(operation, operands);
        let from_first = compute(Max, &[lane, Word(first_lane)]);
        let lanes = compute(Subtract, &[from_first, Word(first_lane)]);
        let own_bit = compute(ShiftLeft, &[Word(1), lanes]);
        let (below, is_among) = (compute(Subtract, &[own_bit, Word(1)]), compute(Less, &[lanes, Word(32)]));
        compute(Select, &[is_among, below, Word(u32::MAX)])
    }

    fn calculate(&mut self, op: Op, inputs: &[u32]) -> Vec<Value> {
        match (op, inputs) {
            (Op::ExtInst, &[_, number, ref inputs @ ..]) => self.standard_function(number, inputs),
            (Op::UGreaterThan, &[a, b]) => self.each(Less, &[b, a]),
            (Op::UGreaterThanEqual, &[a, b]) => self.each(LessOrEqual, &[b, a]),
            (Op::SGreaterThan, &[a, b]) => self.each(SignedLess, &[b, a]),
            (Op::SLessThanEqual, &[a, b]) => {
                self.each(SignedLess, &[b, a]).into_iter().map(|it| self.code.compute(Not, &[it])).collect()
            }
            (Op::Not, _) => self.map(inputs, |this, it| this.code.compute(Xor, &[it[0], Word(u32::MAX)])),
            (Op::SNegate, _) => self.map(inputs, |this, it| this.code.compute(Subtract, &[Word(0), it[0]])),
            (Op::All | Op::Any, &[vector]) => {
                let (operation, truths) = (if op == Op::All { Both } else { Either }, self.value(vector));
                vec![truths[1..].iter().fold(truths[0], |so_far, &it| self.code.compute(operation, &[so_far, it]))]
            }
            (Op::UMulExtended, _) => [self.each(Multiply, inputs), self.map(inputs, Self::high_product)].concat(),
            (Op::IAddCarry, &[a, b]) => {
                let sum = self.code.compute(Add, &[self.scalar(a), self.scalar(b)]);
                vec![sum, self.one_if_less(sum, self.scalar(a))]
            }
            (Op::ISubBorrow, &[a, b]) => {
                vec![self.each(Subtract, inputs)[0], self.one_if_less(self.scalar(a), self.scalar(b))]
            }
            _ => self.each(plain_operation(op), inputs),
        }
    }

    fn standard_function(&mut self, number: u32, inputs: &[Id]) -> Vec<Value> {
        let mut in_turn = |first, second| {
            self.map(inputs, |this, operands| {
                let between = this.code.compute(first, &operands[..2]);
                this.code.compute(second, &[between, operands[2]])
            })
        };
        match GlslStd450Op::from_u32(number) {
            Some(GlslStd450Op::UClamp) => in_turn(Max, Min),
            Some(GlslStd450Op::SClamp) => in_turn(SignedMax, SignedMin),
            Some(GlslStd450Op::Fma) => in_turn(FloatMultiply, FloatAdd),
            Some(GlslStd450Op::UMin) => self.each(Min, inputs),
            Some(GlslStd450Op::UMax) => self.each(Max, inputs),
            Some(GlslStd450Op::SMin) => self.each(SignedMin, inputs),
            Some(GlslStd450Op::SMax) => self.each(SignedMax, inputs),
            Some(GlslStd450Op::FindUMsb) => self.each(HighestOne, inputs),
            Some(GlslStd450Op::FindILsb) => self.each(LowestOne, inputs),
            Some(GlslStd450Op::FMax) => self.each(FloatMax, inputs),
            Some(GlslStd450Op::Sqrt) => self.each(FloatRoot, inputs),
            other => unimplemented!("{other:?} in WGSL"),
        }
    }

    fn each(&mut self, operation: Operation, inputs: &[Id]) -> Vec<Value> {
        self.map(inputs, |this, operands| this.code.compute(operation, operands))
    }

    /// Calls `function` with the first scalar of every input, then with the second, and so on.
    fn map(&mut self, inputs: &[Id], mut function: impl FnMut(&mut Self, &[Value]) -> Value) -> Vec<Value> {
        let inputs: Vec<_> = inputs.iter().map(|&id| self.value(id)).collect();
        let operands = |component: usize| inputs.iter().map(|input| input[component]).collect::<Vec<_>>();
        (0..inputs[0].len()).map(|component| function(self, &operands(component))).collect()
    }

    fn one_if_less(&mut self, a: Value, b: Value) -> Value {
        let is_less = self.code.compute(Less, &[a, b]);
        self.code.compute(Select, &[is_less, Word(1), Word(0)])
    }

    /// WGSL gives only the low word of a product, so this multiplies by halves. No sum here can overflow.
    fn high_product(&mut self, factors: &[Value]) -> Value {
        let mut compute = |operation, a, b| self.code.compute(operation, &[a, b]);
        let [(a_low, a_high), (b_low, b_high)] =
            [factors[0], factors[1]].map(|it| (compute(And, it, Word(0xFFFF)), compute(ShiftRight, it, Word(16))));
        let [low, first_cross, second_cross, high] =
            [(a_low, b_low), (a_high, b_low), (a_low, b_high), (a_high, b_high)].map(|(a, b)| compute(Multiply, a, b));
        let carried = compute(ShiftRight, low, Word(16));
        let first_sum = compute(Add, first_cross, carried);
        let kept = compute(And, first_sum, Word(0xFFFF));
        let second_sum = compute(Add, second_cross, kept);
        [first_sum, second_sum].into_iter().fold(high, |total, sum| {
            let carried = compute(ShiftRight, sum, Word(16));
            compute(Add, total, carried)
        })
    }
}

fn plain_operation(op: Op) -> Operation {
    match op {
        Op::IAdd => Add,
        Op::ISub => Subtract,
        Op::IMul => Multiply,
        Op::UDiv => Divide,
        Op::UMod => Remainder,
        Op::BitwiseAnd => And,
        Op::BitwiseOr => Or,
        Op::BitwiseXor => Xor,
        Op::ShiftLeftLogical => ShiftLeft,
        Op::ShiftRightLogical => ShiftRight,
        Op::ShiftRightArithmetic => SignedShiftRight,
        Op::BitCount => CountOnes,
        Op::IEqual | Op::LogicalEqual => Equal,
        Op::INotEqual | Op::LogicalNotEqual => Unequal,
        Op::ULessThan => Less,
        Op::ULessThanEqual => LessOrEqual,
        Op::SLessThan => SignedLess,
        Op::LogicalAnd => Both,
        Op::LogicalOr => Either,
        Op::LogicalNot => Not,
        Op::Select => Select,
        Op::ConvertUToF => ToFloat,
        Op::ConvertFToU => FromFloat,
        Op::FAdd => FloatAdd,
        Op::FMul => FloatMultiply,
        Op::FDiv => FloatDivide,
        _ => unimplemented!("{op:?} in WGSL"),
    }
}
