//! Several threads, and frames in flight.

use crate::common::expect_right;
use crate::fixture::{Data, MANY_PASSES, new_sorter, options, test};
use anyhow::Result;
use std::thread;
use vksort::ash::vk;
use vksort::headless::{Buffer, Context};
use vksort::{BitonicData, BitonicSort, Bound, BoundValidator, Error, Prepared, Sorter, Validator, WidthProbe};

const fn shareable<T: Send + Sync>() {}

const fn unwind_safe<T: std::panic::UnwindSafe + std::panic::RefUnwindSafe>() {}

const _: () = {
    unwind_safe::<(Sorter, BitonicSort)>();
    shareable::<(Sorter, Prepared, Bound, BitonicSort, BitonicData, Validator, BoundValidator, WidthProbe)>();
    shareable::<(Context, Buffer<u32>, Error)>();
};

fn on_four_threads(work: impl Fn(u64) -> Result<()> + Sync) -> Result<()> {
    thread::scope(|scope| {
        let work = &work;
        let threads = [0, 1, 2, 3].map(|number| scope.spawn(move || work(number)));
        threads.into_iter().try_for_each(|thread| thread.join().unwrap())
    })
}

#[test]
fn threads_sort_their_own_data_with_one_sorter() {
    test(|context| {
        on_four_threads(|number| {
            (0..5).try_for_each(|round| {
                let data = Data::new(context, MANY_PASSES, number * 5 + round)?;
                data.sort_and_compare(context, &data.bind(context.sorter())?)
            })
        })
    });
}

/// The context runs the submissions in turn, and sorting twice changes nothing.
#[test]
fn threads_record_one_binding() {
    test(|context| {
        let data = Data::new(context, MANY_PASSES, 0)?;
        let bound = data.bind(context.sorter())?;
        on_four_threads(|_| (0..5).try_for_each(|_| data.sort_and_compare(context, &bound)))
    });
}

/// One of an engine's ring of frames.
struct Slot {
    bound: Bound,
    pool: vk::CommandPool,
    commands: vk::CommandBuffer,
    fence: vk::Fence,
}

impl Slot {
    fn new(context: &Context, bound: Bound) -> Result<Self> {
        let device = context.device();
        let pool_info = vk::CommandPoolCreateInfo::default().queue_family_index(context.queue_family());
        let fence_info = vk::FenceCreateInfo::default().flags(vk::FenceCreateFlags::SIGNALED);
        // SAFETY: the device is alive and has this queue family.
        unsafe {
            let pool = device.create_command_pool(&pool_info, None)?;
            let info = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
            let commands = device.allocate_command_buffers(&info)?[0];
            Ok(Self { bound, pool, commands, fence: device.create_fence(&fence_info, None)? })
        }
    }

    /// Waits only for this slot's previous frame.
    ///
    /// # Safety
    /// Nothing else uses the context's queue or the data, which outlives the frame.
    unsafe fn submit(&mut self, context: &Context, data: &Data) -> Result<()> {
        let (device, commands) = (context.device(), [self.commands]);
        // SAFETY: the fence shows that the slot is idle. The rest is the caller's obligation.
        unsafe {
            device.wait_for_fences(&[self.fence], true, u64::MAX)?;
            device.reset_fences(&[self.fence])?;
            device.reset_command_pool(self.pool, Default::default())?;
            self.bound.rebind(&data.buffers())?;
            device.begin_command_buffer(self.commands, &Default::default())?;
            self.bound.record(self.commands, data.case.count)?;
            device.end_command_buffer(self.commands)?;
            let queue = device.get_device_queue(context.queue_family(), 0);
            Ok(device.queue_submit(queue, &[vk::SubmitInfo::default().command_buffers(&commands)], self.fence)?)
        }
    }
}

#[test]
fn three_frames_in_flight_each_rebind_their_descriptor_sets() -> Result<()> {
    let context = Context::with_options(&options().with_bare_device(true))?;
    let frames = (0..12).map(|seed| Data::new(&context, MANY_PASSES, seed)).collect::<Result<Vec<_>>>()?;
    // SAFETY: the context is idle meanwhile, each frame has its own data, and the slots are destroyed once idle.
    unsafe {
        let sorter = new_sorter(context.device_desc())?;
        let mut slots = (0..3).map(|_| Slot::new(&context, frames[0].bind(&sorter)?)).collect::<Result<Vec<_>>>()?;
        drop(sorter);
        for (number, frame) in frames.iter().enumerate() {
            slots[number % 3].submit(&context, frame)?;
        }
        context.device().device_wait_idle()?;
        for slot in slots {
            context.device().destroy_command_pool(slot.pool, None);
            context.device().destroy_fence(slot.fence, None);
        }
    }
    expect_right(&context, frames.iter().try_for_each(Data::expect_sorted));
    Ok(())
}
