//! Combinations of options: all of them, and a few that hold every pair.

use crate::common::check;
use crate::common::oracle::case::{Case, Role};
use crate::common::oracle::keys::Distribution;
use crate::common::oracle::random::{KEY_TYPES, PAYLOADS};
use crate::shapes::with;
use vksort::{CountSource, Destination, FloatOrder, KeyType, KeyWord, Layout, Order, Payload, Segments, SortDesc};

/// How many choices there are of: key type, payload, order, comparison, layout, destination, top-k, count, length.
const CHOICES: [usize; 9] = [KEY_TYPES.len(), PAYLOADS.len(), 2, 4, 7, 3, 2, 2, 2];

type Combination = [usize; CHOICES.len()];

/// `None` where the documentation rules the combination out.
fn describe(combination: Combination) -> Option<SortDesc> {
    let [key_type, payload, order, comparison, layout, destination, top_k, count, length] = combination;
    let (key_type, payload, length) = (KEY_TYPES[key_type], PAYLOADS[payload], [24, 700][length]);
    let segments = [Segments::offsets(3), Segments::ranges(3, 2)];
    let layout = match layout {
        0 => Layout::Whole,
        1 => Layout::Chunks(length),
        2 => Layout::CountedChunks(length),
        3 | 4 => Layout::Segments(segments[layout - 3]),
        _ => Layout::Segments(segments[layout - 5].with_count_source(CountSource::Gpu)),
    };
    let destination = [Destination::InPlace, Destination::Output, Destination::PayloadOnly][destination];
    let desc = SortDesc::new(if layout == Layout::Whole { length } else { length * 5 / 2 }, key_type)
        .with_payload(payload)
        .with_order([Order::Ascending, Order::Descending][order])
        .with_layout(layout)
        .with_destination(destination)
        .with_count_source([CountSource::Host, CountSource::Gpu][count]);
    let top = key_type.bits();
    let desc =
        [desc, desc.with_float_order(FloatOrder::NumPy), desc.with_bits(top - 7..top), desc.with_bits(3..top - 2)]
            [comparison];
    let is_record = matches!(payload, Payload::Record(_));
    let ruled_out = [
        is_record && top != 32,
        comparison == 1 && !matches!(key_type, KeyType::F16 | KeyType::Bf16 | KeyType::F32 | KeyType::F64),
        destination == Destination::PayloadOnly && (is_record || payload == Payload::None),
        top_k == 1 && destination == Destination::InPlace,
    ];
    (!ruled_out.contains(&true)).then(|| if top_k == 1 { desc.with_top_k(20) } else { desc })
}

fn combinations() -> Vec<Combination> {
    let digits = |mut number: usize| {
        CHOICES.map(|choices| {
            let digit = number % choices;
            number /= choices;
            digit
        })
    };
    (0..CHOICES.iter().product()).map(digits).filter(|&combination| describe(combination).is_some()).collect()
}

fn check_all(combinations: impl IntoIterator<Item = Combination>) {
    let distributions = [Distribution::Uniform, Distribution::Specials, Distribution::NearZero, Distribution::Extremes];
    let mut rng = fastrand::Rng::with_seed(0);
    for desc in combinations.into_iter().filter_map(describe) {
        let case = Case::new(desc, distributions[rng.usize(..4)], rng.u64(..));
        match desc.count_source() {
            CountSource::Gpu => check(&with(case, Role::Count, &[desc.capacity() - 2])),
            _ => check(&case),
        }
    }
}

/// Bits of the key, and the first of the payloads that run the same pipelines.
fn element_kind(desc: SortDesc) -> (u32, Payload) {
    let payload = match desc.payload() {
        Payload::Indices => Payload::Values32,
        Payload::Record(_) => Payload::Record(KeyWord::First),
        payload => payload,
    };
    (desc.key_type().bits(), payload)
}

/// A number for each pair of choices in a combination.
fn choice_pairs(combination: &Combination) -> impl Iterator<Item = usize> {
    let choice = |option: usize| option * 16 + combination[option];
    (0..CHOICES.len()).flat_map(move |a| (0..a).map(move |b| choice(a) * 256 + choice(b)))
}

/// Checks every pair of choices that is open to elements with the sizes of `shape`'s.
pub fn check_every_pair(shape: SortDesc) {
    let mut all = combinations();
    all.retain(|&combination| describe(combination).map(element_kind) == Some(element_kind(shape)));
    let (mut covered, mut cover) = (vec![false; 256 * 256], Vec::new());
    loop {
        let gain = |combination: &Combination| choice_pairs(combination).filter(|&pair| !covered[pair]).count();
        let Some(best) = all.iter().max_by_key(|combination| gain(combination)).filter(|best| gain(best) > 0) else {
            break;
        };
        choice_pairs(best).for_each(|pair| covered[pair] = true);
        cover.push(*best);
    }
    assert!(cover.len() >= 3 * 7, "each key type must meet each layout");
    check_all(cover);
}

/// The direction only flips bits of the key, so each combination of the other options takes one at random.
#[test]
fn every_combination() {
    const ORDER: usize = 2;
    let (mut all, mut rng) = (combinations(), fastrand::Rng::with_seed(1));
    all.retain(|combination| combination[ORDER] == 0);
    all.iter_mut().for_each(|combination| combination[ORDER] = rng.usize(..CHOICES[ORDER]));
    check_all(all);
}
