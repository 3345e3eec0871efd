//! A fluid's neighbour search in one command buffer: cell ids, sort, offsets, gather, search. Brute force checks it.
//!
//!     cargo run --example neighbours

mod common;

use anyhow::{Result, ensure};
use bytemuck::{Pod, Zeroable};
use common::compute::{Bindings, compute_barrier};
use vksort::headless::Context;
use vksort::{Buffers, KeyType, Payload, SortDesc, StepBuffers, StepDesc};

const CELL_IDS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/neighbours_cells.comp.spv"));
const SEARCH: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/neighbours_search.comp.spv"));
const GROUP_SIZE: u32 = 128;
const PARTICLES: u32 = 3000;
/// Cells along each axis. A cell is as wide as the search's radius, which is 1.
const SIDE: u32 = 16;
const CELLS: u32 = SIDE.pow(3);

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Particle {
    position: [f32; 3],
    id: u32,
}

fn main() -> Result<()> {
    // The fluid lies in the lowest cells, so most are empty. In steps of 1/64, every distance is exact.
    let mut rng = fastrand::Rng::with_seed(1);
    let place = |id| Particle { position: [SIDE, 3, SIDE].map(|cells| rng.u32(..cells * 64) as f32 / 64.0), id };
    let particles: Vec<_> = (0..PARTICLES).map(place).collect();
    let found = search(&Context::new()?, &particles)?;
    for (particle, found) in particles.iter().zip(&found) {
        ensure!(*found == brute_force(particle, &particles), "particle {} has the wrong neighbours", particle.id);
    }
    let pairs = found.iter().map(|[count, _]| count).sum::<u32>() / 2;
    println!("{pairs} pairs of neighbours among {PARTICLES} particles, as brute force finds");
    Ok(())
}

/// For each particle, the number of its neighbours and the sum of their ids.
fn search(context: &Context, particles: &[Particle]) -> Result<Vec<[u32; 2]>> {
    let (sorter, cell_bits) = (context.sorter(), 0..CELLS.ilog2());
    let by_cell = SortDesc::new(PARTICLES, KeyType::U32).with_bits(cell_bits.clone()).with_payload(Payload::Indices);
    let sort = sorter.prepare(&by_cell)?;
    let find = sorter.prepare_step(&StepDesc::offsets(PARTICLES, 4, cell_bits, CELLS))?;
    let gather = sorter.prepare_step(&StepDesc::gather(PARTICLES, PARTICLES, size_of::<Particle>() as u32))?;

    let unsorted = context.upload(particles)?;
    let cells = context.buffer::<u32>(particles.len())?;
    let order = context.buffer::<u32>(particles.len())?;
    let offsets = context.buffer::<u32>(CELLS as usize + 1)?;
    let sorted = context.buffer::<Particle>(particles.len())?;
    let found = context.buffer::<[u32; 2]>(particles.len())?;
    let scratch = context.buffer::<u8>(sort.scratch().size().try_into()?)?;

    // SAFETY: the buffers are this context's, in the order of the shaders' bindings, and outlive the submission.
    // A barrier separates each pass from those that read what it writes.
    unsafe {
        let sort = sort.bind(&Buffers::new(cells.range()).with_indices(order.range()).with_scratch(scratch.range()))?;
        let find = find.bind(&StepBuffers::new(cells.range()).with_output(offsets.range()))?;
        let rows = StepBuffers::new(unsorted.range()).with_indices(order.range()).with_output(sorted.range());
        let gather = gather.bind(&rows)?;
        let buffers = [unsorted.handle(), cells.handle(), offsets.handle(), sorted.handle(), found.handle()];
        let bindings = Bindings::new(context.device(), &buffers)?;
        let (cell_ids, search) = (bindings.compute_pipeline(CELL_IDS)?, bindings.compute_pipeline(SEARCH)?);
        context.submit(|commands| {
            let barrier = || compute_barrier(context.device(), commands);
            bindings.dispatch(commands, *cell_ids, &SIDE.to_ne_bytes(), PARTICLES.div_ceil(GROUP_SIZE));
            barrier();
            sort.record(commands, PARTICLES)?;
            barrier();
            // Neither reads what the other writes, so they run side by side.
            find.record(commands, PARTICLES)?;
            gather.record(commands, PARTICLES)?;
            barrier();
            bindings.dispatch(commands, *search, &SIDE.to_ne_bytes(), PARTICLES.div_ceil(GROUP_SIZE));
            Ok(())
        })?;
    }
    Ok(found.read()?)
}

fn brute_force(own: &Particle, particles: &[Particle]) -> [u32; 2] {
    let is_near = |other: &&Particle| {
        let ([x, y, z], [u, v, w]) = (own.position, other.position);
        other.id != own.id && (x - u).powi(2) + (y - v).powi(2) + (z - w).powi(2) < 1.0
    };
    particles.iter().filter(is_near).fold([0, 0], |[count, sum], other| [count + 1, sum + other.id])
}
