//! An array in memory, with its axes in any order.

use crate::npy::{Dtype, Form, Source, product, zeroed};
use anyhow::Result;
use bytemuck::Pod;
use rayon::prelude::*;

pub struct Array {
    /// The type, shape and order that its file has.
    pub form: Form,
    /// The axes in the order of memory: along the last, elements are adjacent.
    axes: Vec<usize>,
    /// Aligned for any number. Only the form's `data_bytes` count.
    words: Vec<u64>,
}

impl Array {
    fn zeroed(form: Form, axes: Vec<usize>) -> Result<Self> {
        Ok(Self { words: zeroed(form.data_bytes().div_ceil(8))?, form, axes })
    }

    /// Lays the data out so that each run along `axis` is contiguous. Axes beyond the keys' stay innermost.
    pub fn read(mut source: Source, axis: usize, key_axes: usize) -> Result<Self> {
        let mut array = Self::zeroed(source.form.clone(), stored_axes(&source.form))?;
        source.read_into(array.as_slice_mut())?;
        let outer = (0..key_axes).filter(|&other| other != axis);
        array.arranged(outer.chain([axis]).chain(key_axes..source.form.shape.len()).collect())
    }

    /// The header and the data of its file.
    pub fn into_file(self) -> Result<(Vec<u8>, Self)> {
        let axes = stored_axes(&self.form);
        Ok((self.form.header(), self.arranged(axes)?))
    }

    /// Zeros in the same layout, with another type.
    pub fn like(&self, dtype: Dtype) -> Result<Self> {
        Self::zeroed(Form { dtype, ..self.form.clone() }, self.axes.clone())
    }

    /// Zeros in the same layout, with other lengths for the first axes.
    pub fn resized(&self, leading: &[u64]) -> Result<Self> {
        let shape = [leading, &self.form.shape[leading.len()..]].concat();
        Self::zeroed(Form { shape, ..self.form.clone() }, self.axes.clone())
    }

    /// Keeps as many of the first elements in memory as `shape` holds. It must not hold more than this array.
    pub fn cut_to(self, shape: &[u64]) -> Self {
        Self { form: Form { shape: shape.to_vec(), ..self.form }, ..self }
    }

    pub fn as_slice<T: Pod>(&self) -> &[T] {
        &bytemuck::cast_slice(&self.words)[..self.form.data_bytes() as usize / size_of::<T>()]
    }

    pub fn as_slice_mut<T: Pod>(&mut self) -> &mut [T] {
        &mut bytemuck::cast_slice_mut(&mut self.words)[..self.form.data_bytes() as usize / size_of::<T>()]
    }

    /// Converts numbers between the file's byte order and the machine's.
    pub fn swap_bytes(&mut self) {
        self.form.dtype.clone().swap_bytes(self.as_slice_mut());
    }

    /// Builds an array whose first axes have the lengths `leading`. An item is all that lies along the other axes, and
    /// `origin` gives the position in this array from which each item comes.
    pub fn gather(&self, leading: &[u64], origin: impl Fn(usize) -> usize + Sync) -> Result<Self> {
        let mut gathered = self.resized(leading)?;
        gathered.fill_from(self, product(&self.form.shape[leading.len()..]), origin);
        Ok(gathered)
    }

    /// `origin` gives each item's position in `source`.
    fn fill_from(&mut self, source: &Self, item_elements: u64, origin: impl Fn(usize) -> usize + Sync) {
        if self.form.data_bytes() > 0 {
            let (size, source) = (item_elements as usize * self.form.dtype.bytes, source.as_ref());
            let items = self.as_slice_mut::<u8>().par_chunks_exact_mut(size).enumerate();
            items.for_each(|(position, item)| item.copy_from_slice(&source[origin(position) * size..][..size]));
        }
    }

    /// The same array with another order of axes in memory.
    fn arranged(self, axes: Vec<usize>) -> Result<Self> {
        let side = |axis: &usize| self.form.shape[*axis];
        let [mut old, mut new] =
            [&self.axes, &axes].map(|axes| axes.iter().copied().filter(|axis| side(axis) > 1).collect::<Vec<_>>());
        if old == new || self.form.data_bytes() == 0 {
            return Ok(Self { axes, ..self });
        }
        // Inner axes that stay where they are move as one item.
        let mut item_elements = 1;
        while let Some(axis) = old.pop_if(|axis| Some(&*axis) == new.last()) {
            item_elements *= side(&axis);
            new.pop();
        }
        let old_stride = |axis| old.iter().rev().take_while(|&inner| inner != axis).map(side).product::<u64>();
        let steps: Vec<_> = new.iter().rev().map(|axis| (side(axis) as usize, old_stride(axis) as usize)).collect();
        let origin = |position: usize| {
            let step = |(origin, rest), &(side, stride)| (origin + rest % side * stride, rest / side);
            steps.iter().fold((0, position), step).0
        };
        let mut arranged = Self::zeroed(self.form.clone(), axes)?;
        arranged.fill_from(&self, item_elements, origin);
        Ok(arranged)
    }
}

/// Fortran order is C order with the axes reversed.
fn stored_axes(form: &Form) -> Vec<usize> {
    let axes = 0..form.shape.len();
    if form.is_fortran { axes.rev().collect() } else { axes.collect() }
}

impl AsRef<[u8]> for Array {
    fn as_ref(&self) -> &[u8] {
        self.as_slice()
    }
}
