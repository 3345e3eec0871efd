//! Each sorter, with its buffers for one case.

use crate::cases::Case;
use crate::gpu::Gpu;
use anyhow::{Result, ensure};
use vksort::{CountSource, Payload};
use vksort_wgpu::v30::{Buffers, Sorter, wgpu};

type Record = Box<dyn FnMut(&mut wgpu::CommandEncoder) -> Result<()>>;

pub struct Subject {
    /// Copies, from the first buffer to the second, that put the input back before each run.
    pub restores: Vec<[wgpu::Buffer; 2]>,
    pub record: Record,
    input_keys: Vec<u32>,
    result: Sorted,
}

enum Sorted {
    Arrays { keys: wgpu::Buffer, values: wgpu::Buffer },
    Records(wgpu::Buffer),
}

impl Subject {
    pub fn check(&self, gpu: &Gpu, case: &Case) -> Result<()> {
        let found: Vec<[u32; 2]> = match &self.result {
            Sorted::Arrays { keys, values } => {
                gpu.read(keys)?.into_iter().zip(gpu.read(values)?).map(Into::into).collect()
            }
            Sorted::Records(records) => gpu.read(records)?,
        };
        let right: Vec<_> = case.order.iter().map(|&at| [self.input_keys[at as usize], at]).collect();
        ensure!(found.starts_with(&right), "the result is wrong");
        Ok(())
    }
}

/// A buffer with these words at its start, and one of the same size to sort in.
fn with_copy(gpu: &Gpu, words: impl Iterator<Item = u32>, len: u32) -> [wgpu::Buffer; 2] {
    let words: Vec<_> = words.collect();
    [gpu.upload(&words), gpu.upload(&vec![0; len as usize])]
}

pub fn vksort(gpu: &Gpu, sorter: &Sorter, case: &Case) -> Result<Subject> {
    let (len, capacity) = (case.keys.len() as u32, case.desc.capacity());
    let (keys, values) = (with_copy(gpu, case.keys.iter().copied(), capacity), with_copy(gpu, 0..len, capacity));
    let (buffers, count) = (Buffers::new(keys[1].slice(..)), gpu.upload(&[len]));
    let has_indices = case.desc.payload() == Payload::Indices;
    let buffers =
        if has_indices { buffers.with_indices(values[1].slice(..)) } else { buffers.with_values(values[1].slice(..)) };
    let buffers =
        if case.desc.count_source() == CountSource::Gpu { buffers.with_count(count.slice(..)) } else { buffers };
    let bound = sorter.prepare(&case.desc)?.bind(&buffers)?;
    Ok(Subject {
        record: Box::new(move |encoder| Ok(bound.record(encoder, capacity)?)),
        input_keys: case.keys.clone(),
        result: Sorted::Arrays { keys: keys[1].clone(), values: values[1].clone() },
        restores: vec![keys, values],
    })
}

/// Its sort of keys and values in two buffers, in place.
pub fn lampshade_arrays(gpu: &Gpu, case: &Case) -> Result<Subject> {
    let (input_keys, len) = (case.unsigned_keys(), case.keys.len() as u32);
    let restores = vec![with_copy(gpu, input_keys.iter().copied(), len), with_copy(gpu, 0..len, len)];
    let (keys, values) = (restores[0][1].clone(), restores[1][1].clone());
    let mut sorter = lampshade::KeyValueSoaSorter::new(&gpu.device, &gpu.queue);
    sorter.prepare_sort(&keys, &values, len)?;
    let result = Sorted::Arrays { keys: keys.clone(), values: values.clone() };
    let record: Record = Box::new(move |encoder| Ok(sorter.record_sort(encoder, &keys, &values, len)?));
    Ok(Subject { restores, record, input_keys, result })
}

/// Its sort of records, from one buffer to another, with the kernels that it picks for the adapter.
pub fn lampshade_records(gpu: &Gpu, case: &Case) -> Result<Subject> {
    let (input_keys, len) = (case.unsigned_keys(), case.keys.len() as u32);
    let records = with_copy(gpu, input_keys.iter().zip(0..).flat_map(|(&key, at)| [key, at]), 2 * len);
    let (input, output) = (records[1].clone(), gpu.upload(&vec![0; 2 * len as usize]));
    let mut sorter = lampshade::KeyValueSorter::new_for_adapter(&gpu.device, &gpu.queue, &gpu.device.adapter_info());
    let result = Sorted::Records(output.clone());
    let record: Record = Box::new(move |encoder| Ok(sorter.record_sort(encoder, &input, &output, len)?));
    Ok(Subject { restores: vec![records], record, input_keys, result })
}
