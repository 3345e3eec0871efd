//! Settings that suit neither each other nor the device.

use super::{H100, tuned};
use crate::Tuning;
use crate::limits::Limits;
use crate::policy::{FIELDS, Family};

#[test]
fn a_value_outside_its_range_names_the_field_and_the_range() {
    for field in FIELDS {
        let range = &field.legal.range;
        for value in range.start().checked_sub(1).into_iter().chain([range.end() + 1]) {
            let error = Tuning::default().set(field.name, value).unwrap_err().to_string();
            assert!(error.contains(field.name) && error.contains(&format!("{range:?}")), "{error}");
        }
    }
}

#[test]
fn an_illegal_policy_names_the_field_and_the_limit() {
    let small = Limits { max_invocations: 256, shared_bytes: 16 << 10, ..H100 };
    let narrow = Limits { max_invocations: 128, ..H100 };
    let wide = Limits { lanes: 128, ..H100 };
    for (device, name, value, limit) in [
        (small, "radix.group", 512, "maxComputeWorkGroupInvocations"),
        (narrow, "min_group", 256, "maxComputeWorkGroupInvocations"),
        (small, "largest.items", 16, "maxComputeSharedMemorySize"),
        (wide, "select.group", 64, "lanes"),
        (wide, "min_group", 64, "lanes"),
        (H100, "largest.items", 16, "slots"),
        (small, "lone.items", 16, "maxComputeSharedMemorySize"),
        (narrow, "lone.items", 16, "the largest tile"),
        (H100, "finish.items", 6, "odd or a power of two"),
        (H100, "long_finish.items", 13, "maxComputeSharedMemorySize"),
        (narrow, "fanout", 1024, "a partition's tile"),
    ] {
        let error =
            tuned(Tuning::default().set(name, value).unwrap(), Family::Nvidia, &device).unwrap_err().to_string();
        assert!(error.contains(name.split('.').next().unwrap()) && error.contains(limit), "{name}={value}: {error}");
    }
}

/// No field of the policy is such a tile.
#[test]
fn a_network_that_does_not_fit_is_refused_before_any_sort() {
    let small = Limits { shared_bytes: 16 << 10, ..H100 };
    for items in ["bare_chunk_items", "chunk_items", "segment_items"] {
        let mut tuning = Tuning::default();
        tuning.set("min_group", 256).unwrap().set(items, 16).unwrap();
        let error = tuned(&tuning, Family::Amd, &small).unwrap_err().to_string();
        assert!(error.contains("min_group") && error.contains("maxComputeSharedMemorySize"), "{items}: {error}");
        tuned(&tuning, Family::Amd, &H100).unwrap();
    }
}
