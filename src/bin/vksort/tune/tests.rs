//! The search on an imagined device, whose times are a formula with noise.

use super::moves::{self, Direction, Move};
use super::search::{Ending, Event, Lab, Planned, Search};
use super::workloads::Kind;
use anyhow::{Result, ensure};
use fastrand::Rng;
use std::collections::HashSet;
use vksort::workbench::{self, Field, PolicyValues};

const GROUP: usize = 0;
const ITEMS: usize = 1;
const THRESHOLD: usize = 2;
const NETWORK: usize = 3;
const START: [u32; 5] = [128, 16, 1 << 30, 0, 7];
/// The smallest first. The last is for chunks, and depends only on `network`.
const KEYS: [u32; 4] = [1000, 100_000, 3_000_000, 4_000_000];
const CHUNKS: usize = 3;
const MOST_SLOTS: u32 = 4096;

fn fields() -> Vec<Field> {
    let field = |name, range, only_powers_of_two| Field { name, range, only_powers_of_two };
    vec![
        field("tile.group", 64..=1024, true),
        field("tile.items", 2..=16, true),
        field("threshold", 0..=1 << 30, false),
        field("network", 0..=6, false),
        field("unused", 0..=100, false),
    ]
}

type Formula = fn(&PolicyValues, usize) -> Result<f64>;

/// The best has tiles of 512 x 4, a threshold between the two longer whole buffers, and a network of 4.
/// A change of the tile's slots costs more than a better shape gains, so only a joint step leads there.
fn landscape(policy: &PolicyValues, workload: usize) -> Result<f64> {
    let octaves = |value: u32, best: f64| (f64::from(value) / best).log2().abs();
    if workload == CHUNKS {
        return Ok(1.0 + 0.1 * f64::from(policy[NETWORK].abs_diff(4)));
    }
    let is_misplaced = (KEYS[workload] <= policy[THRESHOLD]) != (workload < 2);
    let tile = 0.3 * octaves(policy[GROUP] * policy[ITEMS], 2048.0) + 0.1 * octaves(policy[GROUP], 512.0);
    Ok((1.0 + tile) * if is_misplaced { 1.2 } else { 1.0 })
}

struct Imagined {
    formula: Formula,
    noise: f64,
    rng: Rng,
    /// Every timing so far.
    timed: Vec<(PolicyValues, usize)>,
    compiled: HashSet<(PolicyValues, usize)>,
    most_timings: usize,
    /// This timing is disturbed, and takes three times as long.
    spike: Option<usize>,
    serves: fn(&PolicyValues) -> bool,
}

impl Imagined {
    fn new(formula: Formula, noise: f64, seed: u64) -> Self {
        let (rng, compiled) = (Rng::with_seed(seed), HashSet::new());
        Self { formula, noise, rng, timed: Vec::new(), compiled, most_timings: 100_000, spike: None, serves: |_| true }
    }

    /// The best policy, how the search ended, and its faults.
    fn search(
        &mut self,
        whole_policies: &[PolicyValues],
        family_policies: &[PolicyValues],
    ) -> (PolicyValues, Result<Ending>, Vec<String>) {
        let (fields, start) = (fields(), self.plan(&START.into()).unwrap());
        let mut search = Search::new(self, &fields, start);
        let ending = search.run(&moves::all(&fields, whole_policies, family_policies));
        (search.best.policy, ending, search.faults)
    }

    fn best(&mut self) -> PolicyValues {
        let (best, ending, faults) = self.search(&[], &[]);
        assert_eq!((ending.unwrap(), faults), (Ending::Exhausted, Vec::new()));
        best
    }
}

impl Lab for Imagined {
    fn kind(&self, workload: usize) -> Kind {
        if workload == CHUNKS { Kind::Chunks } else { Kind::Whole }
    }

    fn plan(&mut self, policy: &PolicyValues) -> Option<Planned> {
        let whole = |keys| u64::from(policy[GROUP] << 8 | policy[ITEMS] << 1 | u32::from(keys <= policy[THRESHOLD]));
        let plans = KEYS[..CHUNKS].iter().copied().map(whole).chain([policy[NETWORK].into()]).collect();
        (policy[GROUP] * policy[ITEMS] <= MOST_SLOTS).then(|| Planned { policy: policy.clone(), plans })
    }

