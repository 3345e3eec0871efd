//! The fields that earlier releases wrote, and that the policy no longer has.

/// A profile may hold these, and they have no effect. Any other unknown name is an error.
///
/// When you delete or rename a field of the policy, add its name here. A tile has two: `NAME.group` and `NAME.items`.
#[rustfmt::skip]
pub(super) const RETIRED_FIELDS: &[&str] = &[
    "dense_tiles",
    "few_keys",
    "most_sample_lists",
    "roomy_fill",
    "roomy_keys",
    "sample_list.group",
    "sample_list.items",
    "single_list_samples",
    "sparse_keys",
    "wide_fill",
    "wide_partition.group",
    "wide_partition.items",
    "wide_samples_per_bucket",
];
