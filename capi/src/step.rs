//! The steps around a sort.

use crate::buffers::VksortRange;
use crate::counts::or_capacity;
use crate::description::{bit_range, require_set, source};
use crate::device::non_null;
use crate::pointers::{Growable, create, destroy, growable, required};
use crate::result::{VksortResult, choose, guard, invalid};
use crate::sort::VksortScratch;
use crate::sorter::VksortSorter;
use crate::vulkan::{VkBool32, VkCommandBuffer};
use std::mem::MaybeUninit;
use vksort::{BoundStep, CountSource, Destination, PreparedStep, Result, StepBuffers, StepDesc};

/// A step around a sort. There is no default.
pub type VksortStep = u32;
/// From sorted keys, the `segments + 1` offsets that `VKSORT_LAYOUT_SEGMENT_OFFSETS` takes.
/// Word `s` is the number of keys in segments below `s`.
pub const VKSORT_STEP_OFFSETS: VksortStep = 1;
/// For each `uint32_t` the sum of those before it, and in `total` the sum of all, which stops at `UINT32_MAX`.
pub const VKSORT_STEP_PREFIX_SUM: VksortStep = 2;
/// `output[i] = input[indices[i]]`, for rows. An index that is not below `input_rows` is skipped.
pub const VKSORT_STEP_GATHER: VksortStep = 3;
/// `output[input[i]] = i`. The input may be a culled list. An index that is not below the capacity is skipped.
pub const VKSORT_STEP_INVERSE_PERMUTATION: VksortStep = 4;

/// Describes a step. Setting a field that the step does not use is an error.
#[repr(C)]
pub struct VksortStepDesc {
    pub struct_size: u32,
    pub step: VksortStep,
    /// The most keys, words or indices that a recording may have. With `gpu_count` it cannot be 0.
    pub capacity: u32,
    /// Whether the `count` range holds their number. The recorded count is then its upper bound.
    pub gpu_count: VkBool32,
    /// For a prefix sum: whether the sums replace the input.
    pub in_place: VkBool32,
    /// For offsets: 4, or 8 for 64-bit keys and records.
    pub key_bytes: u32,
    /// For offsets: a key's segment is the number in its bits from `begin_bit` to before `end_bit`, at most 32.
    /// A record's second word is bits 32 to 63. An `end_bit` of 0 stands for the key's width, but one of the two
    /// must be set.
    pub begin_bit: u32,
    pub end_bit: u32,
    /// For offsets: at least 1. Keys of later segments follow the last offset.
    pub segments: u32,
    /// For a gather: the most rows of the input. At least 1, unless the capacity is 0.
    pub input_rows: u32,
    /// For a gather: a multiple of 2.
    pub row_bytes: u32,
}
growable!(VksortStepDesc ends with row_bytes: u32);

/// The ranges of one step: exactly those that its description calls for.
/// They need only hold what is recorded. An index past the end of a range is skipped.
#[repr(C)]
pub struct VksortStepBuffers {
    pub struct_size: u32,
    /// The sorted keys, the words to sum, the rows to gather from, or the permutation.
    pub input: VksortRange,
    pub output: VksortRange,
    /// For a gather.
    pub indices: VksortRange,
    /// For a prefix sum. A later sort or step can take this range as its `count`.
    pub total: VksortRange,
    pub count: VksortRange,
    /// As `vksort_step_scratch` asks. It may hold garbage.
    pub scratch: VksortRange,
}
growable!(VksortStepBuffers ends with scratch: VksortRange);

/// A step whose pipelines are compiled, for any count up to its capacity.
pub struct VksortPreparedStep {
    prepared: PreparedStep,
    counts: Counts,
}

/// A prepared step with its ranges. It owns the descriptors, and keeps the pipelines alive.
pub struct VksortBoundStep {
    bound: BoundStep,
    counts: Counts,
}

/// What a step's description says about the counts of its recordings.
#[derive(Clone, Copy)]
struct Counts {
    source: CountSource,
    capacity: u32,
}

impl Counts {
    fn of(self, recorded: u32) -> u32 {
        or_capacity(recorded, self.source, self.capacity)
    }
}

impl VksortStepDesc {
    fn to_rust(&self) -> Result<StepDesc> {
        let Self { capacity, key_bytes, begin_bit, end_bit, segments, input_rows, row_bytes, .. } = *self;
        let is_offsets = self.step == VKSORT_STEP_OFFSETS;
        require_set([
            ("capacity", capacity, self.gpu_count != 0, "gpu_count"),
            ("key_bytes", key_bytes, is_offsets, "VKSORT_STEP_OFFSETS"),
            ("segments", segments, is_offsets, "VKSORT_STEP_OFFSETS"),
            ("input_rows", input_rows, self.step == VKSORT_STEP_GATHER && capacity > 0, "VKSORT_STEP_GATHER"),
        ])?;
        let bits = if is_offsets { bit_range(begin_bit, end_bit, key_bytes.saturating_mul(8))? } else { 0..0 };
        let steps = [
            (VKSORT_STEP_OFFSETS, StepDesc::offsets(capacity, key_bytes, bits, segments)),
            (VKSORT_STEP_PREFIX_SUM, StepDesc::prefix_sum(capacity)),
            (VKSORT_STEP_GATHER, StepDesc::gather(capacity, input_rows, row_bytes)),
            (VKSORT_STEP_INVERSE_PERMUTATION, StepDesc::inverse_permutation(capacity)),
        ];
        let desc = choose("step", self.step, &steps)?.with_count_source(source(self.gpu_count));
        if !is_offsets && key_bytes | begin_bit | end_bit | segments != 0 {
            return Err(invalid("key_bytes, a bit or segments is set, but it needs VKSORT_STEP_OFFSETS"));
        }
        if self.step != VKSORT_STEP_GATHER && input_rows | row_bytes != 0 {
            return Err(invalid("input_rows or row_bytes is set, but it needs VKSORT_STEP_GATHER"));
        }
        Ok(if self.in_place != 0 { desc.with_destination(Destination::InPlace) } else { desc })
    }
}

