//! Sorts whose shape is chosen when recording, and what is left to compile.

use crate::buffers::{VksortBuffers, read_buffers};
use crate::description::{VksortSortDesc, read_description, require_set};
use crate::device::non_null;
use crate::pointers::{Growable, create, growable, required};
use crate::result::{VksortResult, guard, invalid};
use crate::sort::{VksortBound, VksortPrepared, VksortScratch};
use crate::sorter::VksortSorter;
use crate::vulkan::*;
use std::mem::MaybeUninit;
use vksort::{Count, Result};

/// The rows of one recording of a sort from `vksort_prepare_shapes`.
/// Only an empty sort has a size of 0, and then both `rows` and `row_length` are 0.
#[repr(C)]
pub struct VksortShape {
    pub struct_size: u32,
    pub rows: u32,
    pub row_length: u32,
    /// Without it, k is the description's `top_k`, or `row_length` if that is less.
    pub has_top_k: VkBool32,
    pub top_k: u32,
}
growable!(VksortShape ends with top_k: u32);

/// # Safety
/// `shape` is null, or has `struct_size` bytes.
pub unsafe fn read_shape(shape: *const VksortShape) -> Result<Count> {
    // SAFETY: by the caller's obligation.
    let VksortShape { rows, row_length, has_top_k, top_k, .. } = unsafe { VksortShape::read(shape) }?;
    require_set([
        ("rows", rows, row_length > 0, "a shape with a row_length"),
        ("row_length", row_length, rows > 0, "a shape with rows"),
        ("top_k", top_k, has_top_k != 0 && rows > 0, "has_top_k"),
    ])?;
    match (has_top_k, top_k) {
        (0, 0) => Ok(Count::rows(rows, row_length)),
        (0, _) => Err(invalid("top_k is set, but it needs has_top_k")),
        _ => Ok(Count::rows(rows, row_length).with_top_k(top_k)),
    }
}

/// Prepares one sort for rows of any shape, and compiles the few pipelines that serve them all.
/// `desc` has a chunk layout. Its `capacity`, `chunk_length` and `top_k` are maxima.
/// The ranges, scratch included, need only hold the shapes that are recorded.
///
/// # Safety
/// `desc` has `struct_size` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vksort_prepare_shapes(
    sorter: Option<&VksortSorter>,
    desc: *const VksortSortDesc,
    prepared: Option<&mut MaybeUninit<*mut VksortPrepared>>,
) -> VksortResult {
    // SAFETY: by the caller's obligation.
    create(prepared, || unsafe {
        Ok(required(sorter, "sorter")?.sorter.prepare_shapes(&read_description(desc)?)?.into())
    })
}

/// Tells how many pipelines `vksort_prepare` would compile, or wait for.
///
/// # Safety
/// `desc` has `struct_size` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vksort_pipelines_to_prepare(
    sorter: Option<&VksortSorter>,
    desc: *const VksortSortDesc,
    pipelines: Option<&mut MaybeUninit<u32>>,
) -> VksortResult {
    guard(|| {
        // SAFETY: by the caller's obligation.
        let missing = required(sorter, "sorter")?.sorter.pipelines_to_prepare(&unsafe { read_description(desc) }?)?;
        required(pipelines, "pipelines")?.write(missing as u32);
        Ok(())
    })
}

/// The same for `vksort_prepare_shapes`.
///
/// # Safety
/// `desc` has `struct_size` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vksort_pipelines_to_prepare_shapes(
    sorter: Option<&VksortSorter>,
    desc: *const VksortSortDesc,
    pipelines: Option<&mut MaybeUninit<u32>>,
) -> VksortResult {
    guard(|| {
        // SAFETY: by the caller's obligation.
        let desc = unsafe { read_description(desc) }?;
        let missing = required(sorter, "sorter")?.sorter.pipelines_to_prepare_shapes(&desc)?;
        required(pipelines, "pipelines")?.write(missing as u32);
        Ok(())
    })
}

/// Tells the scratch range that one shape needs, or with a NULL `shape`, the one that serves every recording.
///
/// # Safety
/// Both structs have `struct_size` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vksort_shape_scratch(
    prepared: Option<&VksortPrepared>,
    shape: *const VksortShape,
    scratch: *mut VksortScratch,
) -> VksortResult {
    // SAFETY: by the caller's obligations.
    guard(|| unsafe {
        let prepared = &required(prepared, "prepared")?.prepared;
        let needs = if shape.is_null() { prepared.scratch() } else { prepared.scratch_for(read_shape(shape)?)? };
        VksortScratch::from(needs).write(scratch)
    })
}

/// As `vksort_record`, for a sort from `vksort_prepare_shapes`.
///
/// # Safety
/// As for `vksort_record`. `shape` has `struct_size` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vksort_record_shape(
    bound: Option<&VksortBound>,
    commands: VkCommandBuffer,
    shape: *const VksortShape,
) -> VksortResult {
    // SAFETY: by the caller's obligations.
    guard(|| unsafe { required(bound, "bound")?.bound.record(non_null(commands, "commands")?, read_shape(shape)?) })
}

/// As `vksort_record_with`, for a sort from `vksort_prepare_shapes`.
///
/// # Safety
/// As for `vksort_record_with`. `shape` has `struct_size` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vksort_record_shape_with(
    prepared: Option<&VksortPrepared>,
    commands: VkCommandBuffer,
    buffers: *const VksortBuffers,
    shape: *const VksortShape,
) -> VksortResult {
    // SAFETY: by the caller's obligations.
    guard(|| unsafe {
        let prepared = &required(prepared, "prepared")?.prepared;
        prepared.record_with(non_null(commands, "commands")?, &read_buffers(buffers)?, read_shape(shape)?)
    })
}
