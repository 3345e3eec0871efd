use super::*;
use crate::plan::Role;
use crate::sorter::buffers::BufferRange;
use ash::vk::Handle;

fn used(buffer: u64, offset: u64, size: u64, written: bool) -> Use {
    Use { role: Role::Keys, written, range: BufferRange::new(vk::Buffer::from_raw(buffer), offset, size) }
}

fn check_each(uses: &[Use]) -> Result<()> {
    check(uses.iter().map(|&used| std::iter::once(used)))
}

#[test]
fn one_shared_byte_is_found_within_and_across_blocks() {
    // Ranges that touch, in no order, in two buffers. Every fifth is only read.
    let total = 3 * BLOCK as u64 + 1;
    let apart: Vec<_> = (0..total).map(|at| used(1 + at % 2, at / 2 * 37 % total * 8, 8, at % 5 != 0)).collect();
    check_each(&apart).unwrap();
    for (sort, &Use { range, written: is_written, .. }) in apart.iter().enumerate().step_by(7) {
        for (byte, written) in [(0, true), (7, true), (0, false), (7, false)] {
            let intruder = used(range.buffer.as_raw(), range.offset + byte, 1, written);
            for (uses, names) in [
                ([&apart[..], &[intruder]].concat(), [sort, apart.len()]),
                ([&[intruder], &apart[..]].concat(), [0, sort + 1]),
            ] {
                let cause = check_each(&uses).err().map(|error| error.to_string());
                assert_eq!(cause.is_some(), written || is_written, "byte {byte} of sort {sort}");
                assert!(cause.iter().all(|cause| names.iter().all(|it| cause.contains(&format!("sort {it} ")))));
            }
        }
    }
}