    fn serves_all_sorts(&mut self, policy: &PolicyValues) -> bool {
        (self.serves)(policy)
    }

    fn new_pipelines(&mut self, _: &PolicyValues, workloads: &[usize]) -> usize {
        workloads.len().pow(2)
    }

    fn compile_ahead(&mut self, policy: &PolicyValues, workloads: &[usize]) {
        self.compiled.extend(workloads.iter().map(|&workload| (policy.clone(), workload)));
    }

    fn has_idle_compilers(&self) -> bool {
        true
    }

    /// The clock also slows down as time goes by.
    fn time(&mut self, policy: &PolicyValues, workload: usize) -> Result<f64> {
        assert!(policy[GROUP] * policy[ITEMS] <= MOST_SLOTS && (self.serves)(policy), "{policy:?} must not run");
        self.timed.push((policy.clone(), workload));
        let noise = 1.0 + self.noise * (2.0 * self.rng.f64() - 1.0);
        let spike = if self.spike == Some(self.timed.len()) { 3.0 } else { 1.0 };
        Ok((self.formula)(policy, workload)? * noise * spike * 1.002f64.powi(self.timed.len() as i32))
    }

    fn must_stop(&self) -> bool {
        self.timed.len() >= self.most_timings
    }

    fn tell(&self, _: Event<'_>) {}
}

#[test]
fn it_finds_the_best_policy_through_noise_and_drift() {
    for seed in 0..20 {
        let best = Imagined::new(landscape, 0.02, seed).best();
        assert_eq!([best[GROUP], best[ITEMS], best[NETWORK], best[4]], [512, 4, 4, 7], "seed {seed}");
        assert!((KEYS[1]..KEYS[2]).contains(&best[THRESHOLD]), "seed {seed}: {best:?}");
    }
}

#[test]
fn noise_alone_hardly_ever_changes_a_policy() {
    let changed = (0..200).filter(|&seed| Imagined::new(|_, _| Ok(1.0), 0.15, seed).best() != START).count();
    assert!(changed <= 4, "{changed} of 200 searches kept a change");
}

#[test]
fn no_single_disturbance_changes_the_outcome() {
    let one_gain: Formula = |policy, workload| Ok(if workload == CHUNKS && policy[NETWORK] == 1 { 0.9 } else { 1.0 });
    let mut quiet = Imagined::new(one_gain, 0.0, 0);
    let best = quiet.best();
    assert_eq!(best[NETWORK], 1);
    for spike in 1..=quiet.timed.len() {
        assert_eq!(Imagined { spike: Some(spike), ..Imagined::new(one_gain, 0.0, 0) }.best(), best, "timing {spike}");
    }
}

#[test]
fn a_candidate_is_compiled_and_timed_only_where_it_changes_a_plan() {
    let mut lab = Imagined::new(|_, _| Ok(1.0), 0.0, 0);
    lab.best();
    lab.timed.retain(|(policy, _)| *policy != START);
    assert_eq!(HashSet::from_iter(lab.timed.clone()), lab.compiled);
    assert_eq!(lab.timed.len(), lab.compiled.len(), "a loser is timed once");
    for (policy, workload) in &lab.timed {
        assert_eq!(policy[NETWORK] != START[NETWORK], *workload == CHUNKS, "{policy:?}");
        assert!(policy[THRESHOLD] == START[THRESHOLD] || *workload == 2, "{policy:?}");
    }
}

#[test]
fn other_families_lead_where_no_step_does() {
    let island: Formula = |policy, workload| Ok(if workload == CHUNKS && policy[NETWORK] == 5 { 0.5 } else { 1.0 });
    let family = vec![256, 2, 0, 5, 0];
    assert_eq!(Imagined::new(island, 0.0, 0).best(), START);
    assert_eq!(Imagined::new(island, 0.0, 0).search(&[], std::slice::from_ref(&family)).0, [128, 16, 1 << 30, 5, 7]);
    assert_eq!(Imagined::new(island, 0.0, 0).search(std::slice::from_ref(&family), &[]).0, family);
}

#[test]
fn one_kind_of_sort_does_not_pay_for_another() {
    let trade: Formula = |policy, workload| {
        Ok(match (policy[NETWORK] == 5 && policy[GROUP] == 1024, workload == CHUNKS) {
            (true, true) => 0.3,
            (true, false) => 1.05,
            (false, _) => 1.0,
        })
    };
    assert_eq!(Imagined::new(trade, 0.0, 0).search(&[vec![1024, 2, 0, 5, 0]], &[]).0, START);
}

#[test]
fn a_slow_candidate_never_meets_the_larger_workloads() {
    let mut lab = Imagined::new(|policy, _| Ok(if policy[GROUP] == 64 { 50.0 } else { 1.0 }), 0.0, 0);
    lab.best();
    let met: HashSet<_> =
        lab.timed.iter().filter(|(policy, _)| policy[GROUP] == 64).map(|&(_, workload)| workload).collect();
    assert_eq!(met, [0].into());
}

#[test]
fn a_wrong_result_is_never_kept_however_fast() {
    let faulty: Formula = |policy, workload| {
        ensure!(policy[GROUP] != 512 || workload != 2, "WRONG RESULT");
        landscape(policy, workload)
    };
    let (best, ending, faults) = Imagined::new(faulty, 0.0, 0).search(&[], &[]);
    assert_eq!((best[GROUP], best[NETWORK], ending.unwrap()), (256, 4, Ending::Exhausted));
    assert!(faults[0].contains("tile.group=512") && faults[0].contains("WRONG RESULT"), "{faults:?}");
}

#[test]
fn a_policy_that_would_fail_other_sorts_is_not_tried() {
    let mut lab = Imagined { serves: |policy| policy[NETWORK] < 3, ..Imagined::new(landscape, 0.0, 0) };
    assert_eq!(lab.best()[NETWORK], 2);
}

#[test]
fn a_lost_device_ends_the_search() {
    let (best, ending, _) = Imagined::new(|_, _| anyhow::bail!("device lost"), 0.0, 0).search(&[], &[]);
    assert_eq!((best, ending.unwrap_err().to_string()), (START.into(), "device lost".into()));
}

#[test]
fn stopping_at_any_time_keeps_the_best_so_far() {
    let total =
        |policy: &PolicyValues| (0..KEYS.len()).map(|workload| landscape(policy, workload).unwrap()).product::<f64>();
    let mut last = total(&START.into());
    for most_timings in (0..=60).step_by(2) {
        let mut lab = Imagined { most_timings, ..Imagined::new(landscape, 0.0, 0) };
        let (best, ending, _) = lab.search(&[], &[]);
        assert_eq!((ending.unwrap(), lab.timed.len()), (Ending::Stopped, most_timings));
        assert!(total(&best) <= last, "{best:?} after {most_timings} timings");
        last = total(&best);
    }
    assert!(last < total(&START.into()));
}

#[test]
fn steps_take_every_real_field_to_both_ends_by_legal_values() {
    let (fields, policies) = (workbench::fields(), workbench::family_policies());
    let moves = moves::all(&fields, &[], &policies);
    for (position, field) in fields.iter().enumerate() {
        for (direction, end) in [(Direction::Up, field.range.end()), (Direction::Down, field.range.start())] {
            let step = Move::Step(vec![(position, direction)]);
            assert!(moves.contains(&step), "{}", field.name);
            let walk: Vec<_> =
                std::iter::successors(Some(policies[0].clone()), |policy| step.applied(&fields, policy)).collect();
            for policy in &walk {
                vksort::Tuning::default().set(field.name, policy[position]).unwrap();
            }
            assert_eq!(walk[walk.len() - 1][position], *end, "{}", field.name);
        }
    }
}

#[test]
fn odd_items_stay_odd_or_become_a_power_of_two() {
    let fields = [fields().remove(GROUP), Field { name: "tile.items", range: 2..=16, only_powers_of_two: false }];
    let moves = moves::all(&fields, &[], &[]);
    let neighbours =
        |items| -> Vec<_> { moves.iter().filter_map(|it| it.applied(&fields, &vec![256, items])).collect() };
    assert_eq!(neighbours(11)[2..], [[256, 13], [256, 9], [512, 5], [128, 16]]);
    assert_eq!(neighbours(4)[2..], [[256, 5], [256, 3], [512, 2], [128, 8]]);
    let is_legal = |items: &u32| items % 2 == 1 || items.is_power_of_two();
    for items in (2..=16).filter(is_legal) {
        assert!(neighbours(items).iter().all(|tile| is_legal(&tile[ITEMS])), "from {items}");
    }
}
