//! The small changes that the search tries. They come from the fields' ranges, so a new field needs no code here.

use vksort::workbench::{Field, PolicyValues};

/// A range up to this long is walked in about ten equal steps, and a longer one by doubling.
const LONGEST_LINEAR_RANGE: u32 = 128;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Up,
    Down,
}

/// A field is named by its position in a policy.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Move {
    /// Takes a whole policy that was measured on another device.
    Adopt(PolicyValues),
    /// Takes one value, or one tile, from another family.
    Borrow(Vec<(usize, u32)>),
    Step(Vec<(usize, Direction)>),
}

pub fn all(fields: &[Field], whole_policies: &[PolicyValues], family_policies: &[PolicyValues]) -> Vec<Move> {
    use Direction::{Down, Up};
    let mut moves: Vec<_> = whole_policies.iter().cloned().map(Move::Adopt).collect();
    let positions = Vec::from_iter(0..fields.len());
    let stem = |position: usize| fields[position].name.split('.').next();
    for together in positions.chunk_by(|&one, &other| stem(one) == stem(other)) {
        moves.extend(together.iter().flat_map(|&field| [Up, Down].map(|way| Move::Step(vec![(field, way)]))));
        if let &[group, items] = together {
            // Twice the invocations with half the keys each, and the reverse.
            moves.extend([[Up, Down], [Down, Up]].map(|[one, other]| Move::Step(vec![(group, one), (items, other)])));
        }
        for policy in family_policies {
            let borrowed = Move::Borrow(together.iter().map(|&field| (field, policy[field])).collect());
            if !moves.contains(&borrowed) {
                moves.push(borrowed);
            }
        }
    }
    moves
}

impl Move {
    /// `None` if it does not change this policy.
    pub fn applied(&self, fields: &[Field], policy: &PolicyValues) -> Option<PolicyValues> {
        let mut moved = policy.clone();
        match self {
            Self::Adopt(whole) => moved.clone_from(whole),
            Self::Borrow(values) => values.iter().for_each(|&(field, value)| moved[field] = value),
            Self::Step(steps) => {
                for &(field, direction) in steps {
                    moved[field] = stepped(&fields[field], policy[field], direction, steps.len() > 1)?;
                }
            }
        }
        (moved != *policy).then_some(moved)
    }
}

/// Items that need not be a power of two must be odd. Where the invocations double or halve, they do the reverse.
fn stepped_items(items: u32, direction: Direction, is_joint: bool) -> u32 {
    match (direction, is_joint) {
        (Direction::Up, false) => (items + 1) | 1,
        (Direction::Down, false) => (items - 2) | 1,
        (Direction::Up, true) => 2 * items + items % 2,
        (Direction::Down, true) => (items / 2) | (items % 2),
    }
}

fn stepped(field: &Field, value: u32, direction: Direction, is_joint: bool) -> Option<u32> {
    let (least, most) = (*field.range.start(), *field.range.end());
    let is_linear = !field.only_powers_of_two && most - least <= LONGEST_LINEAR_RANGE;
    let stride = ((most - least) / 10).max(1);
    let next = match (direction, is_linear) {
        _ if is_linear && field.name.ends_with(".items") => stepped_items(value, direction, is_joint),
        (Direction::Up, true) => value.saturating_add(stride),
        (Direction::Down, true) => value.saturating_sub(stride),
        (Direction::Up, false) => value.saturating_mul(2).max(1),
        (Direction::Down, false) => value / 2,
    };
    Some(next.clamp(least, most)).filter(|&next| next != value)
}

/// What `--tune` would take to get from one policy to the other.
pub fn settings(fields: &[Field], from: &PolicyValues, to: &PolicyValues) -> String {
    let changed = (0..fields.len()).filter(|&field| from[field] != to[field]);
    changed.map(|field| format!("{}={}", fields[field].name, to[field])).collect::<Vec<_>>().join(",")
}
