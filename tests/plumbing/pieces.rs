//! Sorts of host slices that pass the device's binding limit.

use crate::common::{expect_right, settings};
use anyhow::Result;
use std::ops::Range;
use std::sync::LazyLock;
use vksort::headless::{Context, Slices};
use vksort::{CountSource, Destination, Error, KeyType, Layout, Payload, Segments, SortDesc};

const BINDING_BYTES: u32 = 16 << 10;
/// Over three bindings' worth.
const KEYS: usize = 13_001;
const DESC: SortDesc = SortDesc::new(KEYS as u32, KeyType::U32).with_payload(Payload::Indices);
const UNTOUCHED: u32 = 0xDEAD_BEEF;

static TIGHT: LazyLock<Context> = LazyLock::new(|| {
    Context::with_options(&settings::options(&[("family", 7), ("max_binding_bytes", BINDING_BYTES)])).unwrap()
});

#[track_caller]
fn test(body: impl FnOnce(&Context) -> Result<()>) {
    expect_right(&TIGHT, body(&TIGHT));
}

/// With many ties.
fn keys() -> Vec<u32> {
    let mut random = fastrand::Rng::with_seed(1);
    (0..KEYS).map(|_| random.u32(..20)).collect()
}

/// The keys and indices after a stable sort of these runs in place.
fn sorted(runs: impl IntoIterator<Item = Range<usize>>) -> (Vec<u32>, Vec<u32>) {
    let mut entries: Vec<_> = keys().into_iter().map(|key| (key, UNTOUCHED)).collect();
    for run in runs {
        entries[run.clone()].iter_mut().zip(0..).for_each(|(entry, index)| entry.1 = index);
        entries[run].sort();
    }
    entries.into_iter().unzip()
}

fn chunks(length: usize) -> impl Iterator<Item = Range<usize>> {
    (0..KEYS).step_by(length).map(move |start| start..KEYS.min(start + length))
}

#[test]
fn chunks_with_one_report_for_all_pieces() {
    test(|context| {
        let (mut keys, mut indices) = (keys(), vec![UNTOUCHED; KEYS]);
        let desc = DESC.with_layout(Layout::Chunks(7));
        assert!(context.sorter().scratch(&desc).is_err());
        let report = context.run_validated(&desc, Slices::in_place(&mut keys).with_indices(&mut indices))?;
        assert_eq!((report.is_ok(), report.keys_checked()), (true, KEYS as u32));
        assert!((keys, indices) == sorted(chunks(7)));
        Ok(())
    });
}

#[test]
fn narrow_keys_in_pieces_of_odd_length() {
    test(|context| {
        let mut keys: Vec<_> = keys().into_iter().map(|key| key as u16).collect();
        let desc = SortDesc::new(KEYS as u32, KeyType::U16).with_layout(Layout::Chunks(19));
        assert!(context.sorter().scratch(&desc).is_err());
        // The first piece has 431 chunks.
        assert!(context.run_validated(&desc, Slices::in_place(&mut keys))?.is_ok());
        assert!(keys.into_iter().map(u32::from).eq(sorted(chunks(19)).0));
        Ok(())
    });
}

#[test]
fn top_k_with_values_wider_than_the_keys() {
    test(|context| {
        let desc = DESC.with_layout(Layout::Chunks(10)).with_destination(Destination::Output).with_top_k(3);
        let (keys, values): (_, Vec<u64>) = (keys(), (0..KEYS as u64).map(|position| position % 10).collect());
        let (mut best, mut indices) = (vec![0u32; desc.output_len() as usize], vec![0u64; desc.output_len() as usize]);
        let slices = Slices::input(&keys).with_input_values(&values).with_keys_out(&mut best);
        context.run(&desc.with_payload(Payload::Values64), slices.with_values_out(&mut indices))?;
        let (all_keys, all_indices) = sorted(chunks(10));
        let kept = chunks(10).flat_map(|run| run.take(3)).map(|at| (all_keys[at], u64::from(all_indices[at])));
        // The last chunk has one key.
        assert!(best.into_iter().zip(indices).eq(kept.chain([(0, 0); 2])));
        Ok(())
    });
}

#[test]
fn counted_chunks_under_a_count() {
    test(|context| {
        let (mut keys, mut indices, count) = (keys(), vec![UNTOUCHED; KEYS], 9_999);
        let counts: Vec<_> = (0..KEYS.div_ceil(7) as u32).map(|chunk| chunk % 11).collect();
        let desc = DESC.with_layout(Layout::CountedChunks(7)).with_count_source(CountSource::Gpu);
        let slices = Slices::in_place(&mut keys).with_indices(&mut indices).with_chunk_counts(&counts);
        context.run(&desc, slices.with_count(count as u32))?;
        let filled = chunks(7).zip(counts).map(|(run, filled)| run.start..run.end.min(run.start + filled as usize));
        assert!((keys, indices) == sorted(filled.map(|run| run.start.min(count)..run.end.min(count))));
        Ok(())
    });
}

