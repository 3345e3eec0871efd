//! The check of a sort's result on the GPU.

use crate::buffers::{VksortBuffers, VksortRange, read_buffers};
use crate::counts::count_of;
use crate::description::{VksortSortDesc, read_description};
use crate::device::non_null;
use crate::pointers::{Growable, create, destroy, growable, required};
use crate::result::{VksortResult, guard};
use crate::sort::VksortScratch;
use crate::sorter::VksortSorter;
use crate::vulkan::{VkBool32, VkCommandBuffer};
use std::ffi::c_char;
use std::mem::MaybeUninit;
use vksort::{BoundValidator, Count, Report, Result, SortDesc, Validator};

/// The number of `uint32_t` words of a report, at the start of a validator's scratch range.
pub const VKSORT_REPORT_WORDS: usize = 32;
/// cbindgen:ignore
const _: () = assert!(VKSORT_REPORT_WORDS == Report::WORDS);

/// Checks a sort on the GPU, with one recording before it and one after.
pub struct VksortValidator {
    validator: Validator,
    desc: SortDesc,
}

/// A validator with its ranges.
pub struct VksortBoundValidator {
    bound: BoundValidator,
    desc: SortDesc,
}

/// What a validator found.
#[repr(C)]
pub struct VksortReport {
    pub struct_size: u32,
    /// Whether both recordings ran and found no fault.
    pub ok: VkBool32,
    /// Of the entries that the result should hold.
    pub checksum_before: u64,
    /// Of those that it holds.
    pub checksum_after: u64,
    pub keys_checked: u32,
    /// Keys that belong before their predecessor.
    pub inversions: u32,
    /// Keys that equal their predecessor without having a greater index.
    pub unstable_ties: u32,
    /// Indices outside their run.
    pub bad_indices: u32,
    /// The first position with one of those three faults, or `UINT32_MAX`.
    pub first_bad_index: u32,
    /// Whether something changed that the sort should have left alone.
    pub has_stray_writes: VkBool32,
    /// The approximate sum of the steps down at all inversions.
    pub disorder: f32,
    /// The verdict in words, NUL-terminated.
    pub text: [c_char; 508],
}
growable!(VksortReport ends with text: [c_char; 508]);

/// Compiles the check of sorts that fit `desc`.
///
/// # Safety
/// `desc` has `struct_size` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vksort_validator_create(
    sorter: Option<&VksortSorter>,
    desc: *const VksortSortDesc,
    validator: Option<&mut MaybeUninit<*mut VksortValidator>>,
) -> VksortResult {
    create(validator, || {
        // SAFETY: by the caller's obligation.
        let desc = unsafe { read_description(desc) }?;
        Ok(VksortValidator { validator: Validator::new(&required(sorter, "sorter")?.sorter, &desc)?, desc })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn vksort_validator_destroy(validator: Option<Box<VksortValidator>>) {
    destroy(validator);
}

/// Tells the validator's own scratch range, apart from the sort's.
///
/// # Safety
/// `scratch` has `struct_size` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vksort_validator_scratch(
    validator: Option<&VksortValidator>,
    scratch: *mut VksortScratch,
) -> VksortResult {
    // SAFETY: by the caller's obligation.
    guard(|| unsafe { VksortScratch::from(required(validator, "validator")?.validator.scratch()).write(scratch) })
}

/// Takes the sort's ranges, which it only reads, and the validator's own scratch range.
///
/// # Safety
/// As for `vksort_bind`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vksort_validator_bind(
    validator: Option<&VksortValidator>,
    buffers: *const VksortBuffers,
    scratch: VksortRange,
    bound: Option<&mut MaybeUninit<*mut VksortBoundValidator>>,
) -> VksortResult {
    create(bound, || {
        let VksortValidator { validator, desc } = required(validator, "validator")?;
        // SAFETY: by the caller's obligations.
        let bound = unsafe { validator.bind(&read_buffers(buffers)?, scratch.into()) }?;
        Ok(VksortBoundValidator { bound, desc: *desc })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn vksort_bound_validator_destroy(bound: Option<Box<VksortBoundValidator>>) {
    destroy(bound);
}

/// Records the checksums of the unsorted data. The counts are those of the sort.
///
/// # Safety
/// As for `vksort_record`. That includes a barrier between this and the sort.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vksort_validator_record_before(
    bound: Option<&VksortBoundValidator>,
    commands: VkCommandBuffer,
    key_count: u32,
    segment_count: u32,
) -> VksortResult {
    // SAFETY: by the caller's obligations.
    record(bound, commands, key_count, segment_count, |bound, count| unsafe { bound.record_before(commands, count) })
}

/// Records the check of the sorted data.
///
/// # Safety
/// As for `vksort_record`. That includes a barrier between the sort and this.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vksort_validator_record_after(
    bound: Option<&VksortBoundValidator>,
    commands: VkCommandBuffer,
    key_count: u32,
    segment_count: u32,
) -> VksortResult {
    // SAFETY: by the caller's obligations.
    record(bound, commands, key_count, segment_count, |bound, count| unsafe { bound.record_after(commands, count) })
}

fn record(
    bound: Option<&VksortBoundValidator>,
    commands: VkCommandBuffer,
    keys: u32,
    segments: u32,
    half: impl FnOnce(&BoundValidator, Count) -> Result<()>,
) -> VksortResult {
    guard(|| {
        let VksortBoundValidator { bound, desc } = required(bound, "bound")?;
        non_null(commands, "commands")?;
        half(bound, count_of(desc, keys, segments)?)
    })
}

/// Interprets the words that were read back. A faulty sort is still a success here: see `ok`.
///
/// # Safety
/// `words` has `VKSORT_REPORT_WORDS` words, and `report` has `struct_size` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vksort_report_read(words: *const u32, report: *mut VksortReport) -> VksortResult {
    guard(|| {
        // SAFETY: by the caller's obligation.
        let found = Report::from_words(*required(unsafe { words.cast::<[u32; Report::WORDS]>().as_ref() }, "words")?);
        let mut text = [0; 508];
        let [characters @ .., _terminator] = &mut text;
        characters.iter_mut().zip(found.to_string().bytes()).for_each(|(to, byte)| *to = byte as c_char);
        let found = VksortReport {
            struct_size: 0,
            ok: found.is_ok().into(),
            checksum_before: found.checksum_before(),
            checksum_after: found.checksum_after(),
            keys_checked: found.keys_checked(),
            inversions: found.inversions(),
            unstable_ties: found.unstable_ties(),
            bad_indices: found.bad_indices(),
            first_bad_index: found.first_bad_index().unwrap_or(u32::MAX),
            has_stray_writes: found.has_stray_writes().into(),
            disorder: found.disorder(),
            text,
        };
        // SAFETY: by the caller's obligation.
        unsafe { found.write(report) }
    })
}
