//! lavapipe 22 silently ends an invocation's loops after 65,535 iterations in all.

use crate::common::oracle::case::Case;
use crate::common::oracle::internals::{CPU, GENERIC, TINY};
use crate::common::oracle::keys::Distribution;
use crate::common::{check_on, shared_context};
use crate::shapes::{keys, uniform, with_offsets};
use vksort::{KeyType, Layout, SortDesc};

/// Reversed keys and poor samples leave one bucket. If one workgroup of 64 invocations merged it, four keys to an
/// invocation at a time, its searches would take 512 * (9 + 10 + ... + 17) = 59,904 steps, and the loops around them
/// and the sort of the pieces more than the rest of the budget.
const LENGTH: u32 = 1 << 17;

#[test]
fn one_bucket_may_hold_a_whole_long_run() {
    let context = shared_context(&[("family", TINY), ("sample_poorly", 1)]);
    let case = Case::new(keys(LENGTH), Distribution::Reversed, 0);
    check_on(context, &case);
    check_on(context, &with_offsets(case, &[1, LENGTH]));
}

#[test]
#[ignore = "takes minutes on lavapipe"]
fn millions_of_keys_with_poor_samples() {
    for family in [CPU, GENERIC] {
        let context = shared_context(&[("family", family), ("sample_poorly", 1), ("radix_bits", 0)]);
        check_on(context, &uniform(keys(2_000_000)));
        check_on(context, &uniform(keys(4_000_000)));
        check_on(context, &uniform(SortDesc::new(2_000_000, KeyType::U64)));
        check_on(context, &uniform(keys(2_000_100).with_layout(Layout::Chunks(2_000_000))));
        check_on(context, &with_offsets(uniform(keys(2_000_001)), &[1, 2_000_001]));
    }
}