/// # Safety
/// `buffers` is null, or has `struct_size` bytes.
unsafe fn read_buffers(buffers: *const VksortStepBuffers) -> Result<StepBuffers> {
    // SAFETY: by the caller's obligation.
    let given = unsafe { VksortStepBuffers::read(buffers) }?;
    let mut buffers = StepBuffers::new(given.input.into());
    for (range, with) in [
        (given.output, StepBuffers::with_output as fn(_, _) -> _),
        (given.indices, StepBuffers::with_indices),
        (given.total, StepBuffers::with_total),
        (given.count, StepBuffers::with_count),
        (given.scratch, StepBuffers::with_scratch),
    ] {
        if range != VksortRange::default() {
            buffers = with(buffers, range.into());
        }
    }
    Ok(buffers)
}

/// Compiles the kernels of a step, unless the sorter has them already.
///
/// # Safety
/// `desc` has `struct_size` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vksort_step_prepare(
    sorter: Option<&VksortSorter>,
    desc: *const VksortStepDesc,
    prepared: Option<&mut MaybeUninit<*mut VksortPreparedStep>>,
) -> VksortResult {
    create(prepared, || {
        // SAFETY: by the caller's obligation.
        let desc = unsafe { VksortStepDesc::read(desc) }?;
        let prepared = required(sorter, "sorter")?.sorter.prepare_step(&desc.to_rust()?)?;
        Ok(VksortPreparedStep { prepared, counts: Counts { source: source(desc.gpu_count), capacity: desc.capacity } })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn vksort_prepared_step_destroy(prepared: Option<Box<VksortPreparedStep>>) {
    destroy(prepared);
}

/// Tells the scratch range that a step needs. Only a prefix sum needs any.
///
/// # Safety
/// `scratch` has `struct_size` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vksort_step_scratch(
    prepared: Option<&VksortPreparedStep>,
    scratch: *mut VksortScratch,
) -> VksortResult {
    // SAFETY: by the caller's obligation.
    guard(|| unsafe { VksortScratch::from(required(prepared, "prepared")?.prepared.scratch()).write(scratch) })
}

/// Checks the ranges and makes descriptors for them.
///
/// # Safety
/// As for `vksort_bind`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vksort_step_bind(
    prepared: Option<&VksortPreparedStep>,
    buffers: *const VksortStepBuffers,
    bound: Option<&mut MaybeUninit<*mut VksortBoundStep>>,
) -> VksortResult {
    create(bound, || {
        let VksortPreparedStep { prepared, counts } = required(prepared, "prepared")?;
        // SAFETY: by the caller's obligations.
        Ok(VksortBoundStep { bound: unsafe { prepared.bind(&read_buffers(buffers)?) }?, counts: *counts })
    })
}

/// Swaps the ranges. After an error the old ones are still bound.
///
/// # Safety
/// As for `vksort_rebind`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vksort_step_rebind(
    bound: Option<&mut VksortBoundStep>,
    buffers: *const VksortStepBuffers,
) -> VksortResult {
    // SAFETY: by the caller's obligations.
    guard(|| unsafe { required(bound, "bound")?.bound.rebind(&read_buffers(buffers)?) })
}

#[unsafe(no_mangle)]
pub extern "C" fn vksort_bound_step_destroy(bound: Option<Box<VksortBoundStep>>) {
    destroy(bound);
}

/// Records the step for `count` keys, words or indices. With `gpu_count` it is their upper bound, and 0 stands for
/// the capacity.
///
/// # Safety
/// As for `vksort_record`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vksort_step_record(
    bound: Option<&VksortBoundStep>,
    commands: VkCommandBuffer,
    count: u32,
) -> VksortResult {
    // SAFETY: by the caller's obligations.
    guard(|| unsafe {
        let VksortBoundStep { bound, counts } = required(bound, "bound")?;
        bound.record(non_null(commands, "commands")?, counts.of(count))
    })
}

/// Binds and records at once, for buffers that change each frame. Needs `VKSORT_FEATURE_PUSH_DESCRIPTORS`.
///
/// # Safety
/// As for `vksort_record_with`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vksort_step_record_with(
    prepared: Option<&VksortPreparedStep>,
    commands: VkCommandBuffer,
    buffers: *const VksortStepBuffers,
    count: u32,
) -> VksortResult {
    // SAFETY: by the caller's obligations.
    guard(|| unsafe {
        let VksortPreparedStep { prepared, counts } = required(prepared, "prepared")?;
        prepared.record_with(non_null(commands, "commands")?, &read_buffers(buffers)?, counts.of(count))
    })
}
