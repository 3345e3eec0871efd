//! The steps around a sort, on host slices. What the GPU would only skip is an error here.

use super::buffer::Buffer;
use super::context::Context;
use crate::error::{Result, check_limit, invalid};
use crate::{MAX_CAPACITY, StepBuffers, StepDesc};
use bytemuck::Pod;
use std::ops::Range;

impl Context {
    /// Where each of `segments` segments begins among sorted keys or records, and where the last ends.
    /// [`StepDesc::offsets`] says how `bits` give a key's segment. Keys whose segments do not ascend are an error.
    ///
    /// ```
    /// let context = vksort::headless::Context::new()?;
    /// assert_eq!(context.offsets(&[0x05u32, 0x01, 0x27], 4..8, 3)?, [0, 2, 2, 3]);
    /// # Ok::<(), vksort::Error>(())
    /// ```
    pub fn offsets<K: Pod>(&self, keys: &[K], bits: Range<u32>, segments: u32) -> Result<Vec<u32>> {
        let desc = StepDesc::offsets(count_of(keys)?, bytes_of_one::<K>(), bits.clone(), segments);
        let offsets = self.run_step(&desc, keys, segments as usize + 1, |buffers| buffers)?;
        check_ascending(keys, bits)?;
        Ok(offsets)
    }

    /// For each word the sum of those before it, and then the sum of all. A sum past `u32::MAX` is an error.
    pub fn prefix_sum(&self, words: &[u32]) -> Result<(Vec<u32>, u32)> {
        let sum = words.iter().map(|&word| u64::from(word)).sum();
        check_limit("the sum of the words", sum, "the largest u32", u32::MAX.into())?;
        let (desc, total) = (StepDesc::prefix_sum(count_of(words)?), self.buffer(1)?);
        let sums = self.run_step(&desc, words, words.len(), |buffers| buffers.with_total(total.range()))?;
        Ok((sums, total.read()?[0]))
    }

    /// The rows at `indices`. The size of a row is a multiple of 2 bytes.
    pub fn gather<T: Pod>(&self, rows: &[T], indices: &[u32]) -> Result<Vec<T>> {
        let desc = StepDesc::gather(count_of(indices)?, count_of(rows)?, bytes_of_one::<T>());
        check_indices(indices, rows.len())?;
        let on_gpu = self.upload(indices)?;
        self.run_step(&desc, rows, indices.len(), |buffers| buffers.with_indices(on_gpu.range()))
    }

    /// The position of each number in `permutation`, which must hold every number below its length once.
    pub fn inverse_permutation(&self, permutation: &[u32]) -> Result<Vec<u32>> {
        let desc = StepDesc::inverse_permutation(count_of(permutation)?);
        check_indices(permutation, permutation.len())?;
        check_distinct(permutation)?;
        self.run_step(&desc, permutation, permutation.len(), |buffers| buffers)
    }

    /// `add_ranges` adds whole buffers of this device that outlive the call.
    fn run_step<I: Pod, O: Pod>(
        &self,
        desc: &StepDesc,
        input: &[I],
        output_len: usize,
        add_ranges: impl FnOnce(StepBuffers) -> StepBuffers,
    ) -> Result<Vec<O>> {
        let prepared = self.sorter().prepare_step(desc)?;
        let input = self.upload(input)?;
        let output = Buffer::with_undefined_contents(&self.gpu, output_len)?;
        let scratch = Buffer::<u8>::with_undefined_contents(&self.gpu, prepared.scratch().size() as usize)?;
        let buffers = StepBuffers::new(input.range()).with_output(output.range()).with_scratch(scratch.range());
        // SAFETY: each range is a whole storage buffer of this device, and all outlive the submission.
        unsafe {
            let bound = prepared.bind(&add_ranges(buffers))?;
            self.submit(|commands| bound.record(commands, desc.capacity()))?;
        }
        output.read()
    }
}

fn count_of<T>(slice: &[T]) -> Result<u32> {
    check_limit("elements", slice.len() as u64, "MAX_CAPACITY", MAX_CAPACITY.into())?;
    Ok(slice.len() as u32)
}

fn bytes_of_one<T>() -> u32 {
    size_of::<T>().try_into().unwrap_or(u32::MAX)
}

/// The size of a key and the bit range have been checked.
fn check_ascending<K: Pod>(keys: &[K], bits: Range<u32>) -> Result<()> {
    let segment = |key: &K| {
        let mut bytes = [0; 16];
        bytes[..size_of::<K>()].copy_from_slice(bytemuck::bytes_of(key));
        u128::from_le_bytes(bytes) >> bits.start & ((1 << bits.len()) - 1)
    };
    match keys.windows(2).position(|pair| segment(&pair[0]) > segment(&pair[1])) {
        Some(before) => {
            invalid(format!("the keys are not sorted by the bits {bits:?}: they decrease at position {}", before + 1))
        }
        None => Ok(()),
    }
}

fn check_indices(indices: &[u32], len: usize) -> Result<()> {
    match indices.iter().position(|&index| index as usize >= len) {
        Some(at) => invalid(format!("the index at position {at} is {}, past the end of {len} elements", indices[at])),
        None => Ok(()),
    }
}

fn check_distinct(permutation: &[u32]) -> Result<()> {
    let mut seen = vec![false; permutation.len()];
    match permutation.iter().position(|&index| std::mem::replace(&mut seen[index as usize], true)) {
        Some(at) => invalid(format!("this is no permutation: {} comes again at position {at}", permutation[at])),
        None => Ok(()),
    }
}
