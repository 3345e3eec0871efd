//! What a physical device reports about itself, and what follows from that before any object is made on it.

pub(crate) mod drivers;
pub(crate) mod features;
pub(crate) mod recommendation;
pub(crate) mod report;
pub(crate) mod subgroups;
