//! The long self-test: seeded random sorts over all features, from several threads.

mod load;
mod memory;
mod monitor;
mod trial;

use super::Verdict;
use super::facts::Facts;
use crate::device;
use anyhow::{Context as _, Result, anyhow};
use clap::{ArgGroup, Args};
use monitor::Monitor;
use serde_json::Value;
use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};
use trial::Trial;
use vksort::headless::{Context, ContextOptions};
use vksort::{KeyType, Payload, SortDesc};

/// The soak ends early after this many failures.
const MAX_FAILURES: usize = 10;

#[derive(Args)]
#[command(next_help_heading = "Soak (with --self-test)")]
#[command(group = ArgGroup::new("soak").multiple(true).requires("self_test"))]
pub struct SoakArgs {
    /// Run random sorts over all features for this long
    #[arg(long, group = "soak", value_name = "N", value_parser = crate::parse_seconds)]
    seconds: Option<Duration>,

    /// Run this many random sorts. With --seconds, the first limit ends the soak
    #[arg(long, group = "soak", value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    sorts: Option<u64>,

    /// Run only the case with this seed: once, or as long as --seconds or --sorts say
    #[arg(long, group = "soak", value_name = "SEED")]
    replay: Option<u64>,

    /// The seed of the first case; the others count up from it [default: random]
    #[arg(long, requires = "soak", conflicts_with = "replay")]
    seed: Option<u64>,

    /// The most keys in a sort
    #[arg(long, requires = "soak", value_name = "N", default_value_t = 1 << 22)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=i64::from(vksort::MAX_CAPACITY)))]
    max_keys: u32,

    /// Threads that make and check sorts [default: one for each core]
    #[arg(long, requires = "soak", value_name = "N")]
    threads: Option<NonZeroUsize>,

    /// Meanwhile keep the GPU busy from the queue of a second logical device
    #[arg(long, requires = "soak")]
    load: bool,
}

impl SoakArgs {
    pub fn is_wanted(&self) -> bool {
        self.seconds.is_some() || self.sorts.is_some() || self.replay.is_some()
    }
}

pub fn run(context: &Context, options: &ContextOptions, args: &SoakArgs) -> Result<Verdict> {
    let widest = SortDesc::new(args.max_keys, KeyType::U64).with_payload(Payload::Values64);
    context.sorter().scratch(&widest).context("--max-keys is more than the device takes")?;
    let second = args.load.then(|| device::open(options)).transpose()?;
    let soak = Soak::new(context, args);
    note!("soaking {} from seed {}", context.device_info().name(), soak.first_seed);
    let threads = args.threads.or(thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get);
    let (mut monitor, is_over) = (Monitor::new(&soak)?, AtomicBool::new(false));
    let load = thread::scope(|scope| {
        let load = second.as_ref().map(|second| scope.spawn(|| load::run(second, args.max_keys, &is_over)));
        let workers: Vec<_> = (0..threads).map(|_| scope.spawn(|| soak.work())).collect();
        while !workers.iter().all(|worker| worker.is_finished()) {
            monitor.update();
            thread::sleep(Duration::from_millis(50));
        }
        is_over.store(true, Relaxed);
        load.map(|thread| thread.join().unwrap_or_else(|cause| panic::resume_unwind(cause)))
    });

    let mut verdict = soak.verdict();
    monitor.finish(&mut verdict.facts);
    match load {
        Some(Ok(sorts)) => verdict.facts.add("load_sorts", sorts),
        Some(Err(error)) => verdict.failures.push(format!("the load failed: {error:#}")),
        None => {}
    }
    Ok(verdict)
}

struct Soak<'a> {
    context: &'a Context,
    args: &'a SoakArgs,
    first_seed: u64,
    max_sorts: u64,
    start: Instant,
    tally: Mutex<Tally>,
}

#[derive(Default)]
struct Tally {
    /// The seed and start of each unfinished case, by its number.
    running: BTreeMap<u64, (u64, Instant)>,
    sorts: u64,
    sorts_by_kind: BTreeMap<&'static str, u64>,
    keys: u64,
    largest_sort: u32,
    failures: Vec<Failure>,
}

struct Failure {
    seed: u64,
    error: anyhow::Error,
}

impl<'a> Soak<'a> {
    fn new(context: &'a Context, args: &'a SoakArgs) -> Self {
        Self {
            context,
            args,
            first_seed: args.replay.or(args.seed).unwrap_or_else(|| fastrand::u64(..1 << 48)),
            max_sorts: args.sorts.unwrap_or(if args.seconds.is_some() { u64::MAX } else { 1 }),
            start: Instant::now(),
            tally: Mutex::default(),
        }
    }

    fn tally(&self) -> MutexGuard<'_, Tally> {
        self.tally.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Runs cases until a limit is reached.
    fn work(&self) {
        while let Some((number, seed)) = self.take_case() {
            let trial = Trial::new(seed, self.args.max_keys);
            let result = panic::catch_unwind(AssertUnwindSafe(|| trial.run(self.context)));
            let result = result.unwrap_or_else(|_| Err(anyhow!("{trial}: it panicked")));
            let mut tally = self.tally();
            tally.running.remove(&number);
            tally.sorts += 1;
            *tally.sorts_by_kind.entry(trial.kind()).or_default() += 1;
            tally.keys += u64::from(trial.keys());
            tally.largest_sort = tally.largest_sort.max(trial.keys());
            tally.failures.extend(result.err().map(|error| Failure { seed, error }));
        }
    }

    /// The number and seed of the next case. The first always runs.
    fn take_case(&self) -> Option<(u64, u64)> {
        let mut tally = self.tally();
        let number = tally.sorts + tally.running.len() as u64;
        let is_late = number > 0 && self.args.seconds.is_some_and(|limit| self.start.elapsed() >= limit);
        if is_late || number >= self.max_sorts || tally.failures.len() >= MAX_FAILURES {
            return None;
        }
        let seed = self.args.replay.unwrap_or(self.first_seed.wrapping_add(number));
        tally.running.insert(number, (seed, Instant::now()));
        Some((number, seed))
    }

    /// How far the soak has come, from 0 to 1.
    fn progress(&self) -> f64 {
        let time = self.args.seconds.map_or(0.0, |limit| self.start.elapsed().div_duration_f64(limit));
        time.max(self.tally().sorts as f64 / self.max_sorts as f64).min(1.0)
    }

    fn verdict(&self) -> Verdict {
        let (tally, mut facts) = (self.tally(), Facts::default());
        facts.add("seed", self.first_seed);
        facts.add("seconds", (self.start.elapsed().as_secs_f64() * 10.0).round() / 10.0);
        facts.add("sorts", tally.sorts);
        facts.add("sorts_by_kind", tally.sorts_by_kind.clone().into_iter().collect::<Value>());
        facts.add("failed", tally.failures.len());
        facts.add("keys", tally.keys);
        facts.add("largest_sort", tally.largest_sort);
        let describe = |Failure { seed, error }: &Failure| {
            let replay = format!("vksort probe --self-test --replay {seed} --max-keys {}", self.args.max_keys);
            format!("seed {seed}: {error:#}\nTo replay it, with the same device options: {replay}\n")
        };
        Verdict { facts, failures: tally.failures.iter().map(describe).collect() }
    }
}
