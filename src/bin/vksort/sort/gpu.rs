//! Runs a description on encoded keys.

use super::array::Array;
use super::runs::Runs;
use crate::npy::Dtype;
use anyhow::{Result, ensure};
use vksort::headless::{Context, Slices};
use vksort::{Payload, Report, SortDesc};

pub fn announce(report: Report) -> Result<()> {
    ensure!(report.is_ok(), "validation failed: {report}. Please report it, with what `vksort probe` prints");
    note!("validated: {report}");
    Ok(())
}

pub struct Gpu<'a> {
    pub context: &'a Context,
    pub desc: SortDesc,
    pub runs: &'a Runs,
    pub validate: bool,
    /// The shape of the outputs.
    pub shape: &'a [u64],
}

impl Gpu<'_> {
    /// Returns the sorted keys, and the indices if the description has them.
    pub fn sort(&self, mut keys: Array) -> Result<(Array, Option<Array>)> {
        // The library wants room for k entries of a short last chunk too. `cut_to` takes that off again.
        let room = if self.shape.len() == 1 { &[self.desc.output_len()] } else { self.shape };
        let mut kept = self.desc.top_k().map(|_| keys.resized(room)).transpose()?;
        let has_indices = self.desc.payload() == Payload::Indices;
        let mut indices = has_indices.then(|| kept.as_ref().unwrap_or(&keys).like(Dtype::uint32()?)).transpose()?;

        let mut slices = match &mut kept {
            Some(kept) => Slices::input(keys.as_ref()).with_keys_out(kept.as_slice_mut::<u8>()),
            None => Slices::in_place(keys.as_slice_mut::<u8>()),
        };
        if let Some(indices) = &mut indices {
            slices = slices.with_indices(indices.as_slice_mut());
        }
        if let Runs::Segments(offsets) = self.runs {
            slices = slices.with_segment_offsets(offsets);
        }
        match self.validate {
            true => announce(self.context.run_validated(&self.desc, slices)?)?,
            false => self.context.run(&self.desc, slices)?,
        }
        Ok((kept.unwrap_or(keys).cut_to(self.shape), indices.map(|indices| indices.cut_to(self.shape))))
    }
}
