//! Policies as lists of numbers, and sorters that differ only in those.

use crate::context::device::{Device, PolicyOrigin};
use crate::error::{Error, Result};
use crate::headless::Context;
use crate::policy::{FIELDS, Family, Policy};
use crate::profile::TuningProfile;
use crate::sort::trial::check_with_plans;
use crate::sorter::Sorter;
use std::collections::HashMap;
use std::ops::RangeInclusive;

/// A value for each of the [`fields`].
pub type PolicyValues = Vec<u32>;

/// The families whose policies were timed, and on what.
const MEASURED: [(Family, &str); 1] = [(Family::Nvidia, "NVIDIA H100")];

/// One number of a policy. A tile has two: `NAME.group`, and then `NAME.items`.
#[derive(Clone)]
pub struct Field {
    pub name: &'static str,
    pub range: RangeInclusive<u32>,
    pub only_powers_of_two: bool,
}

pub fn fields() -> Vec<Field> {
    let public = |field: &crate::policy::Field| Field {
        name: field.name,
        range: field.legal.range.clone(),
        only_powers_of_two: field.legal.only_powers_of_two,
    };
    FIELDS.iter().map(public).collect()
}

fn values_of(mut policy: Policy) -> PolicyValues {
    FIELDS.iter().map(|field| *(field.place)(&mut policy)).collect()
}

pub fn policy_of(sorter: &Sorter) -> PolicyValues {
    values_of(sorter.device().policy)
}

/// The policies of real devices, before they are fitted to any.
pub fn family_policies() -> Vec<PolicyValues> {
    Family::ALL.into_iter().filter(|&family| family != Family::Tiny).map(|family| values_of(family.policy())).collect()
}

pub fn measured_policies() -> Vec<PolicyValues> {
    MEASURED.iter().map(|(family, _)| values_of(family.policy())).collect()
}

/// Whether a profile of this sorter's policy would be accepted.
pub fn fits_every_kernel(sorter: &Sorter) -> bool {
    check_with_plans(sorter.device().policy, &sorter.device().limits).is_ok()
}

pub fn profile_text(sorter: &Sorter, notes: &[String]) -> String {
    TuningProfile::text_of(sorter.capabilities(), sorter.device().policy, notes)
}

/// Where a sorter's policy came from.
pub struct Origin {
    pub family: String,
    pub has_profile: bool,
    /// The device on which the family's policy was timed.
    pub measured_on: Option<&'static str>,
    /// The fields that a tuning changed afterwards.
    pub overridden: Vec<&'static str>,
    /// The profile's fields that this release does not have.
    pub ignored: Vec<String>,
}

pub fn origin(sorter: &Sorter) -> Origin {
    let PolicyOrigin { family, stored, untuned } = &sorter.device().origin;
    let differences = policy_of(sorter).into_iter().zip(values_of(*untuned)).map(|(now, before)| now != before);
    Origin {
        family: format!("{family:?}").to_lowercase(),
        has_profile: stored.is_some(),
        measured_on: MEASURED.iter().find(|(measured, _)| measured == family).map(|(_, name)| *name),
        overridden: FIELDS
            .iter()
            .zip(differences)
            .filter(|(_, differs)| *differs)
            .map(|(field, _)| field.name)
            .collect(),
        ignored: stored.as_ref().map_or_else(Vec::new, |profile| profile.ignored.clone()),
    }
}

/// Makes a context's sorter anew with other policies. Those on the same subgroup path share their pipelines.
pub struct Sorters<'a> {
    context: &'a Context,
    /// By `lanes` and `fallback_lanes`.
    by_widths: HashMap<[u32; 2], Sorter>,
}

impl<'a> Sorters<'a> {
    pub fn new(context: &'a Context) -> Self {
        let Policy { lanes, fallback_lanes, .. } = context.sorter().device().policy;
        Self { context, by_widths: [([lanes, fallback_lanes], context.sorter().clone())].into() }
    }

    /// Fits the policy to itself and to the device, as a family's is. What is illegal even then is an error.
    /// The slower check of [`fits_every_kernel`] is left to the caller.
    pub fn fitted(&mut self, values: &[u32]) -> Result<Sorter> {
        let mut policy = self.context.sorter().device().policy;
        for (field, &value) in FIELDS.iter().zip(values) {
            *(field.place)(&mut policy) = field.legal.check(field.name, value).map_err(Error::InvalidArgument)?;
        }
        let sorter = self.with_widths([policy.lanes, policy.fallback_lanes])?;
        let device = sorter.device();
        let policy = policy.fitted(&device.limits).check(&device.limits)?;
        Ok(Sorter::on(Device { policy, ..device.clone() }, sorter.compiler.pipelines.clone()))
    }

    fn with_widths(&mut self, widths: [u32; 2]) -> Result<Sorter> {
        if let Some(sorter) = self.by_widths.get(&widths) {
            return Ok(sorter.clone());
        }
        let mut tuning = self.context.sorter().device().tuning.clone();
        tuning.set("lanes", widths[0])?.set("fallback_lanes", widths[1])?;
        let new = self.context.sorter_with_tuning(tuning)?;
        let twin = self.by_widths.values().find(|known| known.subgroup_path() == new.subgroup_path());
        let sorter = twin.cloned().unwrap_or(new);
        self.by_widths.insert(widths, sorter.clone());
        Ok(sorter)
    }
}
