//! The validator around a real sort, and mistakes in its use.

use crate::common::{context, expect_right};
use vksort::headless::Slices;
use vksort::{Buffers, KeyType, Report, SortDesc, Validator};

const DESC: SortDesc = SortDesc::new(3, KeyType::U32);

#[test]
fn around_a_sort_of_slices() {
    let mut keys = [3u32, 1, 2];
    let report = context().run_validated(&DESC, Slices::in_place(&mut keys)).unwrap();
    assert_eq!((keys, report.to_string().as_str()), ([1, 2, 3], "no faults; 3 keys checked for order"));
    expect_right(context(), Ok(()));
}

#[test]
fn around_a_sort_that_does_nothing() {
    let keys = context().upload(&[1u32, 3, 2]).unwrap();
    // SAFETY: the buffer is of this device, and outlives the submission.
    let report = unsafe { context().submit_validated(&DESC, &Buffers::new(keys.range()), 3, |_| Ok(())) }.unwrap();
    assert_eq!((report.is_ok(), report.first_bad_index()), (false, Some(2)));
    expect_right(context(), Ok(()));
}

/// Those halves may belong to other work, which is free to change them.
#[test]
fn the_other_halves_of_the_first_and_last_words_are_not_seen() {
    let validator = Validator::new(context().sorter(), &SortDesc::new(4, KeyType::U16)).unwrap();
    let scratch = context().buffer::<u32>(validator.scratch().size() as usize / 4).unwrap();
    for (after, is_right) in [([0u16, 1, 2, 3, 4, 0], true), ([9, 0, 2, 3, 4, 9], false), ([9, 1, 2, 3, 5, 9], false)] {
        let keys = context().upload(&[9u16, 4, 3, 2, 1, 9]).unwrap();
        // SAFETY: the buffers are of this device and outlive the submissions, which have barriers between them.
        unsafe {
            let check = validator.bind(&Buffers::new(keys.slice(1..5)), scratch.range()).unwrap();
            context().submit(|commands| check.record_before(commands, 4)).unwrap();
            keys.write(0, &after).unwrap();
            context().submit(|commands| check.record_after(commands, 4)).unwrap();
        }
        let report = Report::from_words(scratch.read().unwrap()[..Report::WORDS].try_into().unwrap());
        assert_eq!((report.is_ok(), report.has_stray_writes()), (is_right, false), "{after:?}: {report}");
    }
    expect_right(context(), Ok(()));
}

#[test]
fn at_the_largest_size_that_the_device_binds() {
    let count = (context().sorter().capabilities().max_binding_bytes() / 4) as u32;
    let keys = context().buffer::<u32>(count as usize).unwrap();
    keys.write(count as usize - 2, &[1]).unwrap();
    let (desc, buffers) = (DESC.with_capacity(count), Buffers::new(keys.range()));
    // SAFETY: the buffer is of this device, and outlives the submission.
    let report = unsafe { context().submit_validated(&desc, &buffers, count, |_| Ok(())) }.unwrap();
    assert_eq!((report.keys_checked(), report.inversions(), report.first_bad_index()), (count, 1, Some(count - 1)));
    expect_right(context(), Ok(()));
}

#[test]
fn both_recordings_must_run() {
    let validator = Validator::new(context().sorter(), &DESC).unwrap();
    let keys = context().upload(&[1u32, 2, 3]).unwrap();
    for (before, after) in [(false, false), (true, false), (false, true), (true, true)] {
        let scratch = context().buffer::<u32>(validator.scratch().size() as usize / 4).unwrap();
        // SAFETY: the buffers are of this device and outlive the submissions, which have barriers between them.
        unsafe {
            let check = validator.bind(&Buffers::new(keys.range()), scratch.range()).unwrap();
            context().submit(|commands| if before { check.record_before(commands, 3) } else { Ok(()) }).unwrap();
            context().submit(|commands| if after { check.record_after(commands, 3) } else { Ok(()) }).unwrap();
        }
        let report = Report::from_words(scratch.read().unwrap()[..Report::WORDS].try_into().unwrap());
        assert_eq!(report.is_ok(), before && after, "{report}");
        assert_eq!(report.to_string().contains("did not run"), !(before && after), "{report}");
    }
    expect_right(context(), Ok(()));
}

#[test]
fn mistakes_are_errors() {
    let validator = Validator::new(context().sorter(), &DESC).unwrap();
    let buffer = context().buffer::<u32>(1000).unwrap();
    let buffers = Buffers::new(buffer.slice(0..3)).with_scratch(buffer.slice(500..1000));
    // SAFETY: the buffer is of this device, and outlives the bindings.
    let bind = |scratch| unsafe { validator.bind(&buffers, buffer.slice(scratch)) };
    for (scratch, cause) in [(0..400, "overlap"), (496..1000, "overlaps the sort's"), (4..8, "too short")] {
        let error = bind(scratch).unwrap_err().to_string();
        assert!(error.contains(cause), "\"{error}\" does not mention {cause}");
    }
    let check = bind(4..400).unwrap();
    // SAFETY: the binding outlives the submission.
    let error = unsafe { context().submit(|commands| check.record_before(commands, 4)) }.unwrap_err();
    assert_eq!(error.to_string(), "keys: 4 needed, but the sort's capacity is 3");
}
