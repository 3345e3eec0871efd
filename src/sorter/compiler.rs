//! What the clones of a sorter share with everything made from them: the device, and the pipelines compiled on it.
#![forbid(unsafe_code)]

use crate::context::device::Device;
use crate::context::pipelines::{Pipeline, Pipelines};
use crate::error::Result;
use crate::plan::Pass;
use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering};
use std::thread;

/// As large as a main thread's stack, because some drivers' compilers recurse deeply.
const COMPILER_STACK_BYTES: usize = 8 << 20;

pub(crate) struct Compiler {
    pub pipelines: Arc<Pipelines>,
    pub device: Device,
    next_seed: AtomicU32,
}

impl Compiler {
    pub fn new(device: Device, pipelines: Arc<Pipelines>) -> Arc<Self> {
        Arc::new(Self { pipelines, device, next_seed: AtomicU32::new(RandomState::new().hash_one(0) as u32) })
    }

    pub fn next_seed(&self) -> u32 {
        self.device.tuning.seed.unwrap_or_else(|| self.next_seed.fetch_add(1, Ordering::Relaxed))
    }

    pub fn compile(&self, pass: &Pass) -> Result<Arc<Pipeline>> {
        self.pipelines.pipeline(&self.device, pass)
    }

    pub fn compile_all(&self, passes: &[Pass]) -> Result<Vec<Arc<Pipeline>>> {
        if self.device.may_use_threads() {
            self.compile_ahead(passes);
        }
        passes.iter().map(|pass| self.compile(pass)).collect()
    }

    /// Compiles what is new on several cores. A failure shows again when the caller asks for that pipeline.
    fn compile_ahead(&self, passes: &[Pass]) {
        let new = self.pipelines.missing(passes);
        if new.len() < 2 {
            return;
        }
        let taken = AtomicUsize::new(0);
        let work = || {
            while let Some(pass) = new.get(taken.fetch_add(1, Ordering::Relaxed)) {
                _ = self.compile(pass);
            }
        };
        let cores = thread::available_parallelism().map_or(1, usize::from);
        thread::scope(|scope| {
            for _ in 1..cores.min(new.len()) {
                // If a thread cannot be started, the others take its share.
                _ = thread::Builder::new().stack_size(COMPILER_STACK_BYTES).spawn_scoped(scope, work);
            }
            work();
        });
    }
}
