//! What an engine would have of its own: handles that destroy themselves, descriptor sets and compute pipelines.

pub mod compute;
pub mod owned;
