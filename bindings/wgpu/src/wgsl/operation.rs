//! Arithmetic: how WGSL writes each operation, and what it gives for constants.

use super::program::Value::{self, Bool, Word};

macro_rules! operations {
    ($($name:ident: $text:literal, |$a:pat_param, $b:pat_param| $result:expr;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(super) enum Operation { $($name,)* Select }

        impl Operation {
            #[cfg(test)]
            pub const FOLDING: &[Self] = &[$(Self::$name),*];

            /// `A`, `B` and `C`, after a `$`, stand for the operands.
            pub fn text(self) -> &'static str {
                match self {
                    $(Self::$name => $text,)*
                    Self::Select => "select($C, $B, $A)",
                }
            }

            /// The result for two constants, of which an operation may take only the first. Booleans are 0 and 1.
            pub fn fold(self, first: u32, second: u32) -> Value {
                match self {
                    $(Self::$name => (|$a: u32, $b: u32| $result)(first, second),)*
                    Self::Select => unreachable!("a constant condition has chosen already"),
                }
            }
        }
    };
}

operations! {
    Add: "$A + $B", |a, b| Word(a.wrapping_add(b));
    Subtract: "$A - $B", |a, b| Word(a.wrapping_sub(b));
    Multiply: "$A * $B", |a, b| Word(a.wrapping_mul(b));
    Divide: "$A / $B", |a, b| Word(a.checked_div(b).unwrap_or(a));
    Remainder: "$A % $B", |a, b| Word(a.checked_rem(b).unwrap_or(0));
    And: "$A & $B", |a, b| Word(a & b);
    Or: "$A | $B", |a, b| Word(a | b);
    Xor: "$A ^ $B", |a, b| Word(a ^ b);
    ShiftLeft: "$A << $B", |a, b| Word(a.wrapping_shl(b));
    ShiftRight: "$A >> $B", |a, b| Word(a.wrapping_shr(b));
    SignedShiftRight: "u32(i32($A) >> $B)", |a, b| Word((a as i32).wrapping_shr(b) as u32);
    Min: "min($A, $B)", |a, b| Word(a.min(b));
    Max: "max($A, $B)", |a, b| Word(a.max(b));
    SignedMin: "u32(min(i32($A), i32($B)))", |a, b| Word((a as i32).min(b as i32) as u32);
    SignedMax: "u32(max(i32($A), i32($B)))", |a, b| Word((a as i32).max(b as i32) as u32);
    CountOnes: "countOneBits($A)", |a, _| Word(a.count_ones());
    HighestOne: "firstLeadingBit($A)", |a, _| Word(a.checked_ilog2().unwrap_or(u32::MAX));
    LowestOne: "firstTrailingBit($A)", |a, _| Word(if a == 0 { u32::MAX } else { a.trailing_zeros() });

    Equal: "$A == $B", |a, b| Bool(a == b);
    Unequal: "$A != $B", |a, b| Bool(a != b);
    Less: "$A < $B", |a, b| Bool(a < b);
    LessOrEqual: "$A <= $B", |a, b| Bool(a <= b);
    SignedLess: "i32($A) < i32($B)", |a, b| Bool((a as i32) < b as i32);
    // With `&&` and `||`, compilers would branch.
    Both: "$A & $B", |a, b| Bool(a & b != 0);
    Either: "$A | $B", |a, b| Bool(a | b != 0);
    Not: "!$A", |a, _| Bool(a == 0);

    ToFloat: "bitcast<u32>(f32($A))", |a, _| Word((a as f32).to_bits());
    FromFloat: "u32(bitcast<f32>($A))", |a, _| Word(f32::from_bits(a) as u32);
    FloatAdd: "bitcast<u32>(bitcast<f32>($A) + bitcast<f32>($B))", |a, b| floats(a, b, |a, b| a + b);
    FloatMultiply: "bitcast<u32>(bitcast<f32>($A) * bitcast<f32>($B))", |a, b| floats(a, b, |a, b| a * b);
    FloatDivide: "bitcast<u32>(bitcast<f32>($A) / bitcast<f32>($B))", |a, b| floats(a, b, |a, b| a / b);
    FloatMax: "bitcast<u32>(max(bitcast<f32>($A), bitcast<f32>($B)))", |a, b| floats(a, b, f32::max);
    FloatRoot: "bitcast<u32>(sqrt(bitcast<f32>($A)))", |a, b| floats(a, b, |a, _| a.sqrt());
}

fn floats(a: u32, b: u32, operation: fn(f32, f32) -> f32) -> Value {
    Word(operation(f32::from_bits(a), f32::from_bits(b)).to_bits())
}

/// Another way to get an operation's result.
pub(super) enum Simpler {
    Known(Value),
    Compute(Operation, [Value; 2]),
}

impl Operation {
    fn commutes(self) -> bool {
        use Operation::*;
        matches!(self, Add | Multiply | And | Or | Xor | Min | Max | Equal | Unequal | Both | Either)
    }

    /// Besides shortening the program, this removes what WGSL refuses even in code that never runs: a division by a
    /// constant 0, and a shift by a constant of 32 or more.
    pub fn simplify(self, operands: &[Value]) -> Option<Simpler> {
        use Operation::*;
        use Simpler::{Compute, Known};
        Some(match (self, operands) {
            (Select, &[Bool(truth), a, b]) => Known(if truth { a } else { b }),
            (Select, &[_, a, b]) if a == b => Known(a),
            (Select, _) => return None,
            (_, &[a]) => Known(self.fold(a.constant()?, 0)),
            (_, &[a @ (Word(_) | Bool(_)), b @ (Word(_) | Bool(_))]) => Known(self.fold(a.constant()?, b.constant()?)),
            (_, &[a @ (Word(_) | Bool(_)), b]) if self.commutes() => Compute(self, [b, a]),

            (Add | Subtract | Or | Xor | Max | Divide | ShiftLeft | ShiftRight | SignedShiftRight, &[a, Word(0)])
            | (Multiply, &[a, Word(1)])
            | (And | Min, &[a, Word(u32::MAX)])
            | (Both, &[a, Bool(true)])
            | (Either, &[a, Bool(false)]) => Known(a),
            (Multiply | And | Min | Remainder, &[_, Word(0)])
            | (ShiftLeft | ShiftRight | SignedShiftRight | Divide | Remainder, &[Word(0), _]) => Known(Word(0)),
            (Both | Either, &[_, deciding @ Bool(_)]) | (Or | Max, &[_, deciding @ Word(u32::MAX)]) => Known(deciding),
            (Less, &[_, Word(0)]) => Known(Bool(false)),
            (LessOrEqual, &[Word(0), _]) => Known(Bool(true)),
            (Equal | Unequal | Less | LessOrEqual | Subtract | Xor, &[a, b]) if a == b => Known(self.fold(0, 0)),

            (ShiftLeft | ShiftRight | SignedShiftRight, &[a, Word(bits @ 32..)]) => Compute(self, [a, Word(bits % 32)]),
            (Divide, &[a, Word(b)]) if b.is_power_of_two() => Compute(ShiftRight, [a, Word(b.ilog2())]),
            (Remainder, &[a, Word(b)]) if b.is_power_of_two() => Compute(And, [a, Word(b - 1)]),
            _ => return None,
        })
    }
}
