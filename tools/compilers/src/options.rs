//! The command line.

use crate::drivers::DRIVERS;
use crate::sorts::{self, Sort};
use anyhow::{Context, Result, ensure};
use clap::builder::PossibleValuesParser;
use clap::{Parser, ValueEnum};
use regex_lite::Regex;
use std::fmt;
use vksort::Tuning;

pub const METAL: &str = "metal";

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum FeatureSet {
    Recommended,
    None,
}

/// Compiles vksort's kernels with the drivers of GPUs that are not there, and holds them to their budgets.
#[derive(Parser)]
pub struct Options {
    /// Only these compilers
    #[arg(long, short, value_delimiter = ',', value_parser = compiler_names())]
    drivers: Vec<String>,
    /// Only the sorts whose names match, such as `^pairs/(whole|chunks-256)$`
    #[arg(long, short, value_name = "REGEX")]
    sorts: Option<Regex>,
    /// Only the pipelines whose names match
    #[arg(long, short, value_name = "REGEX")]
    pipelines: Option<Regex>,
    /// The device features to enable
    #[arg(long, short, value_delimiter = ',', default_value = "recommended,none")]
    pub features: Vec<FeatureSet>,
    /// Settings of `vksort::Tuning`
    #[arg(long, short, value_delimiter = ',', value_name = "NAME=VALUE")]
    tune: Vec<String>,
    /// Also prints each pipeline's specialization constants, and all that the driver counted
    #[arg(long, short)]
    pub verbose: bool,
    /// Runs as the worker for one driver, from this pipeline on
    #[arg(long, hide = true)]
    pub work_from: Option<usize>,
    /// The worker's budget for one pipeline
    #[arg(long, hide = true, default_value_t)]
    pub max_cpu_seconds: f64,
}

fn compiler_names() -> PossibleValuesParser {
    PossibleValuesParser::new(DRIVERS.iter().map(|driver| driver.name).chain([METAL]))
}

impl Options {
    pub fn wants_compiler(&self, name: &str) -> bool {
        self.drivers.is_empty() || self.drivers.iter().any(|driver| driver == name)
    }

    pub fn wants_pipeline(&self, name: &str) -> bool {
        self.pipelines.as_ref().is_none_or(|pattern| pattern.is_match(name))
    }

    /// Whether every module should be reached.
    pub fn is_whole_run(&self) -> bool {
        let is_filtered = !self.drivers.is_empty() || self.sorts.is_some() || self.pipelines.is_some();
        !is_filtered && self.tune.is_empty() && self.features.len() == FeatureSet::value_variants().len()
    }

    pub fn sorts(&self) -> Result<Vec<Sort>> {
        let is_wanted = |sort: &Sort| self.sorts.as_ref().is_none_or(|pattern| pattern.is_match(&sort.name));
        let (wanted, others): (Vec<_>, Vec<_>) = sorts::all().into_iter().partition(is_wanted);
        let names: Vec<_> = others.into_iter().map(|sort| sort.name).collect();
        ensure!(!wanted.is_empty(), "--sorts matches none of: {}", names.join(", "));
        Ok(wanted)
    }

    pub fn tuning(&self) -> Result<Tuning> {
        let mut tuning = Tuning::default();
        for setting in &self.tune {
            let parsed = setting.split_once('=').and_then(|(name, value)| Some((name, value.parse().ok()?)));
            let (name, value) = parsed.with_context(|| format!("--tune takes NAME=NUMBER, not {setting}"))?;
            tuning.set(name, value)?;
        }
        Ok(tuning)
    }
}

impl fmt::Display for FeatureSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Self::Recommended { "recommended" } else { "none" })
    }
}
