//! Buffers, and sorts of host slices.

use crate::fixture::{CONTEXT, options, test};
use crate::spy;
use half::{bf16, f16};
use vksort::headless::{Context, Key, Slices};
use vksort::{CountSource, Destination, KeyType, Layout, Payload, Segments, SortDesc};

const KEYS: SortDesc = SortDesc::new(4, KeyType::U32);

#[test]
fn typed_calls() {
    test(|context| {
        let (mut keys, mut values) = ([2i32, -1, 2, -3], [0.5f32, 1.5, 2.5, 3.5]);
        assert_eq!(context.argsort(&keys)?, [3, 1, 0, 2]);
        context.sort_pairs(&mut keys, &mut values)?;
        assert_eq!((keys, values), ([-3, -1, 2, 2], [3.5, 1.5, 0.5, 2.5]));
        context.sort(&mut values)?;
        assert_eq!(values, [0.5, 1.5, 2.5, 3.5]);
        context.sort::<f64>(&mut [])?;
        assert!(context.sort_pairs(&mut keys, &mut [0u16; 4]).unwrap_err().to_string().contains("4 or 8 bytes"));
        Ok(())
    });
}

#[test]
fn typed_calls_on_odd_numbers_of_narrow_keys() {
    test(|context| {
        let (mut keys, mut values) = ([2i16, -1, 2], [0u32, 1, 2]);
        assert_eq!(context.argsort(&[40_000u16, 7, 256])?, [1, 2, 0]);
        context.sort_pairs(&mut keys, &mut values)?;
        assert_eq!((keys, values), ([-1, 2, 2], [1, 0, 2]));
        let scores = [0.5, -3.0, -0.25];
        assert_eq!(context.argsort(&scores.map(bf16::from_f32))?, [1, 2, 0]);
        let mut scores = scores.map(f16::from_f32);
        context.sort(&mut scores)?;
        assert_eq!(scores.map(f32::from), [-3.0, -0.25, 0.5]);
        assert_eq!([f16::TYPE, bf16::TYPE], [KeyType::F16, KeyType::Bf16]);
        Ok(())
    });
}

#[test]
fn counts_leave_the_other_entries_untouched() {
    test(|context| {
        let desc = KEYS.with_capacity(8).with_layout(Layout::CountedChunks(3)).with_count_source(CountSource::Gpu);
        let mut out = [0u32; 8];
        let slices = Slices::input(&[3u32, 2, 1, 6, 5, 4, 7]).with_chunk_counts(&[2, 3, 1]).with_count(5);
        context.run(&desc.with_destination(Destination::Output), slices.with_keys_out(&mut out))?;
        assert_eq!(out, [2, 3, 0, 5, 6, 0, 0, 0]);
        Ok(())
    });
}

#[test]
fn segments_as_interleaved_pairs_with_a_count() {
    test(|context| {
        let segments = Segments::ranges(5, 2).with_count_source(CountSource::Gpu);
        let (mut keys, pairs) = ([9u32, 3, 1, 9, 2, 0, 8], [4, 6, 1, 3, 0, 99]);
        let slices = Slices::in_place(&mut keys).with_segment_ranges(&pairs, &pairs[1..]).with_segment_count(2);
        context.run(&KEYS.with_capacity(7).with_layout(Layout::Segments(segments)), slices)?;
        assert_eq!(keys, [9, 1, 3, 9, 0, 2, 8]);
        Ok(())
    });
}

#[test]
fn top_k_needs_room_only_for_the_segments_that_are_given() {
    test(|context| {
        let desc = KEYS.with_layout(Layout::Segments(Segments::offsets(9))).with_destination(Destination::Output);
        let (keys, mut best) = ([4u32, 3, 2, 1], [0u32; 4]);
        let slices = || Slices::input(&keys).with_segment_offsets(&[0, 1, 4]);
        context.run(&desc.with_top_k(2), slices().with_keys_out(&mut best))?;
        assert_eq!(best, [4, 0, 1, 2]);
        // No device has outputs for so many segments.
        let (many, mut again) = (desc.with_layout(Layout::Segments(Segments::offsets(1 << 30))), [0u32; 4]);
        context.run(&many.with_top_k(2), slices().with_keys_out(&mut again))?;
        assert_eq!(again, best);
        let error = context.run(&desc.with_top_k(3), slices().with_keys_out(&mut best)).unwrap_err();
        assert!(error.to_string().contains("has 4 elements, but needs 6"), "{error}");
        Ok(())
    });
}

