//! A module's shared memory as a function of its specialization constants. `tools/compilers` includes this file too.

use std::collections::{HashMap, HashSet};

// SPIR-V's numbers.
const HEADER_WORDS: usize = 5;
const TYPE_BOOL: u32 = 20;
const TYPE_INT: u32 = 21;
const TYPE_FLOAT: u32 = 22;
const TYPE_VECTOR: u32 = 23;
pub const TYPE_ARRAY: u32 = 28;
const TYPE_STRUCT: u32 = 30;
const TYPE_POINTER: u32 = 32;
pub const CONSTANT_TRUE: u32 = 41;
pub const CONSTANT_FALSE: u32 = 42;
pub const CONSTANT: u32 = 43;
const SPEC_CONSTANT_TRUE: u32 = 48;
const SPEC_CONSTANT_FALSE: u32 = 49;
pub const SPEC_CONSTANT: u32 = 50;
pub const SPEC_CONSTANT_COMPOSITE: u32 = 51;
pub const SPEC_CONSTANT_OP: u32 = 52;
const FUNCTION: u32 = 54;
const VARIABLE: u32 = 59;
pub const DECORATE: u32 = 71;
pub const COMPOSITE_EXTRACT: u32 = 81;
pub const DECORATION_SPEC_ID: u32 = 1;
const STORAGE_WORKGROUP: u32 = 4;

type Id = u32;
/// Takes up to three operands. Booleans are 0 and 1.
type Operation = fn([u32; 3]) -> u32;

/// How a constant or a type follows from earlier ones, its inputs.
enum Rule {
    Constant {
        default: u32,
        spec_id: Option<u32>,
    },
    Operation(Operation),
    Scalar {
        bytes: u32,
    },
    Vector {
        components: u32,
    },
    Array,
    Struct,
    /// Its one input again: a pointer's target, or a component of a constant.
    Same,
}

/// A constant's value or a type's size, and a type's alignment.
#[derive(Clone, Copy)]
struct Value {
    number: u32,
    alignment: u32,
}

pub struct Formula {
    /// Only those that the variables depend on, each with the positions of its inputs, which come earlier.
    steps: Vec<(Rule, Vec<usize>)>,
    variable_types: Vec<usize>,
}

impl Formula {
    /// `spirv` is a valid module, in little-endian bytes.
    pub fn parse(spirv: &[u8]) -> Result<Self, String> {
        let words: Vec<u32> = spirv.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
        let (mut definitions, mut variable_types) = (Vec::new(), Vec::new());
        let (mut spec_ids, mut composites) = (HashMap::new(), HashMap::<Id, &[Id]>::new());
        for (opcode, operands) in declarations(&words) {
            let constant = |id, default| Rule::Constant { default, spec_id: spec_ids.get(&id).copied() };
            let mut define = |id: Id, rule, inputs: &[Id]| definitions.push((id, rule, inputs.to_vec()));
            match (opcode, operands) {
                (DECORATE, &[id, DECORATION_SPEC_ID, spec_id]) => _ = spec_ids.insert(id, spec_id),
                (TYPE_BOOL, &[id]) => define(id, Rule::Scalar { bytes: 4 }, &[]),
                (TYPE_INT | TYPE_FLOAT, &[id, bits, ..]) => define(id, Rule::Scalar { bytes: bits / 8 }, &[]),
                (TYPE_VECTOR, &[id, scalar, components]) => define(id, Rule::Vector { components }, &[scalar]),
                (TYPE_ARRAY, &[id, element, length]) => define(id, Rule::Array, &[element, length]),
                (TYPE_STRUCT, &[id, ref members @ ..]) => define(id, Rule::Struct, members),
                (TYPE_POINTER, &[id, STORAGE_WORKGROUP, target]) => define(id, Rule::Same, &[target]),
                (CONSTANT_TRUE | SPEC_CONSTANT_TRUE, &[_, id]) => define(id, constant(id, 1), &[]),
                (CONSTANT_FALSE | SPEC_CONSTANT_FALSE, &[_, id]) => define(id, constant(id, 0), &[]),
                (CONSTANT | SPEC_CONSTANT, &[_, id, value]) => define(id, constant(id, value), &[]),
                (SPEC_CONSTANT_COMPOSITE, &[_, id, ref components @ ..]) => _ = composites.insert(id, components),
                (SPEC_CONSTANT_OP, &[_, id, COMPOSITE_EXTRACT, composite, index]) => {
                    if let Some(components) = composites.get(&composite) {
                        define(id, Rule::Same, &[components[index as usize]]);
                    }
                }
                (SPEC_CONSTANT_OP, &[_, id, opcode, ref inputs @ ..]) => {
                    if let Some(operation) = operation(opcode) {
                        define(id, Rule::Operation(operation), inputs);
                    }
                }
                (VARIABLE, &[pointer, _, STORAGE_WORKGROUP, ..]) => variable_types.push(pointer),
                _ => {}
            }
        }

        let mut needed: HashSet<Id> = variable_types.iter().copied().collect();
        definitions.reverse();
        definitions.retain(|(id, _, inputs)| needed.remove(id).then(|| needed.extend(inputs)).is_some());
        definitions.reverse();
        if let Some(id) = needed.iter().next() {
            return Err(format!("shared memory depends on %{id}, a kind of type or constant that is not handled"));
        }
        let position: HashMap<_, _> = definitions.iter().enumerate().map(|(index, (id, ..))| (*id, index)).collect();
        let positions = |ids: Vec<Id>| ids.iter().map(|id| position[id]).collect();
        let steps = definitions.into_iter().map(|(_, rule, inputs)| (rule, positions(inputs))).collect();
        Ok(Self { steps, variable_types: positions(variable_types) })
    }

