//! What the tuner and the probe need of the library's inside. It is no part of the public API.

mod pipelines;
mod rows;

pub use pipelines::{PlannedPipeline, dispatched_pipelines, fingerprint, planned_pipelines, with_pipeline_statistics};
pub use rows::{
    Field, Origin, Row, Sorters, family_rows, fields, fits_every_kernel, measured_rows, origin, profile_text, row_of,
};

/// The driver's name and version in its own words, or nothing if it does not tell.
pub fn driver(device: &crate::capabilities::report::Capabilities) -> &str {
    &device.driver
}
