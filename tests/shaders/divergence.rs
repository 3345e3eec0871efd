//! Subgroup operations must run with all lanes together.
//!
//! Vulkan promises that lanes meet again after a branch only where the whole workgroup was together before it. So no
//! subgroup operation may depend on a branch that varies by lane, or follow one within one that varies by subgroup.

use crate::assert_no_faults;
use crate::spirv::{Id, Module, faults_of, faults_of_the_library, ids, is_atomic};
use petgraph::Graph;
use petgraph::algo::dominators;
use petgraph::graph::NodeIndex;
use petgraph::visit::Reversed;
use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{BuiltIn, Decoration, GroupOperation, Op, StorageClass};
use std::collections::{BTreeSet, HashMap};

/// Between which invocations of a workgroup a value may differ.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Varies {
    #[default]
    Never,
    BySubgroup,
    ByLane,
}

/// Blocks go by their position in the function.
struct Branch {
    block: usize,
    condition: Id,
    /// The first block that all paths from here come to. It is past the last block if they meet only on returning.
    join: usize,
    /// The blocks on those paths. For a loop's exit, they are the whole loop.
    region: BTreeSet<usize>,
    holds_barrier: bool,
}

struct ControlFlow {
    graph: Graph<(), ()>,
    branches: Vec<Branch>,
}

impl ControlFlow {
    fn new(module: &Module) -> Self {
        let blocks = module.blocks();
        let positions: HashMap<_, _> = blocks.iter().zip(0..).map(|(it, at)| (it.label_id().unwrap(), at)).collect();
        let exit = blocks.len() as u32;
        let endings = || blocks.iter().map(|block| block.instructions.last().unwrap());
        let graph = Graph::from_edges(endings().zip(0..).flat_map(|(ending, block)| {
            let targets = ids(ending).into_iter().filter_map(|id| positions.get(&id).copied());
            targets.chain((ending.class.opcode == Op::Return).then_some(exit)).map(move |target| (block, target))
        }));
        let joins = dominators::simple_fast(Reversed(&graph), exit.into());
        let mut flow = Self { graph, branches: Vec::new() };
        for (block, ending) in endings().enumerate() {
            if matches!(ending.class.opcode, Op::BranchConditional | Op::Switch) {
                let join = joins.immediate_dominator(NodeIndex::new(block)).map_or(blocks.len(), NodeIndex::index);
                let region = flow.between(block, join);
                let mut code = region.iter().filter_map(|&block| blocks.get(block)).flat_map(|it| &it.instructions);
                let holds_barrier = code.any(|it| it.class.opcode == Op::ControlBarrier);
                flow.branches.push(Branch { block, condition: ids(ending)[0], join, region, holds_barrier });
            }
        }
        flow
    }

    /// The blocks that can run after `start` and before `end`.
    fn between(&self, start: usize, end: usize) -> BTreeSet<usize> {
        let (mut reached, mut open) = (BTreeSet::new(), vec![start]);
        while let Some(block) = open.pop() {
            let next = self.graph.neighbors(NodeIndex::new(block)).map(NodeIndex::index);
            open.extend(next.filter(|&next| next != end && reached.insert(next)));
        }
        reached
    }
}

/// How each value varies, at most. A local array counts as one value. Shared memory and buffers are taken to give all
/// invocations the same value at the same address.
#[derive(Default)]
struct Variation(HashMap<Id, Varies>);

impl Variation {
    fn new(module: &Module, flow: &ControlFlow) -> Self {
        let built_ins = module.decorated(Decoration::BuiltIn);
        let mut known = Self(built_ins.map(|(id, kind)| (id, built_in_varies(kind[0].unwrap_built_in()))).collect());
        while known.spread(module, flow) {}
        known
    }

    fn of(&self, id: Id) -> Varies {
        self.0.get(&id).copied().unwrap_or_default()
    }

    /// A sum over the workgroup reaches the lanes through shuffles, so it seems to vary by subgroup. A barrier under a
    /// branch on it shows that it does not, as every invocation must come there.
    fn of_branch(&self, branch: &Branch) -> Varies {
        match self.of(branch.condition) {
            Varies::BySubgroup if branch.holds_barrier => Varies::Never,
            varies => varies,
        }
    }

