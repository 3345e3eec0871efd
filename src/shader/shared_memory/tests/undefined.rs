//! Finds constants that a module leaves undefined. `tools/compilers` includes this file too.
//!
//! Most drivers ignore such a constant where nothing uses it. MoltenVK hands them all to Metal's compiler, first with
//! their default values and then with the pipeline's, and gives up on the module if either fails.

use super::formula::{
    COMPOSITE_EXTRACT, SPEC_CONSTANT_COMPOSITE, SPEC_CONSTANT_OP, TYPE_ARRAY, declarations, operation,
};
use super::formula::{CONSTANT, CONSTANT_FALSE, CONSTANT_TRUE, DECORATE, DECORATION_SPEC_ID, SPEC_CONSTANT};
use std::collections::HashMap;
use std::ops::RangeInclusive;

/// From `OpUDiv` to `OpSMod`.
const DIVISIONS: RangeInclusive<u32> = 134..=139;
/// A greater length comes from a subtraction that wrapped.
const LENGTHS: RangeInclusive<u32> = 1..=1 << 20;

/// Fails on a division by zero, and on an array of no sensible length. `constants` go by their ids, and those that
/// are missing keep their defaults.
pub fn check_constants(spirv: &[u8], constants: &[u32]) -> Result<(), String> {
    let words: Vec<u32> = spirv.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
    let (mut given, mut values, mut vectors) = (HashMap::new(), HashMap::new(), HashMap::new());
    for instruction in declarations(&words) {
        match instruction {
            (DECORATE, &[id, DECORATION_SPEC_ID, spec_id]) => {
                given.extend(constants.get(spec_id as usize).map(|&value| (id, value)));
            }
            (CONSTANT_TRUE, &[_, id]) => _ = values.insert(id, 1),
            (CONSTANT_FALSE, &[_, id]) => _ = values.insert(id, 0),
            (CONSTANT | SPEC_CONSTANT, &[_, id, value]) => _ = values.insert(id, *given.get(&id).unwrap_or(&value)),
            (SPEC_CONSTANT_COMPOSITE, &[_, id, ref components @ ..]) => _ = vectors.insert(id, components),
            (SPEC_CONSTANT_OP, &[_, id, COMPOSITE_EXTRACT, vector, index]) => {
                let component = vectors.get(&vector).and_then(|components| values.get(&components[index as usize]));
                values.extend(component.map(|&value| (id, value)));
            }
            (SPEC_CONSTANT_OP, &[_, id, opcode, ref inputs @ ..]) => {
                let operands = [0, 1, 2].map(|at| inputs.get(at).map_or(Some(0), |input| values.get(input).copied()));
                // Operations on whole vectors get no value.
                let ([Some(a), Some(b), Some(c)], Some(operation)) = (operands, operation(opcode)) else { continue };
                if DIVISIONS.contains(&opcode) && b == 0 {
                    return Err(format!("the constant %{id} divides {a} by zero"));
                }
                values.insert(id, operation([a, b, c]));
            }
            (TYPE_ARRAY, &[id, _, length]) => match values.get(&length) {
                Some(length) if LENGTHS.contains(length) => {}
                Some(length) => return Err(format!("the array %{id} has a length of {length}")),
                None => return Err(format!("the length of the array %{id} cannot be worked out")),
            },
            _ => {}
        }
    }
    Ok(())
}
