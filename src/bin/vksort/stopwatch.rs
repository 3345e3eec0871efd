//! Times sorts one at a time with the benchmark's parts, at sizes that suit the device.

use crate::bench::arena::Arena;
use crate::bench::case::Case;
use crate::bench::check::check;
use crate::bench::subject::Subject;
use crate::bench::timer::Timer;
use anyhow::{Context as _, Result};
use std::time::Duration;
use vksort::headless::Context;
use vksort::{SortDesc, Sorter};

/// A hundredth of the two seconds after which Windows resets a GPU.
pub const LONGEST_SORT: Duration = Duration::from_millis(20);
/// The size to start from. Any device sorts twice as many long before its watchdog fires.
const FIRST_KEYS: u32 = 1 << 13;
/// No sort has more than eight times the keys of one that was timed.
const MOST_DOUBLINGS: u32 = 3;

pub struct Stopwatch<'a> {
    context: &'a Context,
    arena: Arena<'a>,
    timer: Timer<'a>,
    loaded: Option<(Case, SortDesc)>,
}

impl<'a> Stopwatch<'a> {
    pub fn new(context: &'a Context) -> Result<Self> {
        Ok(Self { context, arena: Arena::new(context), timer: Timer::new(context)?, loaded: None })
    }

    /// Puts a case's input on the GPU.
    pub fn load(&mut self, case: &Case) -> Result<()> {
        self.loaded = None;
        let desc = self.arena.load(case)?;
        self.loaded = Some((case.clone(), desc));
        Ok(())
    }

    /// The loaded case's complete description.
    pub fn desc(&self) -> Result<SortDesc> {
        Ok(self.loaded.as_ref().context("no case is loaded")?.1)
    }

    /// The microseconds of the loaded sort, from repeating it for about `span`.
    pub fn time(&mut self, sorter: &Sorter, span: Duration) -> Result<f64> {
        let (case, desc) = self.loaded.as_ref().context("no case is loaded")?;
        let (subject, _) = Subject::new(self.context, sorter, case, desc, &mut self.arena)?;
        // A coarse clock may show no time at all, and times get divided.
        Ok(self.timer.time(&self.arena, &subject, span)?.gpu_microseconds.max(0.01))
    }

    /// Checks the result of the last `time` on the CPU.
    pub fn check(&mut self) -> Result<()> {
        check(&self.desc()?, &self.arena.download()?).context("WRONG RESULT")
    }

    /// The case, halved until it takes at most about `limit` and the device can bind it. It grows from a small one.
    pub fn fitted(&mut self, case: &Case, limit: Duration) -> Result<Case> {
        let sorter = self.context.sorter();
        let halved = |halvings: u32| case.clone().shrunk_to(case.desc.capacity() >> halvings);
        let most = (case.desc.capacity() / FIRST_KEYS).max(1).ilog2();
        let least = (0..most).find(|&halvings| sorter.scratch(&halved(halvings).desc).is_ok()).unwrap_or(most);
        let microseconds = |halvings| {
            self.load(&halved(halvings))?;
            self.time(sorter, Duration::ZERO)
        };
        Ok(halved(fewest_halvings(least, most, limit, microseconds)?))
    }
}

fn fewest_halvings(least: u32, most: u32, limit: Duration, mut time: impl FnMut(u32) -> Result<f64>) -> Result<u32> {
    let mut halvings = most;
    while halvings > least {
        let room = limit.as_secs_f64() * 1e6 / time(halvings)?;
        if room < 2.0 {
            break;
        }
        halvings -= (room.log2() as u32).min(MOST_DOUBLINGS).min(halvings - least);
    }
    Ok(halvings)
}

#[test]
fn no_sort_passes_the_limit_on_the_way_to_the_largest_that_keeps_it() {
    // The whole case's microseconds, the halvings that the device's bindings ask for, and those that are right.
    for (whole, least, right) in [(500.0, 0, 0), (500.0, 2, 2), (21e3, 0, 1), (3e6, 0, 8), (1e7, 0, 9)] {
        let time = |halvings| {
            let microseconds = whole / f64::from(1 << halvings);
            assert!(microseconds <= 20e3, "a sort of {microseconds} us");
            Ok(microseconds)
        };
        assert_eq!(fewest_halvings(least, 10, LONGEST_SORT, time).unwrap(), right);
    }
}