    /// The size under the layout rules by which Vulkan bounds it. `constants` go by their ids. Saturates.
    pub fn bytes(&self, constants: &[u32]) -> u32 {
        let mut values = Vec::with_capacity(self.steps.len());
        for (rule, inputs) in &self.steps {
            values.push(rule.apply(inputs, &values, constants));
        }
        lay_out(&self.variable_types, &values).number
    }
}

impl Rule {
    fn apply(&self, inputs: &[usize], values: &[Value], constants: &[u32]) -> Value {
        let input = |index: usize| values[inputs[index]];
        let number = |number| Value { number, alignment: 1 };
        match *self {
            Self::Constant { default, spec_id } => {
                number(spec_id.and_then(|id| constants.get(id as usize).copied()).unwrap_or(default))
            }
            Self::Operation(operation) => {
                let operand = |index| if index < inputs.len() { input(index).number } else { 0 };
                number(operation([operand(0), operand(1), operand(2)]))
            }
            Self::Scalar { bytes } => Value { number: bytes, alignment: bytes },
            Self::Vector { components } => {
                let scalar = input(0).number;
                Value { number: scalar * components, alignment: scalar * components.next_power_of_two() }
            }
            Self::Array => Value { number: padded(input(0)).saturating_mul(input(1).number), ..input(0) },
            Self::Struct => {
                let members = lay_out(inputs, values);
                Value { number: padded(members), ..members }
            }
            Self::Same => input(0),
        }
    }
}

fn padded(Value { number, alignment }: Value) -> u32 {
    number.checked_next_multiple_of(alignment).unwrap_or(u32::MAX)
}

/// One member after the other, each at its alignment.
fn lay_out(members: &[usize], values: &[Value]) -> Value {
    members.iter().map(|&member| values[member]).fold(Value { number: 0, alignment: 1 }, |before, member| Value {
        number: padded(Value { alignment: member.alignment, ..before }).saturating_add(member.number),
        alignment: before.alignment.max(member.alignment),
    })
}

/// The opcode and the operands of each instruction before the first function.
pub fn declarations(module: &[u32]) -> impl Iterator<Item = (u32, &[u32])> {
    let mut rest = &module[HEADER_WORDS..];
    std::iter::from_fn(move || {
        let first = *rest.first().filter(|&first| first & 0xFFFF != FUNCTION)?;
        Some((first & 0xFFFF, &rest.split_off(..(first >> 16) as usize)?[1..]))
    })
}

/// Where SPIR-V leaves a result undefined it is 0, because a selection may still discard it.
pub fn operation(opcode: u32) -> Option<Operation> {
    Some(match opcode {
        126 => |[a, ..]| a.wrapping_neg(),
        128 => |[a, b, _]| a.wrapping_add(b),
        130 => |[a, b, _]| a.wrapping_sub(b),
        132 => |[a, b, _]| a.wrapping_mul(b),
        134 => |[a, b, _]| a.checked_div(b).unwrap_or(0),
        135 => |[a, b, _]| (a as i32).checked_div(b as i32).unwrap_or(0) as u32,
        137 => |[a, b, _]| a.checked_rem(b).unwrap_or(0),
        // OpSRem and OpSMod, which Vulkan leaves undefined for negative operands.
        138 | 139 => |[a, b, _]| (a as i32).checked_rem(b as i32).unwrap_or(0) as u32,
        164 | 170 => |[a, b, _]| (a == b).into(),
        165 | 171 => |[a, b, _]| (a != b).into(),
        166 | 197 => |[a, b, _]| a | b,
        167 | 199 => |[a, b, _]| a & b,
        168 => |[a, ..]| (a == 0).into(),
        169 => |[condition, a, b]| if condition != 0 { a } else { b },
        172 => |[a, b, _]| (a > b).into(),
        173 => |[a, b, _]| (a as i32 > b as i32).into(),
        174 => |[a, b, _]| (a >= b).into(),
        175 => |[a, b, _]| (a as i32 >= b as i32).into(),
        176 => |[a, b, _]| (a < b).into(),
        177 => |[a, b, _]| ((a as i32) < b as i32).into(),
        178 => |[a, b, _]| (a <= b).into(),
        179 => |[a, b, _]| (a as i32 <= b as i32).into(),
        194 => |[a, b, _]| a.checked_shr(b).unwrap_or(0),
        195 => |[a, b, _]| (a as i32).checked_shr(b).unwrap_or(0) as u32,
        196 => |[a, b, _]| a.checked_shl(b).unwrap_or(0),
        198 => |[a, b, _]| a ^ b,
        200 => |[a, ..]| !a,
        _ => return None,
    })
}
