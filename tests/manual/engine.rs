//! Stands in for the engine that calls the functions in the manual.

use crate::common::{context, expect_right};
use anyhow::Result;
use vksort::ash::vk;
use vksort::headless::{Buffer, Context};
use vksort::{Bound, Buffers, KeyType, Layout, SortDesc, Sorter};

/// Includes a copy from `examples/`, and gives its functions to the tests beside it.
macro_rules! example {
    ($name:ident { $($test:item)* }) => {
        #[allow(clippy::undocumented_unsafe_blocks, reason = "the pages explain the rules")]
        mod $name {
            use super::*;
            include!(concat!("examples/", stringify!($name), ".rs"));
            $(#[test] $test)*
        }
    };
}

/// Fails on an error, and on any message from the validation layer.
#[track_caller]
fn test(body: impl FnOnce(&Context) -> Result<()>) {
    expect_right(context(), body(context()));
}

const FOUR_KEYS: SortDesc = SortDesc::new(4, KeyType::U32).with_layout(Layout::Chunks(4));

fn four_keys(context: &Context, sorter: &Sorter) -> Result<(Buffer<u32>, Bound)> {
    let keys = context.upload(&[3, 1, 2, 0])?;
    // SAFETY: the buffer is this device's, and lives as long as the binding.
    let bound = unsafe { sorter.prepare(&FOUR_KEYS)?.bind(&Buffers::new(keys.range())) }?;
    Ok((keys, bound))
}

example!(device {
    fn has_the_recommended_features() {
        test(|context| unsafe {
            let queue = vk::DeviceQueueCreateInfo::default().queue_family_index(context.queue_family());
            let queues = [queue.queue_priorities(&[1.0])];
            let (device, sorter) = create_device(context.instance(), context.physical_device(), &queues).unwrap();
            assert_eq!(sorter.features().subgroup_size_control, context.features().subgroup_size_control);
            drop(sorter.prepare(&FOUR_KEYS)?);
            drop(sorter);
            device.destroy_device(None);
            Ok(())
        });
    }
});

example!(width_probe {
    fn gives_a_sorter_that_sorts() {
        test(|context| unsafe {
            let result = context.buffer::<u32>(WidthProbe::RESULT_WORDS)?;
            let sorter = create_sorter(context.device_desc(), result.range(), |probe| {
                let record = |commands| {
                    probe.record(commands);
                    Ok(())
                };
                context.submit(record).unwrap();
                result.read().unwrap().try_into().unwrap()
            })?;
            let (keys, bound) = four_keys(context, &sorter)?;
            context.submit(|commands| bound.record(commands, 4))?;
            assert_eq!(keys.read()?, [0, 1, 2, 3]);
            Ok(())
        });
    }
});

example!(barriers {
    fn surround_a_sort() {
        test(|context| unsafe {
            let (keys, bound) = four_keys(context, context.sorter())?;
            context.submit(|commands| record(context.device(), commands, &bound, 4))?;
            assert_eq!(keys.read()?, [0, 1, 2, 3]);
            Ok(())
        });
    }
});

example!(validator {
    fn finds_a_sort_right() {
        test(|context| unsafe {
            let ((keys, bound), mut scratch) = (four_keys(context, context.sorter())?, None);
            let allocate = |bytes| scratch.insert(context.buffer::<u32>(bytes as usize / 4).unwrap()).range();
            let check = create(context.sorter(), &FOUR_KEYS, &Buffers::new(keys.range()), allocate)?;
            context.submit(|commands| record(commands, (&bound, &check), 4, || barrier(context, commands)))?;
            judge(scratch.unwrap().read()?[..Report::WORDS].try_into()?);
            Ok(())
        });
    }
});

/// # Safety
/// `commands` is recording.
unsafe fn barrier(context: &Context, commands: vk::CommandBuffer) {
    let memory = [vk::MemoryBarrier::default().src_access_mask(vksort::ACCESS).dst_access_mask(vksort::ACCESS)];
    let (stages, flags) = (vksort::STAGES, vk::DependencyFlags::empty());
    // SAFETY: the caller's obligation.
    unsafe { context.device().cmd_pipeline_barrier(commands, stages, stages, flags, &memory, &[], &[]) }
}

example!(falcor {
    fn sorts_chunks_of_64() {
        test(|context| unsafe {
            let (keys, mut kept) = (context.upload(&Vec::from_iter((0..100u32).rev()))?, None);
            context.submit(|commands| sort(context.sorter(), commands, keys.range(), 100).map(|data| kept = Some(data)))?;
            assert_eq!(keys.read()?, Vec::from_iter((36..100).chain(0..36)));
            Ok(())
        });
    }
});

example!(tile_offsets {
    fn of_2_to_the_24_keys() {
        test(|context| unsafe {
            // Each tile has 2,048 keys. Those after the last tile are culled.
            let keys = context.upload(&Vec::from_iter((0..1u64 << 24).map(|position| position << 21)))?;
            let (count, offsets) = (context.upload(&[1u32 << 24])?, context.buffer::<u32>(8161)?);
            let (ranges, mut kept) = ([keys.range(), count.range(), offsets.range()], None);
            context.submit(|commands| tile_offsets(context.sorter(), commands, ranges).map(|step| kept = Some(step)))?;
            assert!(offsets.read()? == Vec::from_iter((0..=8160).map(|tile| tile * 2048)));
            Ok(())
        });
    }
});

example!(batch {
    fn sorts_every_mesh() {
        test(|context| unsafe {
            let [(whole, first), (part, second)] = [(); 2].map(|()| four_keys(context, context.sorter()).unwrap());
            let meshes = [(first, 4), (second, 2)];
            context.submit(|commands| record(context.sorter(), commands, &meshes))?;
            assert_eq!([whole.read()?, part.read()?], [[0, 1, 2, 3], [1, 3, 2, 0]]);
            Ok(())
        });
    }
});

example!(shapes {
    fn take_the_top_k_of_a_tensor() {
        test(|context| unsafe {
            let prepared = prepare(context.sorter())?;
            let (scores, indices) = (context.upload(&[0.1f32, 0.7, 0.2, 0.9, 0.3, 0.9])?, context.buffer::<u32>(4)?);
            let (ranges, mut scratch) = ([scores.range(), indices.range()], None);
            let scratch_of = |bytes| scratch.insert(context.buffer::<u8>(bytes as usize).unwrap()).range();
            context.submit(|commands| top_k(&prepared, commands, ranges, [2, 3, 2], scratch_of))?;
            assert_eq!(indices.read()?, [1, 2, 0, 2]);
            Ok(())
        });
    }
});
