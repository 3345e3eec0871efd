//! The table of before and after, from timings that had no part in the search.

use super::lab::GpuLab;
use super::search::{Lab, Planned, mean};
use super::workloads::Kind;
use crate::bench::timer::median;
use anyhow::Result;
use std::fmt::Write;

const ROUNDS: usize = 5;
/// How often each workload is timed.
pub const TIMINGS: u32 = 2 * ROUNDS as u32;

pub fn measure(lab: &mut GpuLab, start: &Planned, best: &Planned) -> Result<String> {
    lab.stop_compiling();
    let mut table = String::new();
    let mut line = |name: &str, [before, after, speedup]: [&str; 3]| {
        writeln!(table, "{name:36} {before:>10} {after:>10} {speedup:>8}")
    };
    line("workload/keys/parameter", ["before_us", "after_us", "speedup"])?;
    let mut gains = Vec::new();
    for workload in 0..lab.workloads.len() {
        let is_same = start.plans[workload] == best.plans[workload];
        let (mut before, mut after) = ([0.0; ROUNDS], [0.0; ROUNDS]);
        for (before, after) in before.iter_mut().zip(&mut after) {
            *before = lab.time(&start.policy, workload)?;
            *after = if is_same { *before } else { lab.time(&best.policy, workload)? };
        }
        let (before, after) = (median(&mut before), median(&mut after));
        let speedup = if is_same { "same".into() } else { format!("{:.2}", before / after) };
        line(&lab.workloads[workload].case.to_string(), [&format!("{before:.1}"), &format!("{after:.1}"), &speedup])?;
        gains.push((lab.kind(workload), (before / after).ln()));
    }
    for (kind, name) in Kind::NAMED {
        let own: Vec<_> = gains.iter().filter(|(other, _)| *other == kind).map(|&(_, gain)| gain).collect();
        if !own.is_empty() {
            line(&format!("geometric mean of {name}"), ["", "", &format!("{:.2}", mean(own).exp())])?;
        }
    }
    Ok(table)
}
