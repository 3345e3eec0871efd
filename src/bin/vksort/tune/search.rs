//! The search: tries small changes to the best policy so far, and keeps one only if it wins by more than the noise.
//!
//! `PolicyValues` are a policy's numbers, in the order of its fields.
//! A gain is the logarithm of the ratio of two times, so 0.01 is about 1%.

use super::moves::{Move, settings};
use super::workloads::Kind;
use anyhow::Result;
use std::collections::{HashMap, VecDeque};
use vksort::workbench::{Field, PolicyValues};

/// A candidate that takes 1.5 times as long on one workload is not run on larger ones, which could trip a watchdog.
const HOPELESS_GAIN: f64 = -0.4;
/// The least gain worth keeping on one workload. The mean of several is more certain, so it needs less.
const LEAST_GAIN: f64 = 0.02;
/// How often a winner is timed again, and by how many standard errors it must then win.
/// One in two hundred candidates that are no faster passes that by chance.
const ROUNDS: usize = 6;
const STANDARD_ERRORS: f64 = 4.0;
/// Another program may have used the GPU, so a gain that the noise hid gets more trials.
const MOST_TRIALS: u32 = 3;

/// A legal policy, and for each workload a fingerprint of the plan that it gives.
#[derive(Clone)]
pub struct Planned {
    pub policy: PolicyValues,
    pub plans: Vec<u64>,
}

/// What the search needs of a device. A workload is named by its position in a list that starts with the smallest.
pub trait Lab {
    fn kind(&self, workload: usize) -> Kind;
    /// Lowers the fields that conflict with others, and plans the workloads. `None` if the policy is illegal even then.
    fn plan(&mut self, policy: &PolicyValues) -> Option<Planned>;
    /// Whether a planned policy also serves the sorts that are not timed.
    fn serves_all_sorts(&mut self, policy: &PolicyValues) -> bool;
    /// How many pipelines these workloads would compile.
    fn new_pipelines(&mut self, policy: &PolicyValues, workloads: &[usize]) -> usize;
    /// Starts to compile them.
    fn compile_ahead(&mut self, policy: &PolicyValues, workloads: &[usize]);
    fn has_idle_compilers(&self) -> bool;
    /// The time of one sort. A wrong result is an error.
    fn time(&mut self, policy: &PolicyValues, workload: usize) -> Result<f64>;
    fn must_stop(&self) -> bool;
    fn tell(&self, event: Event<'_>);
}

/// Each holds the settings in which the candidate differs from the best policy.
pub enum Event<'a> {
    Trying(&'a str),
    Kept { settings: &'a str, gain: f64, workloads: usize },
}

#[derive(Debug, PartialEq, Eq)]
pub enum Ending {
    /// No neighbour of the best policy is left to try.
    Exhausted,
    Stopped,
}

pub struct Search<'a, L> {
    lab: &'a mut L,
    fields: &'a [Field],
    pub best: Planned,
    pub trials: u32,
    pub changes: u32,
    /// Candidates that failed to run, or gave a wrong result.
    pub faults: Vec<String>,
    trials_left: HashMap<Comparison, u32>,
}

/// The workloads that two policies plan differently, each with its two fingerprints.
/// The lesser fingerprint is first, so that undoing a change counts as the same comparison.
type Comparison = Vec<(usize, u64, u64)>;

struct Candidate {
    planned: Planned,
    comparison: Comparison,
    /// The workloads whose plan it changes. No other is timed.
    workloads: Vec<usize>,
}

impl<'a, L: Lab> Search<'a, L> {
    pub fn new(lab: &'a mut L, fields: &'a [Field], start: Planned) -> Self {
        Self { lab, fields, best: start, trials: 0, changes: 0, faults: Vec::new(), trials_left: HashMap::new() }
    }

    /// An error means that the best policy itself no longer runs, as on a lost device.
    pub fn run(&mut self, moves: &[Move]) -> Result<Ending> {
        while let Some(mut queue) = self.cheapest_first(moves) {
            if queue.is_empty() {
                return Ok(Ending::Exhausted);
            }
            while let Some(next) = queue.pop_front().filter(|_| !self.lab.must_stop()) {
                let Some(candidate) = self.candidate(next) else { continue };
                self.lab.compile_ahead(&candidate.planned.policy, &candidate.workloads);
                self.look_ahead(&queue);
                if self.try_out(candidate)? {
                    // A step that helped may help again.
                    queue.push_front(next);
                }
            }
        }
        Ok(Ending::Stopped)
    }

