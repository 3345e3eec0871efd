//! Each kind of fault, planted in the results of random cases of every layout.

use crate::common::oracle::case::{Arrays, Case, Role};
use crate::common::oracle::{random, reference};
use crate::common::settings;
use crate::judge::judge;
use fastrand::Rng;
use std::cmp::Ordering;
use std::ops::Range;
use vksort::{Destination, Layout, Payload, Report};

/// The cells of each run's result.
pub fn result_runs(case: &Case) -> Vec<Range<usize>> {
    let place = |(number, run): (usize, Range<usize>)| match case.desc.top_k().map(|k| k as usize) {
        Some(k) => number * k..number * k + run.len().min(k),
        None => run,
    };
    reference::runs(case).into_iter().enumerate().map(place).collect()
}

/// Values without their keys do not.
pub fn shows_order(case: &Case) -> bool {
    case.desc.destination() != Destination::PayloadOnly || has_indices(case)
}

fn has_indices(case: &Case) -> bool {
    case.desc.payload() == Payload::Indices
}

/// A right result, and a place in it for a fault.
struct Victim<'a> {
    case: &'a Case,
    result: Arrays,
    rng: Rng,
    /// An entry that has a successor in its run.
    cell: usize,
    /// How its key compares with its successor's.
    order: Ordering,
    /// Whether the successor ties with a key that top-k left out, where only indices tell which one belongs.
    is_interchangeable: bool,
}

impl<'a> Victim<'a> {
    fn new(case: &'a Case) -> Option<Self> {
        let mut rng = Rng::with_seed(case.seed);
        let runs = reference::runs(case).into_iter().zip(result_runs(case));
        let (input, cells) = rng.choice(runs.filter(|(_, cells)| cells.len() > 1).collect::<Vec<_>>())?;
        let compare = |a: &u64, b: &u64| reference::compare(&case.desc, *a, *b);
        let mut keys = case.keys()[input].to_vec();
        keys.sort_by(compare);
        // Faults at the ends of a run are the likeliest to be missed.
        let rank = [0, cells.len() - 2, rng.usize(..cells.len() - 1)][rng.usize(..3)];
        let ties_with_dropped = keys.get(cells.len()).is_some_and(|key| compare(key, &keys[rank + 1]).is_eq());
        Some(Self {
            case,
            result: reference::expected(case).arrays,
            rng,
            cell: cells.start + rank,
            order: compare(&keys[rank], &keys[rank + 1]),
            is_interchangeable: !has_indices(case) && (ties_with_dropped || is_blind_top_k(case)),
        })
    }

    fn written(&self) -> Vec<Role> {
        self.result.keys().copied().filter(|&role| self.case.writes(role)).collect()
    }

    /// Gives `change` the words of the entry and of its successor, in each of these buffers.
    fn change(&mut self, roles: &[Role], change: impl Fn(&mut [u32], &mut [u32])) {
        for &role in roles {
            let size = self.case.element_words(role);
            let pair = &mut self.result.get_mut(&role).unwrap()[self.cell * size..][..2 * size];
            let (entry, successor) = pair.split_at_mut(size);
            change(entry, successor);
        }
    }

    fn flip_a_bit(&mut self, role: Role, cell: usize) {
        let (size, bit) = (self.case.element_words(role), self.rng.usize(..8 * self.case.element_bytes(role)));
        self.result.get_mut(&role).unwrap()[cell * size + bit / 32] ^= 1 << (bit % 32);
    }

    /// Returns whether the result was corrupted at all.
    fn expect(&self, expect: impl Fn(&Report) -> bool) -> bool {
        let is_corrupted = self.result != reference::expected(self.case).arrays;
        if is_corrupted {
            judge(self.case, &self.result, |report| !report.is_ok() && expect(report));
        }
        is_corrupted
    }
}

fn is_blind_top_k(case: &Case) -> bool {
    case.desc.top_k().is_some() && !shows_order(case)
}

const KINDS: [&str; 6] = ["whole", "chunks", "counted chunks", "segments", "top-k", "top-k of segments"];

