//! What the tuner and the probe need of the library's inside. It is no part of the public API.

mod pipelines;
mod policies;

pub use pipelines::{PlannedPipeline, dispatched_pipelines, fingerprint, planned_pipelines, with_pipeline_statistics};
pub use policies::{
    Field, Origin, PolicyValues, Sorters, family_policies, fields, fits_every_kernel, measured_policies, origin,
    policy_of, profile_text,
};

/// The driver's name and version in its own words, or nothing if it does not tell.
pub fn driver(device: &crate::capabilities::report::Capabilities) -> &str {
    &device.driver
}
