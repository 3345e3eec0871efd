//! A case made ready to record.

use super::arena::Arena;
use super::case::{Case, Method};
use super::timer::median;
use super::yardstick::{Yardstick, YardstickDesc};
use anyhow::Result;
use std::time::{Duration, Instant};
use vksort::ash::vk;
use vksort::headless::Context;
use vksort::{BitonicData, BitonicSort, Bound, CountSource, Prepared, SortDesc, Sorter, bench_spirv};

const REBINDS: usize = 32;

pub enum Subject<'a> {
    Sort { prepared: Prepared, bound: Bound, count: u32 },
    Execute { sort: BitonicSort, data: BitonicData, count: u32, chunk_size: u32, group_size: u32 },
    Yardstick(Yardstick<'a>),
    Rows(super::rows::Rows),
}

/// What a case costs apart from its runs.
#[derive(Default)]
pub struct Costs {
    /// Pipelines that an earlier case compiled add nothing.
    pub compile: Duration,
    pub rebind_microseconds: Option<f64>,
    pub scratch_bytes: u64,
}

impl<'a> Subject<'a> {
    /// Binds the arena's buffers. The result may be recorded until the arena loads another case.
    pub fn new(
        context: &'a Context,
        sorter: &Sorter,
        case: &Case,
        desc: &SortDesc,
        arena: &mut Arena,
    ) -> Result<(Self, Costs)> {
        let (count, chunk_size) = (case.keys, case.parameter);
        let plain = |spirv, chunk_size, keys_per_invocation| YardstickDesc {
            spirv,
            chunk_size,
            keys_per_invocation,
            group_size: None,
            lanes: None,
            key_count: count,
            buffers: arena.key_buffers(),
        };
        // SAFETY: the arena sized its storage buffers for this case.
        let yardstick = |desc| unsafe { Yardstick::new(context, &desc) }.map(Self::Yardstick);
        let path = sorter.subgroup_path();
        let start = Instant::now();
        let subject = match case.method {
            Method::Sort | Method::Validate => return Self::sort(sorter, desc, count, arena),
            Method::Rows(way) => return super::rows::subject(context, sorter, way, desc, arena),
            Method::Step(_) => unreachable!("steps do not use the arena"),
            Method::Copy => yardstick(plain(bench_spirv::copy(), 1, 4))?,
            Method::Baseline => yardstick(plain(bench_spirv::baseline(path.is_native()), chunk_size, 1))?,
            Method::Block(items) => {
                let shuffles = path.is_native() && path.lanes() == bench_spirv::BLOCK_LANES;
                yardstick(YardstickDesc {
                    group_size: Some(chunk_size / items),
                    lanes: shuffles.then_some(path.lanes()),
                    buffers: arena.pair_buffers(),
                    ..plain(bench_spirv::block(items, shuffles), chunk_size, items)
                })?
            }
            Method::Execute => {
                let group_size = case.group_size();
                let sort = BitonicSort::new(sorter);
                sort.warm_up(chunk_size, group_size)?;
                // SAFETY: the range is a storage buffer of the sorter's device.
                let data = unsafe { sort.bind(arena.key_range())? };
                Self::Execute { sort, data, count, chunk_size, group_size }
            }
        };
        Ok((subject, Costs { compile: start.elapsed(), ..Costs::default() }))
    }

    fn sort(sorter: &Sorter, desc: &SortDesc, keys: u32, arena: &mut Arena) -> Result<(Self, Costs)> {
        let scratch_bytes = sorter.scratch(desc)?.size();
        let start = Instant::now();
        let prepared = sorter.prepare(desc)?;
        let compile = start.elapsed();
        let buffers = arena.buffers(scratch_bytes)?;
        // SAFETY: the ranges are distinct buffers of the sorter's device, with every usage that it asks for.
        let mut bound = unsafe { prepared.bind(&buffers)? };
        let mut rebinds = [0.0; REBINDS];
        for microseconds in &mut rebinds {
            let start = Instant::now();
            // SAFETY: as for `bind`, and nothing is recorded yet.
            unsafe { bound.rebind(&buffers)? };
            *microseconds = start.elapsed().as_secs_f64() * 1e6;
        }
        let costs = Costs { compile, rebind_microseconds: Some(median(&mut rebinds)), scratch_bytes };
        // A host that does not know the count records for the whole capacity.
        let count = if desc.count_source() == CountSource::Gpu { desc.capacity() } else { keys };
        Ok((Self::Sort { prepared, bound, count }, costs))
    }

    /// # Safety
    /// `commands` is recording, and completes while this and the arena's buffers live. The caller places barriers.
    pub unsafe fn record(&self, commands: vk::CommandBuffer) -> vksort::Result<()> {
        // SAFETY: the caller's obligations.
        unsafe {
            match self {
                Self::Sort { bound, count, .. } => bound.record(commands, *count)?,
                Self::Execute { sort, data, count, chunk_size, group_size } => {
                    sort.execute(commands, data, *count, *chunk_size, *group_size)?;
                }
                Self::Rows(rows) => rows.record(commands)?,
                Self::Yardstick(kernel) => kernel.record(commands),
            }
        }
        Ok(())
    }
}
