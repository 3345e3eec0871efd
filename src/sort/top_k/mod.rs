//! The first k keys of each row. `classes.rs` says which algorithm takes which length and k.

pub(super) mod filter;
pub(super) mod radix_select;
pub(super) mod short;