#[test]
fn more_offsets_than_a_binding_holds() {
    test(|context| {
        let (mut keys, mut indices) = (keys(), vec![UNTOUCHED; KEYS]);
        // Lengths 1, 0 and 2 in turn, with keys outside at both ends.
        let offsets: Vec<u32> = (5..12_990).step_by(3).flat_map(|start| [start, start + 1, start + 1]).collect();
        let desc = DESC.with_layout(Layout::Segments(Segments::offsets(offsets.len() as u32 - 1)));
        context.run(&desc, Slices::in_place(&mut keys).with_indices(&mut indices).with_segment_offsets(&offsets))?;
        assert!((keys, indices) == sorted(offsets.windows(2).map(|pair| pair[0] as usize..pair[1] as usize)));
        Ok(())
    });
}

#[test]
fn ranges_in_any_order_with_a_gap_longer_than_a_binding() {
    test(|context| {
        let pairs = [12_000, 13_001, 900, 2_000, 7, 7, 3, 900, 11_000, 11_002, 0, 13_001];
        let desc = DESC.with_layout(Layout::Segments(Segments::ranges(6, 2).with_count_source(CountSource::Gpu)));
        for in_use in [5, 0] {
            let (mut keys, mut indices) = (keys(), vec![UNTOUCHED; KEYS]);
            let slices =
                Slices::in_place(&mut keys).with_indices(&mut indices).with_segment_ranges(&pairs, &pairs[1..]);
            context.run(&desc, slices.with_segment_count(in_use as u32))?;
            let runs = pairs.chunks(2).take(in_use).map(|pair| pair[0] as usize..pair[1] as usize);
            assert!((keys, indices) == sorted(runs));
        }
        Ok(())
    });
}

#[test]
fn segments_in_any_order_into_outputs() {
    test(|context| {
        // The first piece has fewer keys than k.
        let pairs = [12_000, 13_001, 6_900, 8_000, 7, 7, 6_003, 6_900, 11_000, 11_002, 1, 4];
        let runs = || pairs.chunks(2).map(|pair| pair[0] as usize..pair[1] as usize);
        let (keys, (all_keys, all_indices)) = (keys(), sorted(runs()));
        let desc = DESC.with_layout(Layout::Segments(Segments::ranges(9, 2))).with_destination(Destination::Output);
        for k in [None, Some(5), Some(1000)] {
            let room = k.map_or(KEYS, |k| 6 * k);
            let mut right = vec![(UNTOUCHED, UNTOUCHED); room];
            for (number, run) in runs().enumerate() {
                let places = k.map_or(run.clone(), |k| number * k..(number + 1) * k);
                places.zip(run).for_each(|(to, from)| right[to] = (all_keys[from], all_indices[from]));
            }
            let (mut out, mut indices) = (vec![UNTOUCHED; room], vec![UNTOUCHED; room]);
            let slices = Slices::input(&keys).with_segment_ranges(&pairs, &pairs[1..]);
            let slices = slices.with_keys_out(&mut out).with_indices(&mut indices);
            assert!(context.run_validated(&k.map_or(desc, |k| desc.with_top_k(k as u32)), slices)?.is_ok());
            assert!(out.into_iter().zip(indices).eq(right), "{k:?}");
        }
        Ok(())
    });
}

#[test]
fn a_run_that_is_too_long_is_told_how_many_keys_fit() {
    test(|context| {
        let most = context.max_run_length(&DESC)? as usize;
        assert!((1..=BINDING_BYTES as usize / 4).contains(&most), "{most}");
        let (mut keys, mut indices) = (keys(), vec![UNTOUCHED; KEYS]);
        let error = context.run(&DESC, Slices::in_place(&mut keys[..most + 1]).with_indices(&mut indices)).unwrap_err();
        let numbers = (most as u64 + 1, most as u64);
        assert!(matches!(error, Error::LimitExceeded { needed, limit, .. } if (needed, limit) == numbers), "{error}");

        let desc = DESC.with_layout(Layout::Segments(Segments::offsets(2)));
        let slices = Slices::in_place(&mut keys).with_indices(&mut indices).with_segment_offsets(&[0, 9, 9_009]);
        assert!(context.run(&desc, slices).unwrap_err().to_string().contains("keys in one run: 9000 needed"));
        assert!(keys == self::keys());

        context.run(&DESC, Slices::in_place(&mut keys[..most]).with_indices(&mut indices))?;
        assert!((keys, indices) == sorted(std::iter::once(0..most)));
        Ok(())
    });
}
