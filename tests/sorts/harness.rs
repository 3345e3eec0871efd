//! The checks must be able to fail.

use crate::common::oracle::case::Role;
use crate::common::oracle::stage::{Placement, Stage};
use crate::common::{context, context_with};
use crate::shapes::{pairs, uniform};
use vksort::{Destination, KeyType, Payload, SortDesc};

#[test]
fn any_changed_half_word_outside_scratch_is_found() {
    let desc = SortDesc::new(23, KeyType::U16).with_payload(Payload::Values32);
    let case = uniform(desc.with_destination(Destination::Output));
    let stage = Stage::new(context(), &case, Placement::Crowded).unwrap();
    let error = stage.compare(&case).unwrap_err();
    assert!(error.to_string().starts_with("KeysOut: 23 of 23 elements are wrong"), "{error}");
    // SAFETY: the ranges are of this device, and the stage outlives the submission.
    unsafe {
        let bound = context().sorter().prepare(&case.desc).unwrap().bind(&stage.buffers(&case)).unwrap();
        context().submit(|commands| bound.record(commands, case.count)).unwrap();
    }
    assert_eq!(context().sorter().scratch(&case.desc).unwrap().size(), 0);
    let buffer = stage.buffer(Role::Keys);
    for (at, half) in buffer.read().unwrap().into_iter().enumerate() {
        buffer.write(at, &[half ^ 1]).unwrap();
        assert!(stage.compare(&case).is_err(), "half {at} is not checked");
        buffer.write(at, &[half]).unwrap();
    }
    stage.compare(&case).unwrap();
}

#[test]
fn synchronization_layer_reports_a_missing_barrier() {
    let (context, case) = (context_with(&[]), uniform(pairs(24)));
    let stage = Stage::new(&context, &case, Placement::Aligned).unwrap();
    // SAFETY: the ranges are of this device. The closure fails, so the two racing sorts are never submitted.
    unsafe {
        let bound = context.sorter().prepare(&case.desc).unwrap().bind(&stage.buffers(&case)).unwrap();
        let record = |commands| [24, 24, u32::MAX].into_iter().try_for_each(|count| bound.record(commands, count));
        context.submit(record).unwrap_err();
    }
    let messages = context.take_messages();
    let is_on = crate::common::settings::layer() == vksort::headless::ValidationLayer::Synchronization;
    assert_eq!(messages.iter().any(|message| message.contains("SYNC-HAZARD")), is_on, "{messages:?}");
}