#[track_caller]
fn refuses(desc: SortDesc, add: impl FnOnce(Slices<'_>) -> Slices<'_>, cause: &str) {
    let mut keys = [4u32, 3, 2, 1];
    let error = CONTEXT.run(&desc, add(Slices::in_place(&mut keys))).unwrap_err().to_string();
    assert!(error.contains(cause), "\"{error}\" does not mention {cause}");
    assert_eq!(keys, [4, 3, 2, 1]);
}

#[test]
fn slices_that_do_not_fit_the_description() {
    let pairs = KEYS.with_payload(Payload::Values32);
    refuses(KEYS.with_capacity(3), |keys| keys, "capacity is 3");
    refuses(SortDesc::new(4, KeyType::U64), |keys| keys, "elements of 4 bytes, but this sort takes 8");
    refuses(pairs, |keys| keys, "the values slice is missing");
    refuses(pairs, |keys| keys.with_input_values(&[0u32; 4]), "given as an input");
    refuses(pairs, |keys| keys.with_values(vec![0u32; 5].leak()), "has 5 elements, but needs 4");
    refuses(KEYS, |keys| keys.with_count(1), "this sort takes none");
    refuses(KEYS.with_layout(Layout::CountedChunks(3)), |keys| keys.with_chunk_counts(&[1]), "but needs 2");
}

#[test]
fn bad_segments_name_their_position() {
    let [offsets, ranges] = [Segments::offsets(2), Segments::ranges(2, 1)].map(Layout::Segments);
    let (offsets, ranges) = (KEYS.with_layout(offsets), KEYS.with_layout(ranges));
    refuses(offsets, |keys| keys.with_segment_offsets(&[0, 3, 2]), "decrease at position 2");
    refuses(offsets, |keys| keys.with_segment_offsets(&[0, 5]), "position 1 is 5, past the end");
    refuses(offsets, |keys| keys.with_segment_offsets(&[0, 1, 2, 3]), "segment capacity is 2");
    refuses(ranges, |keys| keys.with_segment_ranges(&[0, 3], &[1, 2]), "position 1 ends at 2, before");
    refuses(ranges, |keys| keys.with_segment_ranges(&[0], &[5]), "position 0 ends at 5, past the end");
    refuses(ranges, |keys| keys.with_segment_ranges(&[2, 0], &[4, 3]), "positions 1 and 0 overlap");
    refuses(ranges, |keys| keys.with_segment_ranges(&[0, 2], &[2]), "2 segment begins, but 1 ends");
}

/// 40 MB pass through staging memory in three pieces.
#[test]
fn buffers_hold_what_was_written() {
    test(|context| {
        let words: Vec<u32> = (0..10_000_000).collect();
        let buffer = context.buffer::<u32>(words.len() + 2)?;
        buffer.write(1, &words)?;
        assert!(buffer.read()? == [&[0], &words[..], &[0]].concat());
        assert!(buffer.write(3, &words).is_err() && buffer.read_into(usize::MAX, &mut [0]).is_err());
        assert_eq!(context.upload(&[1u8, 2, 3])?.read()?, [1, 2, 3]);
        assert_eq!(context.upload::<u8>(&[])?.read()?, [0u8; 0]);
        assert!(context.buffer::<u64>(usize::MAX).unwrap_err().to_string().contains("the largest memory heap"));
        Ok(())
    });
}

#[test]
fn a_buffer_keeps_its_device_alive() {
    let buffer = Context::with_options(&options()).unwrap().upload(&[7u32]).unwrap();
    assert_eq!(buffer.read().unwrap(), [7]);
    let ((), calls) = spy::watch(|| drop(buffer));
    assert!(calls.iter().any(|call| call.name == "vkDestroyDevice"), "{calls:?}");
}