    /// The moves that lead to an untried candidate. Whole policies come first, and then the moves that
    /// need the least compiling.
    /// `None` if the search must stop.
    fn cheapest_first<'m>(&mut self, moves: &'m [Move]) -> Option<VecDeque<&'m Move>> {
        let mut priced = Vec::new();
        for next in moves {
            if self.lab.must_stop() {
                return None;
            }
            let Some(Candidate { planned, workloads, .. }) = self.candidate(next) else { continue };
            let price = self.lab.new_pipelines(&planned.policy, &workloads) as f64 / workloads.len() as f64;
            priced.push((if matches!(next, Move::Adopt(_)) { -1.0 } else { price }, next));
        }
        priced.sort_by(|one, other| one.0.total_cmp(&other.0));
        Some(priced.into_iter().map(|(_, next)| next).collect())
    }

    /// Most candidates lose, so the next ones can be compiled as if this one will.
    fn look_ahead(&mut self, queue: &VecDeque<&Move>) {
        for next in queue {
            if !self.lab.has_idle_compilers() {
                return;
            }
            if let Some(Candidate { planned, workloads, .. }) = self.candidate(next) {
                self.lab.compile_ahead(&planned.policy, &workloads);
            }
        }
    }

    /// Repeats a move until it changes a plan, since a threshold may be far from any workload.
    fn candidate(&mut self, next: &Move) -> Option<Candidate> {
        let mut policy = self.best.policy.clone();
        let planned = loop {
            policy = next.applied(self.fields, &policy)?;
            let planned = self.lab.plan(&policy)?;
            if planned.plans != self.best.plans {
                break planned;
            }
        };
        let pairs = self.best.plans.iter().zip(&planned.plans).enumerate().filter(|(_, (old, new))| old != new);
        let comparison: Comparison =
            pairs.map(|(workload, (&old, &new))| (workload, old.min(new), old.max(new))).collect();
        let workloads = comparison.iter().map(|&(workload, ..)| workload).collect();
        let is_due = self.trials_left.get(&comparison) != Some(&0) && self.lab.serves_all_sorts(&planned.policy);
        is_due.then_some(Candidate { planned, comparison, workloads })
    }

    /// Returns whether it is the best policy now.
    fn try_out(&mut self, Candidate { planned, comparison, workloads }: Candidate) -> Result<bool> {
        let settings = settings(self.fields, &self.best.policy, &planned.policy);
        self.lab.tell(Event::Trying(&settings));
        let left = self.trials_left.insert(comparison.clone(), 0).unwrap_or(MOST_TRIALS) - 1;
        self.trials += 1;
        // A candidate can pass the first round by luck, so only the later rounds decide whether it is kept.
        let mut gain = 0.0;
        for rounds in [1, ROUNDS] {
            let Some(gains) = self.race(&planned.policy, &workloads, rounds)? else { return Ok(false) };
            let kinds: Vec<_> = workloads.iter().map(|&workload| self.lab.kind(workload)).collect();
            gain = match verdict(&gains, &kinds) {
                Verdict::Gains(gain) => gain,
                Verdict::Loses => return Ok(false),
                Verdict::TooNoisy => {
                    self.trials_left.insert(comparison, left);
                    return Ok(false);
                }
            };
        }
        self.lab.tell(Event::Kept { settings: &settings, gain, workloads: workloads.len() });
        self.best = planned;
        self.changes += 1;
        Ok(true)
    }

    /// For each workload, the gain of each round. `None` if the candidate dropped out, or the search must stop.
    fn race(&mut self, policy: &PolicyValues, workloads: &[usize], rounds: usize) -> Result<Option<Vec<Vec<f64>>>> {
        let mut all = Vec::new();
        for &workload in workloads {
            let mut gains = Vec::new();
            let mut slow_rounds = 0;
            while gains.len() < rounds {
                let Some(gain) = self.gain(policy, workload, gains.len() % 2 == 0)? else { return Ok(None) };
                if gain > HOPELESS_GAIN {
                    gains.push(gain);
                    continue;
                }
                // One slow round may be the fault of another program on the GPU.
                slow_rounds += 1;
                if slow_rounds == 2 {
                    return Ok(None);
                }
            }
            all.push(gains);
        }
        Ok(Some(all))
    }

    /// Times the two policies back to back, so that a drifting clock moves both.
    fn gain(&mut self, policy: &PolicyValues, workload: usize, candidate_first: bool) -> Result<Option<f64>> {
        if self.lab.must_stop() {
            return Ok(None);
        }
        let early = candidate_first.then(|| self.lab.time(policy, workload));
        let old = self.lab.time(&self.best.policy, workload)?;
        match early.unwrap_or_else(|| self.lab.time(policy, workload)) {
            Ok(new) => Ok(Some((old / new).ln())),
            Err(fault) => {
                self.faults.push(format!("with {}: {fault:#}", settings(self.fields, &self.best.policy, policy)));
                Ok(None)
            }
        }
    }
}

pub fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) = values.into_iter().fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

enum Verdict {
    Gains(f64),
    /// It gains too little, or one kind of sort gets slower.
    Loses,
    /// The gain does not stand out from the differences between rounds.
    TooNoisy,
}

fn verdict(gains: &[Vec<f64>], kinds: &[Kind]) -> Verdict {
    let least = |workloads: usize| LEAST_GAIN / (workloads as f64).sqrt();
    let rounds: Vec<_> = (0..gains[0].len()).map(|round| mean(gains.iter().map(|gains| gains[round]))).collect();
    let gain = mean(rounds.iter().copied());
    let variance = mean(rounds.iter().map(|round| (round - gain).powi(2)));
    let standard_error = (variance / (rounds.len() as f64 - 1.0).max(1.0)).sqrt();
    let pays = |kind: &Kind| {
        let own: Vec<_> = gains.iter().zip(kinds).filter(|(_, other)| *other == kind).map(|(gains, _)| gains).collect();
        mean(own.iter().copied().flatten().copied()) < -least(own.len())
    };
    if gain <= least(gains.len()) || kinds.iter().any(pays) {
        Verdict::Loses
    } else if gain > STANDARD_ERRORS * standard_error {
        Verdict::Gains(gain)
    } else {
        Verdict::TooNoisy
    }
}
