//! Runs a description on arrays.

use super::array::Array;
use crate::npy::Form;
use anyhow::{Result, ensure};
use vksort::headless::{Context, Slices};
use vksort::{Layout, Payload, Report, SortDesc};

pub struct Sorted {
    pub keys: Array,
    pub indices: Option<Array>,
    pub values: Option<Array>,
}

pub fn announce(report: Option<Report>) -> Result<()> {
    if let Some(report) = report {
        ensure!(report.is_ok(), "validation failed: {report}. Please report it, with what `vksort probe` prints");
        note!("validated: {report}");
    }
    Ok(())
}

pub struct Gpu<'a> {
    pub context: &'a Context,
    pub desc: SortDesc,
    pub offsets: Option<&'a [u32]>,
    pub validate: bool,
    /// Of the outputs.
    pub shape: &'a [u64],
}

impl Gpu<'_> {
    pub fn sort(&self, mut keys: Array, mut values: Option<Array>) -> Result<Sorted> {
        let payload = self.desc.payload();
        let index_form = Form { dtype: "<u4".parse()?, ..keys.form.clone() };
        let mut indices = (payload == Payload::Indices).then(|| self.output(&index_form)).transpose()?;
        let mut carried = values.take_if(|_| payload != Payload::Indices);
        if self.desc.top_k().is_none() {
            let mut slices = Slices::in_place(keys.bytes_mut());
            if let Some(values) = &mut carried {
                slices = slices.with_values(values.bytes_mut());
            }
            self.run(slices, indices.as_mut())?;
        } else {
            let mut keys_out = self.output(&keys.form)?;
            let mut values_out = carried.as_ref().map(|values| self.output(&values.form)).transpose()?;
            let mut slices = Slices::input(keys.as_ref()).with_keys_out(keys_out.bytes_mut());
            if let Some((values, values_out)) = carried.as_ref().zip(values_out.as_mut()) {
                slices = slices.with_input_values(values.as_ref()).with_values_out(values_out.bytes_mut());
            }
            self.run(slices, indices.as_mut())?;
            (keys, carried) = (keys_out, values_out);
        }
        if let Some((values, indices)) = values.zip(indices.as_ref()) {
            carried = Some(values.gather(self.output_form(&values.form), self.origins(indices.words()))?);
        }
        let [indices, values] = [indices, carried].map(|array| array.map(|array| array.cut_to(self.shape)));
        Ok(Sorted { keys: keys.cut_to(self.shape), indices, values })
    }

    fn run<'s>(&'s self, mut slices: Slices<'s>, indices: Option<&'s mut Array>) -> Result<()> {
        if let Some(indices) = indices {
            slices = slices.with_indices(indices.words_mut());
        }
        if let Some(offsets) = self.offsets {
            slices = slices.with_segment_offsets(offsets);
        }
        if self.validate {
            announce(Some(self.context.run_validated(&self.desc, slices)?))
        } else {
            Ok(self.context.run(&self.desc, slices)?)
        }
    }

    /// The library wants room for k entries of a short last chunk too. `cut_to` takes that off again.
    fn output(&self, like: &Form) -> Result<Array> {
        Array::zeroed(Form { shape: vec![self.desc.output_len()], ..like.clone() })
    }

    fn output_form(&self, like: &Form) -> Form {
        Form { shape: self.shape.to_vec(), ..like.clone() }
    }

    /// Turns indices within runs into positions within the whole input.
    fn origins(&self, indices: &[u32]) -> impl Iterator<Item = usize> {
        let run_start = move |position: usize| match (self.offsets, self.desc.layout()) {
            (Some(offsets), _) => match offsets.partition_point(|&offset| offset as usize <= position) {
                next if next == 0 || next == offsets.len() => position,
                next => offsets[next - 1] as usize,
            },
            (_, Layout::Chunks(length)) => position / self.desc.top_k().unwrap_or(length) as usize * length as usize,
            _ => 0,
        };
        indices.iter().enumerate().map(move |(position, &index)| run_start(position) + index as usize)
    }
}
