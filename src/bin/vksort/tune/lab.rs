//! The search's laboratory on a real device: plans policies, compiles them, times them and checks their results.

use super::compiler::Compiler;
use super::search::{Event, Lab, Planned};
use super::table;
use super::workloads::{Kind, with_stored_keys};
use crate::bench::case::Case;
use crate::device::is_gpu;
use crate::outputs::Interrupts;
use crate::progress::Progress;
use crate::stopwatch::{LONGEST_SORT, Stopwatch};
use anyhow::{Context as _, Result};
use std::collections::{HashMap, HashSet};
use std::time::Duration;
use vksort::headless::Context;
use vksort::workbench::{self, PlannedPipeline, PolicyValues, Sorters};
use vksort::{SortDesc, Sorter};

/// A workload shrinks until this many of its sorts fit into the run's time: 4 ms each in two minutes.
const SORTS_IN_BUDGET: u32 = 30_000;
/// One timing repeats a sort about this often, and for at least `SHORTEST_SPAN`.
const REPEATS: f64 = 16.0;
const SHORTEST_SPAN: Duration = Duration::from_millis(3);
/// A candidate must also plan each workload at these sizes, with hardly more scratch than the starting policy needs.
const UNTIMED_CAPACITIES: [u32; 3] = [1 << 24, 1 << 26, 1 << 28];

pub struct Workload {
    pub case: Case,
    pub desc: SortDesc,
    span: Duration,
}

struct Known {
    planned: Planned,
    sorter: Sorter,
    serves_all_sorts: Option<bool>,
}

pub struct GpuLab<'a> {
    pub workloads: Vec<Workload>,
    context: &'a Context,
    progress: &'a Progress,
    interrupts: Option<Interrupts>,
    compiler: Compiler,
    stopwatch: Stopwatch<'a>,
    loaded: Option<usize>,
    sorters: Sorters<'a>,
    /// The key is the policy after it was fitted to the device.
    known: HashMap<PolicyValues, Known>,
    /// Maps each policy that the search asked for to its fitted form, or to `None` if it is illegal.
    fitted: HashMap<PolicyValues, Option<PolicyValues>>,
    /// Workloads and plans whose result was found right.
    checked: HashSet<(usize, u64)>,
}

impl<'a> GpuLab<'a> {
    /// Fits the cases to the device's speed, and checks them with the context's own policy.
    pub fn new(context: &'a Context, cases: &[Case], progress: &'a Progress) -> Result<Self> {
        // A software driver is timed on the very cores that would compile.
        let threads = if is_gpu(context) { rayon::current_num_threads().saturating_sub(1).max(1) } else { 0 };
        let mut lab = Self {
            workloads: Vec::new(),
            context,
            progress,
            interrupts: None,
            compiler: Compiler::new(threads)?,
            stopwatch: Stopwatch::new(context)?,
            loaded: None,
            sorters: Sorters::new(context),
            known: HashMap::new(),
            fitted: HashMap::new(),
            checked: HashSet::new(),
        };
        let sorter = context.sorter();
        cases.iter().flat_map(|case| pipelines(sorter, &case.desc)).for_each(|pipeline| lab.compiler.order(pipeline));
        for case in cases {
            progress.show(format_args!("preparing {case}"));
            lab.add(case).with_context(|| format!("{case} fails before any tuning"))?;
        }
        let policy = lab.learn(sorter.clone())?;
        lab.checked.extend(lab.known[&policy].planned.plans.iter().copied().enumerate());
        Ok(lab)
    }

    fn add(&mut self, case: &Case) -> Result<()> {
        let case = self.stopwatch.fitted(case, (self.progress.budget / SORTS_IN_BUDGET).min(LONGEST_SORT))?;
        // On a slow device, several sizes of one workload shrink to nearly the same.
        let is_twin = |Workload { case: other, .. }: &Workload| {
            (&other.name, other.parameter) == (&case.name, case.parameter)
                && other.keys.max(case.keys) / 3 < other.keys.min(case.keys) / 2
        };
        if self.workloads.iter().any(is_twin) {
            return Ok(());
        }
        let case = with_stored_keys(case);
        self.stopwatch.load(&case)?;
        let microseconds = self.stopwatch.time(self.context.sorter(), SHORTEST_SPAN)?;
        self.stopwatch.check()?;
        let span = Duration::from_secs_f64(REPEATS * microseconds / 1e6).clamp(SHORTEST_SPAN, LONGEST_SORT);
        self.workloads.push(Workload { case, desc: self.stopwatch.desc()?, span });
        Ok(())
    }

    /// Plans the workloads with this sorter and remembers the plans. Returns the sorter's policy.
    fn learn(&mut self, sorter: Sorter) -> vksort::Result<PolicyValues> {
        let policy = workbench::policy_of(&sorter);
        if !self.known.contains_key(&policy) {
            let plans = self.workloads.iter().map(|workload| workbench::fingerprint(&sorter, &workload.desc));
            let planned = Planned { policy: policy.clone(), plans: plans.collect::<vksort::Result<_>>()? };
            self.known.insert(policy.clone(), Known { planned, sorter, serves_all_sorts: None });
        }
        Ok(policy)
    }