    /// One pass over the code. Returns whether it learnt anything.
    fn spread(&mut self, module: &Module, flow: &ControlFlow) -> bool {
        // How it varies whether a block runs, and which way it was entered.
        let mut running = vec![Varies::Never; module.blocks().len() + 1];
        let mut entering = running.clone();
        for branch in &flow.branches {
            let varies = self.of_branch(branch);
            branch.region.iter().for_each(|&block| running[block] = running[block].max(varies));
            entering[branch.join] = entering[branch.join].max(varies);
        }
        let mut has_learnt = false;
        for (block, code) in module.blocks().iter().enumerate() {
            for instruction in &code.instructions {
                let operands = ids(instruction);
                let inputs = operands.iter().map(|&id| self.of(id)).max().unwrap_or_default();
                let (target, varies) = match (instruction.class.opcode, instruction.result_id) {
                    (Op::Store | Op::CopyMemory, _) if is_local(module.storage_of(operands[0])) => {
                        (module.variable_of(operands[0]), inputs.max(running[block]))
                    }
                    (Op::Phi, Some(id)) => (id, inputs.max(running[block]).max(entering[block])),
                    (_, Some(id)) => (id, self.result_varies(instruction, inputs)),
                    (_, None) => continue,
                };
                if varies > self.of(target) {
                    self.0.insert(target, varies);
                    has_learnt = true;
                }
            }
        }
        has_learnt
    }

    fn result_varies(&self, instruction: &Instruction, inputs: Varies) -> Varies {
        let is_scan = |it: &Operand| matches!(it, Operand::GroupOperation(kind) if *kind != GroupOperation::Reduce);
        match instruction.class.opcode {
            Op::GroupNonUniformElect | Op::GroupNonUniformInverseBallot => Varies::ByLane,
            _ if is_atomic(instruction) || instruction.operands.iter().any(is_scan) => Varies::ByLane,
            Op::GroupNonUniformBroadcast
            | Op::GroupNonUniformBroadcastFirst
            | Op::GroupNonUniformBallot
            | Op::GroupNonUniformAll
            | Op::GroupNonUniformAny
            | Op::GroupNonUniformAllEqual => inputs.min(Varies::BySubgroup),
            Op::GroupNonUniformShuffle => inputs.min(self.of(ids(instruction)[1]).max(Varies::BySubgroup)),
            _ => inputs,
        }
    }
}

fn built_in_varies(built_in: BuiltIn) -> Varies {
    use BuiltIn::{NumSubgroups, NumWorkgroups, SubgroupId, SubgroupSize, WorkgroupId, WorkgroupSize};
    match built_in {
        WorkgroupId | WorkgroupSize | NumWorkgroups | SubgroupSize | NumSubgroups => Varies::Never,
        SubgroupId => Varies::BySubgroup,
        _ => Varies::ByLane,
    }
}

fn is_local(storage: StorageClass) -> bool {
    matches!(storage, StorageClass::Function | StorageClass::Private)
}

/// Whether lanes work together in it. The operations that only read a ballot need no other lane.
fn needs_all_lanes(instruction: &Instruction) -> bool {
    let Some(operation) = instruction.class.opname.strip_prefix("GroupNonUniform") else { return false };
    operation == "Ballot" || !operation.contains("Ballot")
}

fn operations_with_lanes_apart(module: &Module) -> Vec<String> {
    if !module.code().any(needs_all_lanes) {
        return Vec::new();
    }
    let flow = ControlFlow::new(module);
    let variation = Variation::new(module, &flow);
    let branches = |varies| flow.branches.iter().filter(|it| variation.of_branch(it) == varies).collect::<Vec<_>>();
    let (by_lane, by_subgroup) = (branches(Varies::ByLane), branches(Varies::BySubgroup));

    let mut causes = HashMap::new();
    for outer in &by_subgroup {
        for inner in by_lane.iter().filter(|inner| outer.region.contains(&inner.block)) {
            for block in flow.between(inner.block, outer.join) {
                causes.insert(block, (inner.condition, Some(outer.condition)));
            }
        }
    }
    for branch in &by_lane {
        causes.extend(branch.region.iter().map(|&block| (block, (branch.condition, None))));
    }

    let faults = module.blocks().iter().enumerate().filter_map(|(block, code)| {
        let operation = code.instructions.iter().find(|instruction| needs_all_lanes(instruction))?;
        let cause = match causes.get(&block)? {
            (lane, None) => format!("depends on %{lane}, which varies by lane"),
            (lane, Some(outer)) => format!("follows a branch on %{lane}, under %{outer}, which varies by subgroup"),
        };
        Some(format!("%{} = Op{} {cause}", operation.result_id?, operation.class.opname))
    });
    faults.collect()
}

