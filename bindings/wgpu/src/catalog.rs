//! The WGSL of every module, for tests that pass it through other compilers.

use crate::variant::{INDIRECT_COST, Variant};
use crate::wgsl::{Dialect, EXTRA_SHARED_BYTES};
use std::collections::BTreeMap;
use vksort::replay::{DeviceFacts, Planner, Work};
use vksort::{CountSource, Destination, KeyType, Layout, Payload, Result, Segments, SortDesc, StepDesc, Tuning};

const NVIDIA: u32 = 0x10DE;
const CAPACITY: u32 = 3 << 20;

/// The name and the text of each module, for each width of key, as a browser gets them at WebGPU's default limits.
pub fn browser_shaders() -> Vec<(String, String)> {
    shaders(Err("no subgroups".into())).expect("the default limits allow these sorts")
}

/// The same with native subgroups of 32 lanes.
pub fn subgroup_shaders() -> Vec<(String, String)> {
    shaders(Ok(32)).expect("the default limits allow these sorts")
}

fn shaders(subgroup_width: Result<u32, String>) -> Result<Vec<(String, String)>> {
    let mut variants = BTreeMap::new();
    // A browser names no vendor. NVIDIA's policy has a module that the others lack.
    for vendor_id in [0, NVIDIA] {
        let device = DeviceFacts {
            vendor_id,
            is_software: false,
            subgroup_width: subgroup_width.clone(),
            max_invocations: 256,
            shared_bytes: 16_384 - EXTRA_SHARED_BYTES,
            max_groups: 65_535,
            max_binding_bytes: 128 << 20,
            indirect_cost: INDIRECT_COST,
        };
        for (kind, work) in works(&Planner::new(device, &Tuning::default())?)? {
            for pass in work.passes() {
                variants.entry(format!("{}_{kind}", pass.kernel.name())).or_insert_with(|| Variant::of(&pass));
            }
        }
    }
    Ok(variants.into_iter().map(|(name, variant)| (name, variant.translate(Dialect::BROWSER).text)).collect())
}

fn works(planner: &Planner) -> Result<Vec<(&'static str, Work)>> {
    let mut works = Vec::new();
    for (kind, key_type, payloads) in [
        ("16", KeyType::F16, &[Payload::Indices][..]),
        ("32", KeyType::U32, &[Payload::Values32, Payload::None]),
        ("64", KeyType::F64, &[Payload::Values64]),
    ] {
        for desc in payloads.iter().flat_map(|&it| sorts(SortDesc::new(CAPACITY, key_type).with_payload(it))) {
            works.push((kind, planner.sort(&desc)?));
        }
    }
    for desc in [
        StepDesc::offsets(CAPACITY, 8, 32..45, 8160),
        StepDesc::prefix_sum(CAPACITY),
        StepDesc::gather(CAPACITY, CAPACITY, 16),
        StepDesc::gather(CAPACITY, CAPACITY, 6),
        StepDesc::inverse_permutation(CAPACITY),
    ] {
        works.push(("step", planner.step(&desc.with_count_source(CountSource::Gpu))?));
    }
    Ok(works)
}

fn sorts(whole: SortDesc) -> Vec<SortDesc> {
    let output = whole.with_destination(Destination::Output);
    let segments = |count| Layout::Segments(Segments::offsets(count));
    let mut sorts = vec![
        whole.with_count_source(CountSource::Gpu),
        whole.with_bits(0..12),
        whole.with_layout(Layout::Chunks(2)).with_count_source(CountSource::Gpu),
        output.with_layout(Layout::Chunks(2)).with_count_source(CountSource::Gpu),
        whole.with_layout(segments(1 << 16)),
        whole.with_capacity(1 << 16).with_layout(segments(100)),
        output.with_layout(segments(1 << 16)).with_top_k(8),
        output.with_top_k(10),
        output.with_top_k(100_000),
    ];
    for layout in [Layout::Chunks, Layout::CountedChunks] {
        sorts.extend([256, 2000].iter().flat_map(|&length| [whole, output].map(|it| it.with_layout(layout(length)))));
        sorts.push(output.with_layout(layout(256)).with_top_k(4));
    }
    sorts
}
