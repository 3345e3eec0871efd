//! `--registers`: what the driver's compiler gave each pipeline, and whether that costs a hot one any workgroups.

use super::case::Case;
use anyhow::{Context as _, Result};
use std::collections::btree_map::{BTreeMap, Entry};
use vksort::workbench::{self, PlannedPipeline};
use vksort::{KeyType, SortDesc, Sorter};

/// The name of the count in NVIDIA's driver. Only its multiprocessors are modelled here.
const NVIDIA_REGISTERS: &str = "Register Count";
/// A dispatch is hot if it takes this long, and this share of its sort. A shorter one mostly waits for memory.
const HOT_MICROSECONDS: f64 = 15.0;
const HOT_SHARE: f64 = 0.15;
/// With no more workgroups than this, hardly any multiprocessor gets a second one.
const FEW_WORKGROUPS: u32 = 160;

/// The workgroups whose registers fit a multiprocessor. Each of its four quarters has 16,384 for its subgroups of 32
/// invocations, and gives them to an invocation in eights.
fn fitting_workgroups(registers: u32, invocations: u32) -> u32 {
    let subgroups_per_quarter = 16_384 / (32 * registers.max(1).next_multiple_of(8));
    4 * subgroups_per_quarter / invocations.div_ceil(32)
}

struct Pipeline {
    name: String,
    /// Under the driver's own names.
    registers: Vec<String>,
    /// The workgroups that fit a multiprocessor, and those that the policy intends.
    workgroups: Option<[u32; 2]>,
    /// The first case in which it was hot.
    hot_in: Option<String>,
}

impl Pipeline {
    fn new(planned: &PlannedPipeline) -> Result<Self> {
        let statistics = planned.statistics()?;
        let counts_registers = |name: &str| ["register", "gpr"].iter().any(|word| name.to_lowercase().contains(word));
        let registers = statistics.iter().filter(|(name, _)| counts_registers(name));
        let workgroups = statistics.get(NVIDIA_REGISTERS).map(|&registers| {
            [fitting_workgroups(registers as u32, planned.invocations()), planned.intended_workgroups()]
        });
        let registers = registers.map(|(name, count)| format!("{name} {count}")).collect();
        Ok(Self { name: planned.name(), registers, workgroups, hot_in: None })
    }

    fn line(&self) -> String {
        let verdict = match (self.workgroups, &self.hot_in) {
            (Some([fit, intended]), Some(case)) if fit < intended => {
                format!(", MISS: {fit} of {intended} intended workgroups fit, and it is hot in {case}")
            }
            (Some([fit, intended]), _) => format!(", {} of {intended} intended workgroups fit", fit.min(intended)),
            (None, _) => String::new(),
        };
        format!("{}: {}{verdict}", self.name, self.registers.join(", "))
    }
}

/// The pipelines that the cases have dispatched.
#[derive(Default)]
pub struct Registers(BTreeMap<u64, Pipeline>);

impl Registers {
    /// Fails before any case has run, if the driver tells nothing.
    pub fn check_driver(sorter: &Sorter) -> Result<()> {
        let planned = workbench::planned_pipelines(sorter, &SortDesc::new(2, KeyType::U32))?;
        planned
            .iter()
            .try_for_each(|pipeline| pipeline.statistics().map(drop))
            .context("--registers has nothing to show")
    }

    /// Takes the time of each of a sort's dispatches. Returns the least share of its intended workgroups that a hot
    /// one fits, if there is one.
    pub fn add(
        &mut self,
        case: &Case,
        sorter: &Sorter,
        (desc, count): (&SortDesc, u32),
        phases: &[(&str, f64)],
    ) -> Result<Option<f64>> {
        let least_hot = HOT_MICROSECONDS.max(HOT_SHARE * phases.iter().map(|(_, time)| time).sum::<f64>());
        let mut shares = Vec::new();
        for ((planned, groups), &(_, time)) in workbench::dispatched_pipelines(sorter, desc, count)?.iter().zip(phases)
        {
            let pipeline = match self.0.entry(planned.id()) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(place) => place.insert(Pipeline::new(planned)?),
            };
            if time >= least_hot && groups.is_none_or(|groups| groups > FEW_WORKGROUPS) {
                pipeline.hot_in.get_or_insert_with(|| case.to_string());
                shares.extend(pipeline.workgroups.map(|[fit, intended]| f64::from(fit) / f64::from(intended)));
            }
        }
        Ok(shares.into_iter().reduce(f64::min).map(|share| share.min(1.0)))
    }

    /// A line for each pipeline.
    pub fn summary(&self) -> Vec<String> {
        let mut lines: Vec<_> = self.0.values().map(Pipeline::line).collect();
        lines.sort();
        lines
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_65th_register_costs_a_workgroup_of_512() {
        assert_eq!([32, 40, 64, 65, 128].map(|registers| fitting_workgroups(registers, 512)), [4, 3, 2, 1, 1]);
        assert_eq!([96, 97].map(|registers| fitting_workgroups(registers, 128)), [5, 4]);
    }

    #[test]
    fn only_a_hot_pipeline_that_loses_a_workgroup_is_a_miss() {
        let is_miss = |workgroups, hot_in: Option<&str>| {
            let hot_in = hot_in.map(String::from);
            Pipeline { name: "Finish".into(), registers: Vec::new(), workgroups, hot_in }.line().contains("MISS")
        };
        assert!(is_miss(Some([1, 2]), Some("sort")));
        assert!(!is_miss(Some([1, 2]), None) && !is_miss(Some([2, 2]), Some("sort")) && !is_miss(None, Some("sort")));
    }
}