#[test]
fn every_subgroup_operation_has_all_its_lanes() {
    assert_no_faults(faults_of_the_library(operations_with_lanes_apart));
}

fn faults_in_main(body: &str) -> Vec<String> {
    let glsl = format!(
        "#extension GL_KHR_shader_subgroup_ballot : require
         #extension GL_KHR_shader_subgroup_shuffle : require
         layout(binding = 0) buffer Words {{ uint count; uint words[]; }};
         #define SHUFFLE word += subgroupShuffleXor(word, 1);
         #define DIVERGE if (lane < 3) words[lane] = word;
         void main() {{
             uint lane = gl_SubgroupInvocationID, word = words[lane];
             {body}
             words[lane + 64] = word;
         }}"
    );
    faults_of(&glsl, operations_with_lanes_apart)
}

#[test]
fn an_operation_that_only_some_lanes_reach_is_found() {
    for body in [
        "if (lane < 3) SHUFFLE",
        "if (word == 0) return; SHUFFLE",
        "for (uint i = 0; i < lane; ++i) SHUFFLE",
        "for (uint i = 0; i < count; ++i) { SHUFFLE if (word == 0) break; }",
        "for (uint i = 0; i < count; ++i) { if (word == 0) continue; SHUFFLE }",
        "if (atomicAdd(count, 1) == 0) SHUFFLE",
        "uint rounds = 1; if (lane < 3) rounds = count; for (uint i = 0; i < rounds; ++i) SHUFFLE",
        "uint flags[4] = uint[](0, 0, 0, 0); if (lane < 3) flags[count] = 1; if (flags[words[0]] == 1) SHUFFLE",
    ] {
        let faults = faults_in_main(body);
        assert!(matches!(&faults[..], [fault] if fault.ends_with("varies by lane")), "{body}: {faults:?}");
    }
}

#[test]
fn an_operation_after_a_nested_branch_is_found() {
    for body in [
        "if (gl_SubgroupID == 0) { DIVERGE SHUFFLE }",
        "if (gl_SubgroupID > count) return; DIVERGE SHUFFLE",
        "if (subgroupBroadcastFirst(word) == 0) { DIVERGE SHUFFLE }",
        "for (uint i = gl_SubgroupID; i < count; ++i) { SHUFFLE DIVERGE }",
    ] {
        let faults = faults_in_main(body);
        assert!(matches!(&faults[..], [fault] if fault.ends_with("varies by subgroup")), "{body}: {faults:?}");
    }
}

#[test]
fn operations_with_all_lanes_pass() {
    for body in [
        "DIVERGE SHUFFLE",
        "if (gl_WorkGroupID.x >= count) return; DIVERGE SHUFFLE",
        "for (uint i = 0; i < count; ++i) { DIVERGE SHUFFLE }",
        "if (gl_SubgroupID == 0) { SHUFFLE SHUFFLE DIVERGE } SHUFFLE",
        "if (gl_SubgroupID == 0) for (uint i = 0; i < count; ++i) SHUFFLE",
        "if (subgroupShuffle(word, 3) == 0) SHUFFLE",
        "if (subgroupBroadcastFirst(word) == 0) { DIVERGE SHUFFLE barrier(); }",
        "uvec4 votes = subgroupBallot(word > 0); if (lane < 3) words[lane] = subgroupBallotExclusiveBitCount(votes);",
    ] {
        assert_no_faults(faults_in_main(body).into_iter().map(|fault| format!("{body}: {fault}")));
    }
}
