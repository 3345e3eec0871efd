//! How shaders may use push constants and buffers.

use crate::assert_no_faults;
use crate::spirv::{Id, Module, faults_of, faults_of_the_library, ids, is_atomic};
use rspirv::spirv::{Decoration, Op, StorageClass};
use std::collections::HashSet;

/// Such an index must be the same in all lanes. AMD's and Intel's drivers use the first lane's for all.
fn variable_indices_into_push_constants(module: &Module) -> Vec<String> {
    let is_constant = |&index: &Id| module.definition(index).class.opname.contains("Constant");
    let chains = module.code().filter(|instruction| instruction.class.opname.ends_with("AccessChain"));
    let faults = chains.filter_map(|chain| {
        let operands = ids(chain);
        let is_fault =
            module.storage_of(operands[0]) == StorageClass::PushConstant && !operands[1..].iter().all(is_constant);
        is_fault.then_some(format!("%{} indexes push constants by a variable", chain.result_id?))
    });
    faults.collect()
}

/// A compiler may take the read-only view for constant, and SPIRV-Cross makes the whole binding `const` in Metal.
fn read_only_views_of_written_bindings(module: &Module) -> Vec<String> {
    let writes = module.code().filter(|it| {
        matches!(it.class.opcode, Op::Store | Op::CopyMemory) || is_atomic(it) && it.class.opcode != Op::AtomicLoad
    });
    let written: HashSet<_> = writes.map(|write| module.variable_of(ids(write)[0])).collect();
    let read_only: HashSet<_> = module.decorated(Decoration::NonWritable).map(|(id, _)| id).collect();
    let is_read_only = |variable: Id| {
        let block = ids(module.definition(module.definition(variable).result_type.unwrap()))[0];
        read_only.contains(&variable) || read_only.contains(&block)
    };
    let views: Vec<_> = module.decorated(Decoration::Binding).collect();
    let is_written = |binding| views.iter().any(|(view, other)| *other == binding && written.contains(view));
    let faults = views.iter().filter(|&&(view, binding)| is_read_only(view) && is_written(binding));
    faults
        .map(|(view, binding)| format!("binding {} is written, but %{view} is a read-only view", binding[0]))
        .collect()
}

#[test]
fn no_variable_indexes_push_constants() {
    assert_no_faults(faults_of_the_library(variable_indices_into_push_constants));
}

#[test]
fn a_variable_index_is_found() {
    let faults = |index| {
        let glsl = format!(
            "layout(push_constant) uniform Push {{ uint sizes[4]; }} push;
             layout(binding = 0) buffer Words {{ uint words[]; }};
             layout(constant_id = 0) const uint CLASS = 1;
             void main() {{ words[gl_LocalInvocationIndex] = push.sizes[{index}]; }}"
        );
        faults_of(&glsl, variable_indices_into_push_constants).len()
    };
    assert_eq!(["words[0]", "gl_LocalInvocationIndex", "2", "CLASS + 1"].map(faults), [1, 1, 0, 0]);
}

#[test]
fn no_written_binding_has_a_read_only_view() {
    assert_no_faults(faults_of_the_library(read_only_views_of_written_bindings));
}

#[test]
fn a_read_only_view_of_a_written_binding_is_found() {
    let faults = |(source, statement)| {
        let glsl = format!(
            "{source} buffer Quads {{ uvec4 quads[]; }};
             layout(binding = 0) buffer Words {{ uint words[]; }};
             void main() {{ {statement}; }}"
        );
        faults_of(&glsl, read_only_views_of_written_bindings).len()
    };
    let shaders = [
        ("layout(binding = 0) readonly", "words[0] = quads[1].x"),
        ("layout(binding = 0) readonly", "atomicAdd(words[0], quads[1].x)"),
        ("layout(binding = 1) readonly", "words[0] = quads[1].x"),
        ("layout(binding = 0)", "words[0] = quads[1].x"),
    ];
    assert_eq!(shaders.map(faults), [1, 1, 0, 0]);
}
