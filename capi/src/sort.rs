//! Ask, prepare, bind, record.

use crate::buffers::{VksortBuffers, read_buffers};
use crate::counts::count_of;
use crate::description::{VksortSortDesc, read_description};
use crate::device::non_null;
use crate::pointers::{Growable, create, destroy, growable, required};
use crate::result::{VksortResult, c_string, guard, invalid};
use crate::sorter::VksortSorter;
use crate::vulkan::*;
use std::ffi::{CString, c_char};
use std::mem::MaybeUninit;
use std::sync::{Mutex, PoisonError};
use vksort::{Bound, Prepared, ScratchRequirements, SortDesc};

/// A sort whose pipelines are compiled, for any count up to its capacity.
pub struct VksortPrepared {
    pub(crate) prepared: Prepared,
    /// The phase names that were handed out, each once.
    names: Mutex<Vec<CString>>,
}

impl From<Prepared> for VksortPrepared {
    fn from(prepared: Prepared) -> Self {
        Self { prepared, names: Mutex::default() }
    }
}

/// A prepared sort with its ranges. It owns the descriptors, and keeps the pipelines alive.
pub struct VksortBound {
    pub(crate) bound: Bound,
    pub(crate) desc: SortDesc,
}

/// What a scratch range must provide.
#[repr(C)]
pub struct VksortScratch {
    pub struct_size: u32,
    /// Storage buffer, and indirect buffer if the sort sizes its dispatches on the GPU.
    pub usage: VkBufferUsageFlags,
    /// If it is 0, no range is needed.
    pub size: VkDeviceSize,
    /// Of the range's offset.
    pub alignment: VkDeviceSize,
}
growable!(VksortScratch ends with alignment: VkDeviceSize);

impl From<ScratchRequirements> for VksortScratch {
    fn from(needs: ScratchRequirements) -> Self {
        Self { struct_size: 0, usage: needs.usage(), size: needs.size(), alignment: needs.alignment() }
    }
}

/// The stages of everything that vksort records, for your barriers before and after it.
#[unsafe(no_mangle)]
pub extern "C" fn vksort_stages() -> VkPipelineStageFlags {
    vksort::STAGES
}

/// The accesses of everything that vksort records, for the same barriers.
#[unsafe(no_mangle)]
pub extern "C" fn vksort_access() -> VkAccessFlags {
    vksort::ACCESS
}

/// Tells the scratch range that a sort needs. Compiles nothing.
///
/// # Safety
/// Both structs have `struct_size` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vksort_scratch(
    sorter: Option<&VksortSorter>,
    desc: *const VksortSortDesc,
    scratch: *mut VksortScratch,
) -> VksortResult {
    // SAFETY: by the caller's obligations.
    guard(|| unsafe {
        VksortScratch::from(required(sorter, "sorter")?.sorter.scratch(&read_description(desc)?)?).write(scratch)
    })
}

/// Picks the kernels, and compiles those that are new to the sorter.
///
/// # Safety
/// `desc` has `struct_size` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vksort_prepare(
    sorter: Option<&VksortSorter>,
    desc: *const VksortSortDesc,
    prepared: Option<&mut MaybeUninit<*mut VksortPrepared>>,
) -> VksortResult {
    create(prepared, || {
        // SAFETY: by the caller's obligation.
        let desc = unsafe { read_description(desc) }?;
        Ok(required(sorter, "sorter")?.sorter.prepare(&desc)?.into())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn vksort_prepared_destroy(prepared: Option<Box<VksortPrepared>>) {
    destroy(prepared);
}

/// Checks the ranges and makes descriptors for them.
///
/// # Safety
/// Each range lies within a buffer that has memory bound and storage usage, and scratch the usage that it asks for.
/// A written range shares no memory with another buffer's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vksort_bind(
    prepared: Option<&VksortPrepared>,
    buffers: *const VksortBuffers,
    bound: Option<&mut MaybeUninit<*mut VksortBound>>,
) -> VksortResult {
    create(bound, || {
        let prepared = &required(prepared, "prepared")?.prepared;
        // SAFETY: by the caller's obligations.
        Ok(VksortBound { bound: unsafe { prepared.bind(&read_buffers(buffers)?) }?, desc: *prepared.desc() })
    })
}

/// Swaps the ranges. After an error the old ones are still bound.
///
/// # Safety
/// As for `vksort_bind`. No command buffer that `bound` recorded into is pending, or is submitted again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vksort_rebind(bound: Option<&mut VksortBound>, buffers: *const VksortBuffers) -> VksortResult {
    // SAFETY: by the caller's obligations.
    guard(|| unsafe { required(bound, "bound")?.bound.rebind(&read_buffers(buffers)?) })
}

#[unsafe(no_mangle)]
pub extern "C" fn vksort_bound_destroy(bound: Option<Box<VksortBound>>) {
    destroy(bound);
}

/// Records a sort of `key_count` keys in `segment_count` segments, which may be `VKSORT_ALL_SEGMENTS`.
/// Other layouts take that constant or 0. Where a count is on the GPU, this one is its upper bound, and 0 stands for
/// the capacity. Otherwise 0 keys are an empty sort, and keys in 0 segments are an error.
/// It replaces the bound compute pipeline, compute descriptor sets and push constants.
///
/// # Safety
/// `commands` is recording for a compute queue, outside a render pass and conditional rendering. Your barriers order
/// the sort against every other use of its ranges. `bound` and the buffers live as long as `commands` may run.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vksort_record(
    bound: Option<&VksortBound>,
    commands: VkCommandBuffer,
    key_count: u32,
    segment_count: u32,
) -> VksortResult {
    guard(|| {
        let VksortBound { bound, desc } = required(bound, "bound")?;
        // SAFETY: by the caller's obligations.
        unsafe { bound.record(non_null(commands, "commands")?, count_of(desc, key_count, segment_count)?) }
    })
}

