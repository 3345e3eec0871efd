//! How much scratch a sort asks for. Nothing here compiles a pipeline.

use crate::common::oracle::random::PAYLOADS;
use crate::common::{boundaries, context};
use crate::shapes::{keys, pairs};
use vksort::{CountSource, Destination, Error, KeyType, Layout, Payload, Segments, SortDesc};

const MIB: u64 = 1 << 20;

/// `None` past a limit of the device.
fn scratch_bytes(desc: SortDesc) -> Option<u64> {
    match context().sorter().scratch(&desc) {
        Ok(needs) => Some(needs.size()),
        Err(Error::LimitExceeded { .. }) if desc.capacity() > 1 << 22 => None,
        Err(error) => panic!("{desc:?}: {error}"),
    }
}

/// Descriptions of every kind, each valid from a capacity of 5,000.
fn descriptions() -> Vec<SortDesc> {
    let mut all = Vec::new();
    for (key_type, payloads) in [(KeyType::F16, 4), (KeyType::F32, 5), (KeyType::U64, 4)] {
        for &payload in &PAYLOADS[..payloads] {
            let desc = SortDesc::new(0, key_type).with_payload(payload);
            let has_values = !matches!(payload, Payload::None | Payload::Record(_));
            let outputs = &[Destination::Output, Destination::PayloadOnly][..1 + usize::from(has_values)];
            for layout in [Layout::Whole, Layout::Chunks(5000), Layout::CountedChunks(70_000)] {
                let desc = desc.with_layout(layout);
                all.push(desc);
                for desc in outputs.iter().map(|&output| desc.with_destination(output)) {
                    all.extend([desc, desc.with_top_k(5), desc.with_top_k(5000)]);
                }
            }
            for count in [1, 1000, 1 << 20] {
                let desc = desc.with_layout(Layout::Segments(Segments::offsets(count)));
                all.push(desc);
                for desc in outputs.iter().map(|&output| desc.with_destination(output)) {
                    all.extend([desc, desc.with_top_k(5)]);
                }
            }
        }
    }
    let variants = |desc: SortDesc| [desc, desc.with_bits(0..12), desc.with_count_source(CountSource::Gpu)];
    all.into_iter().flat_map(variants).collect()
}

fn for_each_size(mut visit: impl FnMut(&[(SortDesc, u64)])) {
    let mut capacities = boundaries(0..=1 << 30);
    let mut rng = fastrand::Rng::with_seed(0);
    capacities.extend((0..100).map(|_| rng.u32(1 << 26..1 << 27) >> rng.u32(..18)));
    capacities.sort_unstable();
    for desc in descriptions() {
        let descs = capacities.iter().filter(|&&capacity| capacity >= desc.top_k().unwrap_or(0));
        let descs = descs.map(|&capacity| desc.with_capacity(capacity));
        visit(&descs.map_while(|desc| Some((desc, scratch_bytes(desc)?))).collect::<Vec<_>>());
    }
}

#[test]
fn never_falls_as_the_capacity_grows() {
    for_each_size(|sizes| {
        for pair in sizes.windows(2) {
            assert!(
                pair[0].1 <= pair[1].1,
                "{} bytes at capacity {}, but {:?}",
                pair[0].1,
                pair[0].0.capacity(),
                pair[1]
            );
        }
    });
}

/// One more level of splitting needs smaller tables. Only small steps show a fall that the keys soon outgrow.
#[test]
fn never_falls_where_a_level_is_added() {
    let capacities = std::iter::successors(Some(1000), |capacity| Some(capacity + capacity / 1000));
    let sizes: Vec<_> = capacities.take(9000).map(|capacity| (capacity, scratch_bytes(keys(capacity)))).collect();
    assert_eq!(sizes.windows(2).find(|pair| pair[0].1 > pair[1].1 && pair[1].1.is_some()), None);
}

#[test]
fn never_falls_as_segments_are_added() {
    for capacity in [200, 5000, 1 << 22] {
        let desc = |count| pairs(capacity).with_layout(Layout::Segments(Segments::offsets(count)));
        let sizes: Vec<_> = boundaries(0..=1 << 22).into_iter().map(|count| scratch_bytes(desc(count))).collect();
        assert!(sizes.is_sorted(), "{sizes:?}");
    }
}

/// One copy of the data, another of keys that are not output, room to merge up to 2^21 elements, 25% for tables, 1 MiB,
/// and 16 bytes a segment. For tables and for top-k of rows, an element counts as 4 bytes at least.
/// Top-k of segments takes a second copy.
fn documented_bound(desc: SortDesc) -> u64 {
    let key_bytes = u64::from(desc.key_type().bits() / 8);
    let payload_bytes = match desc.payload() {
        Payload::None => 0,
        Payload::Values64 => 8,
        _ => 4,
    };
    let key_copies = if desc.destination() == Destination::PayloadOnly { 2 } else { 1 };
    let data = u64::from(desc.capacity()) * (key_bytes * key_copies + payload_bytes);
    let segments = if let Layout::Segments(segments) = desc.layout() { segments.capacity() } else { 0 };
    let widened = data.max(4 * u64::from(desc.capacity()));
    let copies = match (desc.top_k(), desc.layout()) {
        (None, _) => data,
        (Some(_), Layout::Segments(_)) => 2 * data,
        (Some(_), _) => widened,
    };
    let merge_room = u64::from(desc.capacity().min(1 << 21)) * (key_bytes + payload_bytes);
    copies + merge_room + widened / 4 + MIB + 16 * u64::from(segments)
}

/// Tiles smaller than any device's need more counters, so this holds for untuned sorters only.
#[test]
fn untuned_size_is_within_the_documented_bound() {
    let mut all = Vec::new();
    for_each_size(|sizes| all.extend_from_slice(sizes));
    let share = |&(desc, bytes): &(SortDesc, u64)| bytes as f64 / documented_bound(desc) as f64;
    let worst = all.iter().max_by(|a, b| share(a).total_cmp(&share(b))).unwrap();
    assert!(share(worst) <= 1.0, "{} times the bound: {worst:?}", share(worst));
}

#[test]
fn untuned_chunks_on_chip_need_none() {
    for length in boundaries(1..=1024) {
        for layout in [Layout::Chunks(length), Layout::CountedChunks(length)] {
            for desc in [keys(1 << 22), pairs(1 << 22)].map(|desc| desc.with_layout(layout)) {
                assert_eq!(scratch_bytes(desc), Some(0), "{desc:?}");
                assert!(scratch_bytes(desc.with_count_source(CountSource::Gpu)) <= Some(1024), "{desc:?}");
            }
        }
    }
}
