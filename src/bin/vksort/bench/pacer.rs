//! Keeps a GPU busy while the host compiles and checks. An idle one lowers its clocks, and takes seconds to recover.

use super::yardstick::{Yardstick, YardstickDesc};
use anyhow::Result;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Duration;
use vksort::ash::vk;
use vksort::bench_spirv;
use vksort::headless::Context;

const KEYS: u32 = 1 << 22;
/// Short enough that the submissions which queue behind it hardly wait.
const COPIES_PER_SUBMISSION: u32 = 256;

#[derive(Default)]
pub struct Pacer {
    paused: AtomicBool,
    stopped: AtomicBool,
}

/// Flips a flag for as long as it lives, so that a panic cannot leave the pacer running.
struct FlipOnDrop<'a>(&'a AtomicBool);

impl Drop for FlipOnDrop<'_> {
    fn drop(&mut self) {
        self.0.fetch_xor(true, SeqCst);
    }
}

impl Pacer {
    /// Runs `work` while another thread keeps the GPU busy.
    pub fn during(context: &Context, work: impl FnOnce(&Self) -> Result<()>) -> Result<()> {
        let pacer = Self::default();
        if context.device_info().device_type() == vk::PhysicalDeviceType::CPU {
            return work(&pacer);
        }
        std::thread::scope(|scope| {
            let copying = scope.spawn(|| pacer.copy_until_stopped(context));
            let stop = FlipOnDrop(&pacer.stopped);
            let result = work(&pacer);
            drop(stop);
            result.and(copying.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        })
    }

    /// Leaves the GPU to `timed`. The context runs one submission at a time, so a last one cannot disturb it.
    pub fn paused<T>(&self, timed: impl FnOnce() -> T) -> T {
        self.paused.store(true, SeqCst);
        let _resume = FlipOnDrop(&self.paused);
        timed()
    }

    fn copy_until_stopped(&self, context: &Context) -> Result<()> {
        let (source, target) = (context.buffer::<u32>(KEYS as usize)?, context.buffer::<u32>(KEYS as usize)?);
        let (spirv, buffers) = (bench_spirv::copy(), [source.handle(), target.handle()]);
        let desc = YardstickDesc {
            spirv,
            chunk_size: 1,
            keys_per_invocation: 4,
            group_size: None,
            lanes: None,
            key_count: KEYS,
            buffers,
        };
        // SAFETY: both are storage buffers of that length, declared before the kernel.
        let copy = unsafe { Yardstick::new(context, &desc)? };
        while !self.stopped.load(SeqCst) {
            if self.paused.load(SeqCst) {
                std::thread::sleep(Duration::from_millis(1));
                continue;
            }
            // SAFETY: `submit` waits for the copies, and nothing reads what they write.
            unsafe {
                context.submit(|commands| {
                    (0..COPIES_PER_SUBMISSION).for_each(|_| copy.record(commands));
                    Ok(())
                })?;
            }
        }
        Ok(())
    }
}
