//! What a caller asks of a sort. It holds on every device.
#![forbid(unsafe_code)]

pub(crate) mod key;
mod options;
mod sort;

pub use options::{Count, CountSource, Destination, FloatOrder, KeyType, KeyWord, Layout, Order, Payload, Segments};
pub(crate) use sort::check_bit_range;
pub use sort::{MAX_CAPACITY, SortDesc};
