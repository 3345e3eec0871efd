//! Finds the slices that cannot be bound where they lie, because another slice shares their buffer.

use std::ops::Range;
use vksort::replay::Role;

/// How one dispatch binds one of the caller's slices.
#[derive(Clone, Debug)]
pub(crate) struct Access {
    pub role: Role,
    /// The same for the slices of one buffer.
    pub buffer: u32,
    /// From the aligned offset at or before the slice.
    pub bytes: Range<u64>,
    pub is_writable: bool,
}

/// Adds to `staged` the slices that must be copied to scratch, so that the others can all be bound in one dispatch.
///
/// WebGPU refuses a buffer that is both read-only and writable there, and writable bindings that overlap.
pub(crate) fn resolve_conflicts(accesses: &[Access], staged: &mut Vec<Role>) {
    for (position, one) in accesses.iter().enumerate() {
        for other in &accesses[..position] {
            let overlap = one.bytes.start < other.bytes.end && other.bytes.start < one.bytes.end;
            let conflict = one.is_writable != other.is_writable || (one.is_writable && overlap);
            if conflict && one.buffer == other.buffer && !staged.contains(&one.role) && !staged.contains(&other.role) {
                // A read-only slice is small, and needs no copy back.
                let cost = |access: &&Access| (access.is_writable, access.bytes.end - access.bytes.start);
                staged.push(std::cmp::min_by_key(one, other, cost).role);
            }
        }
    }
}

#[test]
fn only_slices_that_webgpu_would_refuse_are_staged() {
    let staged = |second: (u32, Range<u64>, bool), first_is_writable| {
        let keys = Access { role: Role::Keys, buffer: 0, bytes: 0..1000, is_writable: first_is_writable };
        let (buffer, bytes, is_writable) = second;
        let mut staged = Vec::new();
        resolve_conflicts(&[keys, Access { role: Role::Values, buffer, bytes, is_writable }], &mut staged);
        staged
    };
    assert_eq!(staged((0, 1024..2000, true), true), []);
    assert_eq!(staged((1, 0..1000, false), true), []);
    assert_eq!(staged((0, 0..1000, false), false), []);
    assert_eq!(staged((0, 768..1100, true), true), [Role::Values]);
    assert_eq!(staged((0, 768..4000, true), true), [Role::Keys]);
    assert_eq!(staged((0, 1024..9000, false), true), [Role::Values]);
}
