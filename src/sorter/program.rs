//! A plan with its pipelines.
#![forbid(unsafe_code)]

use super::Sorter;
use crate::Result;
use crate::context::pipelines::Pipeline;
use crate::plan::{Nothing, Pass, Plan, Schedule};
use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

/// What a main thread has. Some drivers' compilers recurse deeply.
const COMPILER_STACK_BYTES: usize = 8 << 20;

pub(crate) struct Program {
    pub plan: Plan,
    /// One for each pass.
    pub pipelines: Vec<Arc<Pipeline>>,
    pub sorter: Sorter,
}

/// Compiles on several cores what is new to the sorter. A failure shows again when the caller asks for that pipeline.
fn compile_ahead(sorter: &Sorter, passes: &[Pass]) {
    // Two threads with the same kernel would only wait for each other.
    let mut kernels = HashSet::new();
    let is_new = |pass: &&Pass| !sorter.pipelines().has(pass.kernel, &pass.bindings) && kernels.insert(pass.kernel);
    let new: Vec<_> = passes.iter().filter(is_new).collect();
    if new.len() < 2 {
        return;
    }
    let taken = AtomicUsize::new(0);
    let work = || {
        while let Some(pass) = new.get(taken.fetch_add(1, Ordering::Relaxed)) {
            _ = sorter.pipelines().pipeline(sorter.device(), pass.kernel, &pass.bindings);
        }
    };
    let cores = thread::available_parallelism().map_or(1, usize::from);
    thread::scope(|scope| {
        for _ in 1..cores.min(new.len()) {
            // Without a thread, the others take its share.
            _ = thread::Builder::new().stack_size(COMPILER_STACK_BYTES).spawn_scoped(scope, work);
        }
        work();
    });
}

impl Program {
    pub fn compile(sorter: &Sorter, plan: Plan) -> Result<Self> {
        let pipeline = |pass: &Pass| sorter.pipelines().pipeline(sorter.device(), pass.kernel, &pass.bindings);
        if sorter.device().may_use_threads() {
            compile_ahead(sorter, &plan.passes);
        }
        let pipelines = plan.passes.iter().map(pipeline).collect::<Result<_>>()?;
        Ok(Self { plan, pipelines, sorter: sorter.clone() })
    }

    pub fn schedule(&self) -> &dyn Schedule {
        if self.plan.passes.is_empty() { &Nothing } else { &*self.plan.schedule }
    }
}
