//! Each step, in every placement, with its count from the host and from the GPU.

use super::{Gpu, PLACEMENTS, Stage, api};
use anyhow::{Context as _, Result, ensure};
use fastrand::Rng;
use vksort::oracle::images::{self, Images, Placement};
use vksort::{CountSource, Destination, StepDesc};

const CAPACITY: u32 = 9001;
const UNWRITTEN: u16 = 0xDEAD;

#[derive(Clone, Copy, Debug)]
enum Use {
    Input,
    Output,
    Indices,
    Total,
    Count,
}

/// What a slice holds before the step, and after it.
struct Array {
    usage: Use,
    alignment: usize,
    before: Vec<u16>,
    after: Vec<u16>,
}

fn unchanged<T: bytemuck::Pod>(usage: Use, elements: &[T]) -> Array {
    let halves = bytemuck::pod_collect_to_vec(elements);
    Array { usage, alignment: size_of::<T>(), before: halves.clone(), after: halves }
}

/// `right` are the first of `len` elements. The others stay as they were.
fn written<T: bytemuck::Pod>(usage: Use, len: u32, right: &[T]) -> Array {
    let before = vec![UNWRITTEN; len as usize * size_of::<T>() / 2];
    let mut after = bytemuck::pod_collect_to_vec(right);
    after.resize(before.len(), UNWRITTEN);
    Array { usage, alignment: size_of::<T>(), before, after }
}

fn prefix_sums(count: usize, rng: &mut Rng) -> [(StepDesc, Vec<Array>); 2] {
    let words: Vec<_> = (0..CAPACITY).map(|_| rng.u32(..1000)).collect();
    let sums: Vec<u32> = words[..count].iter().scan(0, |sum, word| Some(std::mem::replace(sum, *sum + word))).collect();
    let total = || written(Use::Total, 1, &[words[..count].iter().sum::<u32>()]);
    let after = bytemuck::pod_collect_to_vec(&[&sums, &words[count..]].concat());
    let desc = StepDesc::prefix_sum(CAPACITY);
    [
        (desc, vec![unchanged(Use::Input, &words), written(Use::Output, CAPACITY, &sums), total()]),
        (desc.with_destination(Destination::InPlace), vec![Array { after, ..unchanged(Use::Input, &words) }, total()]),
    ]
}

fn gather(count: usize, row_bytes: u32, rng: &mut Rng) -> (StepDesc, Vec<Array>) {
    const ROWS: u32 = 777;
    let halves = row_bytes / 2;
    let input: Vec<_> = (0..ROWS * halves).map(|_| rng.u16(..)).collect();
    // A few indices lie past the input, and leave their rows alone.
    let indices: Vec<_> = (0..CAPACITY).map(|_| rng.u32(..ROWS + 9)).collect();
    let half = |index: u32, half: u32| input.get((index * halves + half) as usize).copied().unwrap_or(UNWRITTEN);
    let rows: Vec<_> = indices[..count].iter().flat_map(|&index| (0..halves).map(move |at| half(index, at))).collect();
    let alignment = if halves.is_multiple_of(2) { 4 } else { 2 };
    let arrays = vec![
        Array { alignment, ..unchanged(Use::Input, &input) },
        Array { alignment, ..written(Use::Output, CAPACITY * halves, &rows) },
        unchanged(Use::Indices, &indices),
    ];
    (StepDesc::gather(CAPACITY, ROWS, row_bytes), arrays)
}

fn inverse(count: usize, rng: &mut Rng) -> (StepDesc, Vec<Array>) {
    let mut order: Vec<_> = (0..CAPACITY).collect();
    rng.shuffle(&mut order);
    let mut places = vec![u32::from(UNWRITTEN) * 0x1_0001; order.len()];
    order[..count].iter().zip(0..).for_each(|(&from, to)| places[from as usize] = to);
    let arrays = vec![unchanged(Use::Input, &order), written(Use::Output, CAPACITY, &places)];
    (StepDesc::inverse_permutation(CAPACITY), arrays)
}

fn offsets(count: usize, rng: &mut Rng) -> (StepDesc, Vec<Array>) {
    const SEGMENTS: u32 = 500;
    let mut keys: Vec<_> = (0..CAPACITY).map(|_| rng.u64(..520 << 32)).collect();
    keys.sort_unstable();
    let begin = |segment| keys[..count].partition_point(|key| key >> 32 < u64::from(segment)) as u32;
    let begins: Vec<_> = (0..=SEGMENTS).map(begin).collect();
    let arrays = vec![unchanged(Use::Input, &keys), written(Use::Output, SEGMENTS + 1, &begins)];
    (StepDesc::offsets(CAPACITY, 8, 32..45, SEGMENTS), arrays)
}

pub async fn check_steps(gpu: &Gpu) -> Result<()> {
    let rng = &mut Rng::with_seed(1);
    for (count, source) in [(CAPACITY, CountSource::Host), (0, CountSource::Host), (4500, CountSource::Gpu)] {
        let len = count as usize;
        let others = [gather(len, 6, rng), gather(len, 16, rng), inverse(len, rng), offsets(len, rng)];
        for (desc, mut arrays) in prefix_sums(len, rng).into_iter().chain(others) {
            let recorded = if source == CountSource::Gpu { CAPACITY } else { count };
            arrays.extend((source == CountSource::Gpu).then(|| unchanged(Use::Count, &[count])));
            let prepared = gpu.sorter.prepare_step_async(&desc.with_count_source(source)).await?;
            for placement in PLACEMENTS {
                let outcome = check(gpu, &prepared, &arrays, recorded, Images::new(placement, rng.u64(..))).await;
                outcome.with_context(|| describe(&desc, count, source, placement))?;
            }
        }
    }
    Ok(())
}

fn describe(desc: &StepDesc, count: u32, source: CountSource, placement: Placement) -> String {
    format!("{desc:?}, with a count of {count} from the {source:?}, in the placement {placement:?}")
}

async fn check(gpu: &Gpu, step: &api::PreparedStep, arrays: &[Array], count: u32, mut images: Images) -> Result<()> {
    let places: Vec<_> = arrays.iter().map(|array| images.add(&array.before, array.alignment)).collect();
    let stage = Stage::new(gpu, images);
    let add = |buffers, (array, place): (&Array, _)| match array.usage {
        Use::Input => buffers,
        Use::Output => api::StepBuffers::with_output(buffers, stage.slice(place)),
        Use::Indices => api::StepBuffers::with_indices(buffers, stage.slice(place)),
        Use::Total => api::StepBuffers::with_total(buffers, stage.slice(place)),
        Use::Count => api::StepBuffers::with_count(buffers, stage.slice(place)),
    };
    let buffers = arrays.iter().zip(&places).fold(api::StepBuffers::new(stage.slice(&places[0])), add);
    gpu.submit(|encoder| step.record_with(encoder, &buffers, count))?;
    let found = stage.read(gpu).await?;
    for (array, place) in arrays.iter().zip(&places) {
        let wrong = found[place.buffer][place.halves.clone()].iter().zip(&array.after).position(|(a, b)| a != b);
        ensure!(wrong.is_none(), "{:?} is wrong from the half {wrong:?}", array.usage);
    }
    images::check_guards(places.iter(), found)
}
