//! A small case of each algorithm and each step, compared with the CPU's result.

use super::recording::filled_buffer;
use super::wgpu::{self, BufferUsages};
use super::{Buffers, Sorter, StepBuffers};
use vksort::{CountSource, Destination, Error, KeyType, Layout, Payload, Result, Segments, SortDesc, StepDesc};

const KEYS: u32 = 60_000;
/// A count on the GPU leaves the keys after these alone.
const COUNTED_KEYS: u32 = 50_001;

fn sorts() -> [(&'static str, SortDesc); 10] {
    let whole = SortDesc::new(KEYS, KeyType::U32).with_payload(Payload::Indices).with_destination(Destination::Output);
    let wide = SortDesc::new(KEYS, KeyType::U64).with_payload(Payload::Indices).with_destination(Destination::Output);
    let segments = |count| whole.with_layout(Layout::Segments(Segments::offsets(count)));
    [
        ("a sort on chip", whole.with_capacity(1000)),
        ("a sort of 32-bit keys", whole),
        ("a sort of 64-bit keys by a count on the GPU", wide.with_count_source(CountSource::Gpu)),
        ("a radix sort", whole.with_bits(0..12)),
        ("a sort of short chunks", whole.with_layout(Layout::Chunks(100))),
        ("a sort of few segments", segments(300)),
        ("a sort of many segments", segments(20_000)),
        ("a top-k of short rows", whole.with_layout(Layout::Chunks(200)).with_top_k(4)),
        ("a top-k by filtering", whole.with_top_k(20)),
        ("a top-k by selection", whole.with_top_k(5000)),
    ]
}

pub(super) async fn run(sorter: &Sorter, device: &wgpu::Device, queue: &wgpu::Queue) -> Result<()> {
    let test = Test { sorter, device, queue };
    for (name, desc) in sorts() {
        test.sort(name, &desc).await?;
    }
    test.steps().await
}

/// Looks random, and is the same everywhere.
fn scrambled(number: u32) -> u64 {
    let mixed = u64::from(number).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    (mixed ^ mixed >> 29).wrapping_mul(0xBF58_476D_1CE4_E5B9).rotate_left(32)
}

/// The offsets of the runs that are sorted separately. Segments grow from empty ones to one that no tile holds.
fn run_offsets(desc: &SortDesc) -> Vec<u32> {
    let keys = if desc.count_source() == CountSource::Gpu { COUNTED_KEYS } else { desc.capacity() };
    match desc.layout() {
        Layout::Chunks(length) => (0..=keys).step_by(length as usize).collect(),
        Layout::Segments(segments) => (0..=segments.capacity()).rev().map(|later| keys / (later + 1)).collect(),
        _ => vec![0, keys],
    }
}

/// The output keys, in words, and the indices. What a sort does not write stays 0, as in a new buffer.
fn sorted(desc: &SortDesc, keys: &[u64], offsets: &[u32]) -> [Vec<u32>; 2] {
    let mut entries = vec![(0, 0); desc.output_len() as usize];
    for (number, bounds) in offsets.windows(2).enumerate() {
        let mut run: Vec<_> = keys[bounds[0] as usize..bounds[1] as usize].iter().copied().zip(0..).collect();
        run.sort_by_key(|&(key, _)| key << (64 - desc.bits().end));
        let (first, kept) = desc.top_k().map_or((bounds[0] as usize, run.len()), |k| (number * k as usize, k as usize));
        entries[first..][..kept].copy_from_slice(&run[..kept]);
    }
    let (keys, indices): (Vec<_>, _) = entries.into_iter().unzip();
    [key_words(desc, &keys), indices]
}

fn key_words(desc: &SortDesc, keys: &[u64]) -> Vec<u32> {
    let words = desc.key_type().bits() as usize / 32;
    keys.iter().flat_map(|&key| [key as u32, (key >> 32) as u32].into_iter().take(words)).collect()
}

struct Test<'a> {
    sorter: &'a Sorter,
    device: &'a wgpu::Device,
    queue: &'a wgpu::Queue,
}