    pub fn stop_on(&mut self, interrupts: Interrupts) {
        self.interrupts = Some(interrupts);
    }

    /// Frees the cores for a last, quiet timing.
    pub fn stop_compiling(&mut self) {
        self.progress.show("timing before and after");
        self.compiler.cancel();
    }

    pub fn start(&self) -> Planned {
        self.known[&workbench::policy_of(self.context.sorter())].planned.clone()
    }

    /// `policy` must come from a `Planned`.
    pub fn sorter(&self, policy: &PolicyValues) -> &Sorter {
        &self.known[policy].sorter
    }

    fn pipelines(&self, policy: &PolicyValues, workloads: &[usize]) -> Vec<PlannedPipeline> {
        workloads.iter().flat_map(|&workload| pipelines(self.sorter(policy), &self.workloads[workload].desc)).collect()
    }

    fn time_and_check(&mut self, policy: &PolicyValues, index: usize) -> Result<f64> {
        let (workload, Known { planned, sorter, .. }) = (&self.workloads[index], &self.known[policy]);
        if self.loaded.take() != Some(index) {
            self.stopwatch.load(&workload.case)?;
        }
        self.loaded = Some(index);
        let needed = pipelines(sorter, &workload.desc);
        while needed.iter().any(|pipeline| self.compiler.is_pending(pipeline)) {
            // An idle GPU would lower its clocks.
            self.stopwatch.time(self.context.sorter(), LONGEST_SORT)?;
        }
        let microseconds = self.stopwatch.time(sorter, workload.span)?;
        let plan = (index, planned.plans[index]);
        if !self.checked.contains(&plan) {
            self.stopwatch.check()?;
            self.checked.insert(plan);
        }
        Ok(microseconds)
    }
}

/// Empty if the sort cannot be planned. That error is reported when the sort is prepared.
fn pipelines(sorter: &Sorter, desc: &SortDesc) -> Vec<PlannedPipeline> {
    workbench::planned_pipelines(sorter, desc).unwrap_or_default()
}

/// Whether `new` plans the sort if `old` does, in hardly more scratch.
fn serves_as_well(new: &Sorter, old: &Sorter, desc: &SortDesc) -> bool {
    let Ok(old) = old.scratch(desc) else { return true };
    new.scratch(desc).is_ok_and(|new| new.size() <= old.size() + old.size() / 20 + (1 << 20))
}

impl Lab for GpuLab<'_> {
    fn kind(&self, workload: usize) -> Kind {
        Kind::of(&self.workloads[workload].desc)
    }

    fn plan(&mut self, policy: &PolicyValues) -> Option<Planned> {
        if !self.fitted.contains_key(policy) {
            let fitted = self.sorters.fitted(policy).and_then(|sorter| self.learn(sorter));
            self.fitted.insert(policy.clone(), fitted.ok());
        }
        self.fitted[policy].as_ref().map(|policy| self.known[policy].planned.clone())
    }

    fn serves_all_sorts(&mut self, policy: &PolicyValues) -> bool {
        let Some(Known { sorter, serves_all_sorts, .. }) = self.known.get_mut(policy) else { return false };
        *serves_all_sorts.get_or_insert_with(|| {
            let grown = |desc: SortDesc| UNTIMED_CAPACITIES.map(|keys| desc.with_capacity(keys));
            let mut descs = self.workloads.iter().flat_map(|workload| grown(workload.desc));
            workbench::fits_every_kernel(sorter)
                && descs.all(|desc| serves_as_well(sorter, self.context.sorter(), &desc))
        })
    }

    fn new_pipelines(&mut self, policy: &PolicyValues, workloads: &[usize]) -> usize {
        let new = self.pipelines(policy, workloads).into_iter().filter(|pipeline| self.compiler.is_new(pipeline));
        new.map(|pipeline| pipeline.id()).collect::<HashSet<_>>().len()
    }

    fn compile_ahead(&mut self, policy: &PolicyValues, workloads: &[usize]) {
        self.pipelines(policy, workloads).into_iter().for_each(|pipeline| self.compiler.order(pipeline));
    }

    fn has_idle_compilers(&self) -> bool {
        self.compiler.is_idle()
    }

    fn time(&mut self, policy: &PolicyValues, workload: usize) -> Result<f64> {
        self.time_and_check(policy, workload).with_context(|| self.workloads[workload].case.to_string())
    }

    fn must_stop(&self) -> bool {
        let for_the_table = self.workloads.iter().map(|workload| workload.span).sum::<Duration>() * table::TIMINGS;
        self.progress.left() <= for_the_table
            || self.interrupts.as_ref().is_some_and(|interrupts| interrupts.check().is_err())
    }

    fn tell(&self, event: Event<'_>) {
        match event {
            Event::Trying(settings) => self.progress.show(settings),
            Event::Kept { settings, gain, workloads } => {
                let (percent, all) = (100.0 * gain.exp_m1(), self.workloads.len());
                self.progress.note(format_args!("{percent:.1}% faster on {workloads} of {all} workloads: {settings}"));
            }
        }
    }
}