fn kind(case: &Case) -> &'static str {
    match case.desc.layout() {
        Layout::Segments(_) if case.desc.top_k().is_some() => "top-k of segments",
        _ if case.desc.top_k().is_some() => "top-k",
        Layout::Chunks(_) => "chunks",
        Layout::CountedChunks(_) => "counted chunks",
        Layout::Segments(_) => "segments",
        _ => "whole",
    }
}

/// `plant` returns whether the case had room for its fault. Enough cases of each kind must.
fn for_every_kind(plant: impl Fn(&mut Victim) -> bool) {
    const WANTED: usize = 12;
    let first = settings::number("SEED", 0);
    for wanted_kind in KINDS {
        let cases = (first..first + 10_000).map(|seed| random::case(seed, if seed % 4 == 0 { 5000 } else { 300 }));
        let is_planted =
            |case: &Case| kind(case) == wanted_kind && Victim::new(case).is_some_and(|mut v| plant(&mut v));
        assert_eq!(cases.filter(is_planted).take(WANTED).count(), WANTED, "too few cases of {wanted_kind}");
    }
}

#[test]
fn neighbours_swapped() {
    for_every_kind(|victim| {
        victim.change(&victim.written(), <[u32]>::swap_with_slice);
        let found = (1, Some(victim.cell as u32 + 1));
        let is_seen = |report: &Report| (report.inversions(), report.first_bad_index()) == found;
        shows_order(victim.case)
            && victim.order.is_lt()
            && victim.expect(|report| is_seen(report) && report.disorder() >= 1.0 && !report.has_stray_writes())
    });
}

#[test]
fn equal_keys_swapped() {
    for_every_kind(|victim| {
        victim.change(&victim.written(), <[u32]>::swap_with_slice);
        let found = (0, 1, Some(victim.cell as u32 + 1));
        has_indices(victim.case)
            && victim.order.is_eq()
            && victim.expect(|report| (report.inversions(), report.unstable_ties(), report.first_bad_index()) == found)
    });
}

#[test]
fn entry_duplicated_over_its_neighbour() {
    for_every_kind(|victim| {
        victim.change(&victim.written(), |entry, successor| successor.copy_from_slice(entry));
        !victim.is_interchangeable && victim.expect(|report| report.inversions() == 0)
    });
}

#[test]
fn payloads_swapped_without_their_keys() {
    for_every_kind(|victim| {
        let [_, payload] = victim.written()[..] else { return false };
        victim.change(&[payload], <[u32]>::swap_with_slice);
        victim.order.is_lt() && !victim.is_interchangeable && victim.expect(|report| report.inversions() == 0)
    });
}

#[test]
fn bit_flipped_in_the_result() {
    for_every_kind(|victim| {
        let role = victim.rng.clone().choice(victim.written()).unwrap();
        let cell = victim.cell + victim.rng.usize(..2);
        victim.flip_a_bit(role, cell);
        !victim.is_interchangeable && victim.expect(|_| true)
    });
}

#[test]
fn index_outside_its_run() {
    for_every_kind(|victim| {
        if !has_indices(victim.case) {
            return false;
        }
        victim.change(&[Role::Indices], |_, successor| successor[0] = u32::MAX);
        victim.expect(|report| report.bad_indices() == 1)
    });
}

/// In a gap, past a count on the GPU, or in the input of a sort into output ranges.
#[test]
fn bit_flipped_where_the_sort_may_not_write() {
    for_every_kind(|victim| {
        let (case, runs) = (victim.case, result_runs(victim.case));
        let (written, keys) = (victim.written(), case.count.keys() as usize);
        let written_cells = case.desc.top_k().map_or(keys, |k| runs.len() * k as usize);
        let gaps = (0..written_cells).filter(|cell| !runs.iter().any(|run| run.contains(cell)));
        let mut places: Vec<_> = gaps.flat_map(|cell| written.iter().map(move |&role| (role, cell))).collect();
        let inputs = [Role::Keys, Role::Values].into_iter().filter(|role| !written.contains(role));
        places
            .extend(inputs.filter(|role| case.arrays.contains_key(role)).map(|role| (role, victim.rng.usize(..keys))));
        let Some((role, cell)) = victim.rng.choice(places) else { return false };
        victim.flip_a_bit(role, cell);
        victim.expect(Report::has_stray_writes)
    });
}