impl Test<'_> {
    async fn sort(&self, name: &str, desc: &SortDesc) -> Result<()> {
        // Keys repeat, so that an unstable sort shows.
        let keys: Vec<_> = (0..desc.capacity()).map(|at| scrambled(scrambled(at) as u32 % 20_000)).collect();
        let offsets = run_offsets(desc);
        let right = sorted(desc, &keys, &offsets);
        let (keys, offsets) = (self.upload(&key_words(desc, &keys))?, self.upload(&offsets)?);
        let (keys_out, indices) = (self.blank(&right[0])?, self.blank(&right[1])?);
        let buffers = Buffers::new(keys.slice(..)).with_keys_out(keys_out.slice(..)).with_indices(indices.slice(..));
        let buffers = match (desc.layout(), desc.count_source()) {
            (Layout::Segments(_), _) => buffers.with_segment_offsets(offsets.slice(..)),
            (_, CountSource::Gpu) => buffers.with_count(offsets.slice(4..)),
            _ => buffers,
        };
        let prepared = self.sorter.prepare_async(desc).await?;
        self.submit(|encoder| prepared.record_with(encoder, &buffers, desc.capacity()))?;
        self.compare(name, &keys_out, &right[0]).await?;
        self.compare(name, &indices, &right[1]).await
    }

    async fn steps(&self) -> Result<()> {
        let mut order: Vec<_> = (0..KEYS).collect();
        order.sort_by_key(|&at| scrambled(at));
        let mut inverse = order.clone();
        order.iter().zip(0..).for_each(|(&from, to)| inverse[from as usize] = to);
        let gathered = order.iter().map(|&from| order[from as usize]).collect();
        let sums = order.iter().scan(0, |sum, word| Some(std::mem::replace(sum, *sum + word))).collect();
        let (thirds, offsets) = ((0..KEYS).map(|at| at / 3).collect(), (0..=KEYS).step_by(3).collect());

        let (indices, total) = (self.upload(&order)?, self.upload(&[0])?);
        let steps: [(_, _, &Vec<u32>, Vec<u32>); 4] = [
            ("a gather", StepDesc::gather(KEYS, KEYS, 4), &order, gathered),
            ("a prefix sum", StepDesc::prefix_sum(KEYS), &order, sums),
            ("an inverse permutation", StepDesc::inverse_permutation(KEYS), &order, inverse),
            ("the offsets of sorted keys", StepDesc::offsets(KEYS, 4, 0..32, KEYS / 3), &thirds, offsets),
        ];
        for (name, desc, input, right) in &steps {
            let (input, output) = (self.upload(input)?, self.blank(right)?);
            let buffers = StepBuffers::new(input.slice(..)).with_output(output.slice(..));
            let buffers = match *desc {
                it if it == steps[0].1 => buffers.with_indices(indices.slice(..)),
                it if it == steps[1].1 => buffers.with_total(total.slice(..)),
                _ => buffers,
            };
            let prepared = self.sorter.prepare_step_async(desc).await?;
            self.submit(|encoder| prepared.record_with(encoder, &buffers, KEYS))?;
            self.compare(name, &output, right).await?;
        }
        self.compare("the total of a prefix sum", &total, &[order.iter().sum()]).await
    }

    fn upload(&self, words: &[u32]) -> Result<wgpu::Buffer> {
        filled_buffer(self.device, bytemuck::cast_slice(words), BufferUsages::STORAGE | BufferUsages::COPY_SRC)
    }

    fn blank(&self, like: &[u32]) -> Result<wgpu::Buffer> {
        self.upload(&vec![0; like.len()])
    }

    fn submit(&self, record: impl FnOnce(&mut wgpu::CommandEncoder) -> Result<()>) -> Result<()> {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        record(&mut encoder)?;
        self.queue.submit([encoder.finish()]);
        Ok(())
    }

    async fn compare(&self, name: &str, buffer: &wgpu::Buffer, right: &[u32]) -> Result<()> {
        let lost = |cause: &dyn std::fmt::Display| Error::NoDevice(format!("the device failed in {name}: {cause}"));
        let download = self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("vksort self-test"),
            size: buffer.size(),
            usage: BufferUsages::MAP_READ | BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        self.submit(|encoder| {
            encoder.copy_buffer_to_buffer(buffer, 0, &download, 0, buffer.size());
            Ok(())
        })?;
        let (sender, mapped) = futures_channel::oneshot::channel();
        download.map_async(wgpu::MapMode::Read, .., |outcome| _ = sender.send(outcome));
        self.device.poll(wgpu::PollType::wait_indefinitely()).map_err(|cause| lost(&cause))?;
        mapped.await.map_err(|cause| lost(&cause))?.map_err(|cause| lost(&cause))?;
        let bytes = download.get_mapped_range(..).map_err(|cause| lost(&cause))?;
        let found = bytes.chunks_exact(4).map(bytemuck::pod_read_unaligned::<u32>);
        match found.zip(right).enumerate().find(|&(_, (found, &right))| found != right) {
            Some((at, (found, right))) => Err(Error::Unsupported(format!(
                "this device gives a wrong result for {name}: word {at} is {found:#x}, and should be {right:#x}"
            ))),
            None => Ok(()),
        }
    }
}
