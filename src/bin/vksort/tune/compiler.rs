//! Compiles pipelines on the other cores, in the order asked, while the GPU is being timed.

use anyhow::Result;
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, mpsc};
use vksort::workbench::PlannedPipeline;

/// As much as a main thread has, because some drivers' compilers recurse deeply.
const STACK_BYTES: usize = 8 << 20;
/// Enough to outlast the timing of a candidate, and few enough that little is wasted when it wins.
const BACKLOG_PER_THREAD: usize = 3;

pub struct Compiler {
    /// Without threads, `prepare` compiles what it needs.
    pool: Option<ThreadPool>,
    /// For each pipeline's id, whether the threads are done with it.
    ordered: HashMap<u64, Arc<AtomicBool>>,
    shared: Arc<Shared>,
    /// Each order holds a sender, so the channel closes when the last is done.
    in_flight: (mpsc::Sender<()>, mpsc::Receiver<()>),
}

#[derive(Default)]
struct Shared {
    backlog: AtomicUsize,
    is_cancelled: AtomicBool,
}

impl Compiler {
    pub fn new(threads: usize) -> Result<Self> {
        let pool = (threads > 0).then(|| ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES).build());
        Ok(Self {
            pool: pool.transpose()?,
            ordered: HashMap::new(),
            shared: Arc::default(),
            in_flight: mpsc::channel(),
        })
    }

    pub fn is_new(&self, pipeline: &PlannedPipeline) -> bool {
        !self.ordered.contains_key(&pipeline.id())
    }

    pub fn is_pending(&self, pipeline: &PlannedPipeline) -> bool {
        self.ordered.get(&pipeline.id()).is_some_and(|is_done| !is_done.load(SeqCst))
    }

    pub fn is_idle(&self) -> bool {
        let threads = self.pool.as_ref().map_or(0, ThreadPool::current_num_threads);
        self.shared.backlog.load(SeqCst) < BACKLOG_PER_THREAD * threads
    }

    /// A failure is ignored here, and reported when a sort that needs the pipeline is prepared.
    pub fn order(&mut self, pipeline: PlannedPipeline) {
        if !self.is_new(&pipeline) {
            return;
        }
        let is_done = Arc::new(AtomicBool::new(self.pool.is_none()));
        self.ordered.insert(pipeline.id(), is_done.clone());
        let Some(pool) = &self.pool else { return };
        let (shared, in_flight) = (self.shared.clone(), self.in_flight.0.clone());
        shared.backlog.fetch_add(1, SeqCst);
        pool.spawn_fifo(move || {
            if !shared.is_cancelled.load(SeqCst) {
                _ = pipeline.compile();
            }
            is_done.store(true, SeqCst);
            shared.backlog.fetch_sub(1, SeqCst);
            drop(pipeline);
            drop(in_flight);
        });
    }

    /// Drops the orders that have not begun, and waits for the rest. Later ones are left to `prepare`.
    pub fn cancel(&mut self) {
        self.shared.is_cancelled.store(true, SeqCst);
        let (sender, receiver) = std::mem::replace(&mut self.in_flight, mpsc::channel());
        drop(sender);
        _ = receiver.recv();
    }
}

/// A driver may crash if the process ends while it compiles.
impl Drop for Compiler {
    fn drop(&mut self) {
        self.cancel();
    }
}

#[test]
fn its_threads_compile_each_pipeline_once_and_end() -> Result<()> {
    let context = vksort::headless::Context::new()?;
    let desc = vksort::SortDesc::new(1 << 20, vksort::KeyType::U32);
    let planned = || vksort::workbench::planned_pipelines(context.sorter(), &desc);
    let mut compiler = Compiler::new(2)?;
    planned()?.into_iter().for_each(|pipeline| compiler.order(pipeline));
    let pipelines = planned()?;
    assert!((2..pipelines.len()).contains(&compiler.ordered.len()), "the radix sort's passes share their pipelines");
    assert!(!pipelines.iter().any(|pipeline| compiler.is_new(pipeline)));
    while compiler.is_pending(&pipelines[0]) {
        std::thread::yield_now();
    }
    compiler.cancel();
    assert!(compiler.is_idle() && !pipelines.iter().any(|pipeline| compiler.is_pending(pipeline)));
    Ok(())
}