/// Binds and records in one step, for buffers that change each frame. Needs `VKSORT_FEATURE_PUSH_DESCRIPTORS`.
///
/// # Safety
/// As for `vksort_bind` and `vksort_record`, with `prepared` as the object to keep.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vksort_record_with(
    prepared: Option<&VksortPrepared>,
    commands: VkCommandBuffer,
    buffers: *const VksortBuffers,
    key_count: u32,
    segment_count: u32,
) -> VksortResult {
    guard(|| {
        let prepared = &required(prepared, "prepared")?.prepared;
        let count = count_of(prepared.desc(), key_count, segment_count)?;
        // SAFETY: by the caller's obligations.
        unsafe { prepared.record_with(non_null(commands, "commands")?, &read_buffers(buffers)?, count) }
    })
}

/// As `vksort_record`, with one timestamp before the sort and one after each phase. `written` gets their number.
///
/// # Safety
/// As for `vksort_record`. `pool` has `vksort_max_timestamps` queries from `first_query`, reset when the commands run.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vksort_record_timed(
    bound: Option<&VksortBound>,
    commands: VkCommandBuffer,
    key_count: u32,
    segment_count: u32,
    pool: VkQueryPool,
    first_query: u32,
    written: Option<&mut MaybeUninit<u32>>,
) -> VksortResult {
    guard(|| {
        let (VksortBound { bound, desc }, written) = (required(bound, "bound")?, required(written, "written")?);
        let (commands, count) = (non_null(commands, "commands")?, count_of(desc, key_count, segment_count)?);
        // SAFETY: by the caller's obligations.
        written.write(unsafe { bound.record_timed(commands, count, pool, first_query) }?);
        Ok(())
    })
}

/// The most queries that `vksort_record_timed` writes, or 0 for NULL.
#[unsafe(no_mangle)]
pub extern "C" fn vksort_max_timestamps(prepared: Option<&VksortPrepared>) -> u32 {
    prepared.map_or(0, |sort| sort.prepared.max_timestamps())
}

/// Tells the name of the phase between timestamps `phase` and `phase + 1`. It is valid as long as `prepared`.
#[unsafe(no_mangle)]
pub extern "C" fn vksort_phase_name(
    prepared: Option<&VksortPrepared>,
    key_count: u32,
    segment_count: u32,
    phase: u32,
    name: Option<&mut MaybeUninit<*const c_char>>,
) -> VksortResult {
    guard(|| {
        let (VksortPrepared { prepared, names }, name) = (required(prepared, "prepared")?, required(name, "name")?);
        let phases = prepared.phases(count_of(prepared.desc(), key_count, segment_count)?);
        let missing = || invalid(format!("phase is {phase}, but these counts record {} phases", phases.len()));
        let wanted = c_string(phases.get(phase as usize).ok_or_else(missing)?);
        let mut names = names.lock().unwrap_or_else(PoisonError::into_inner);
        let position = names.iter().position(|known| *known == wanted).unwrap_or_else(|| {
            names.push(wanted);
            names.len() - 1
        });
        name.write(names[position].as_ptr());
        Ok(())
    })
}
