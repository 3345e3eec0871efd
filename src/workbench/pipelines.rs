//! What a sort would compile and dispatch.

use crate::context::statistics::pipeline_statistics;
use crate::description::SortDesc;
use crate::error::{Error, Result};
use crate::headless::ContextOptions;
use crate::plan::{Dispatches, Grid, Pass};
use crate::shader::shared_memory::shared_bytes;
use crate::sort::Scope;
use crate::sorter::Sorter;
use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

/// Has the context's pipelines keep their statistics, if the driver can.
pub fn with_pipeline_statistics(mut options: ContextOptions) -> ContextOptions {
    options.pipeline_statistics = true;
    options
}

fn pipeline_id(sorter: &Sorter, pass: &Pass) -> u64 {
    let mut hasher = DefaultHasher::new();
    let path = sorter.subgroup_path();
    (path.is_native(), path.lanes(), pass.kernel, pass.bindings.used()).hash(&mut hasher);
    hasher.finish()
}

/// A hash of the work that a sort of the whole capacity gives the GPU. Sorters that agree in it take the same time.
pub fn fingerprint(sorter: &Sorter, desc: &SortDesc) -> Result<u64> {
    let (plan, mut list, mut hasher) = (sorter.plan(desc, Scope::Exact)?, Dispatches::new(), DefaultHasher::new());
    plan.planner.list(desc.capacity().into(), &plan.needs, &mut list);
    for (wait, dispatch) in list.with_waits() {
        let groups = if let Grid::Direct(groups) = dispatch.grid { Some(groups) } else { None };
        (pipeline_id(sorter, &plan.passes[dispatch.pass]), groups, dispatch.params, wait as u8).hash(&mut hasher);
    }
    Ok(hasher.finish())
}

/// A pipeline that `prepare` would ask for.
pub struct PlannedPipeline {
    sorter: Sorter,
    pass: Pass,
}

/// Compiles nothing. A pipeline appears once for each pass that uses it.
pub fn planned_pipelines(sorter: &Sorter, desc: &SortDesc) -> Result<Vec<PlannedPipeline>> {
    let passes = sorter.plan(desc, Scope::Exact)?.passes;
    Ok(passes.into_iter().map(|pass| PlannedPipeline { sorter: sorter.clone(), pass }).collect())
}

/// The pipeline of each dispatch that a count records, with its workgroups unless the GPU chooses them.
pub fn dispatched_pipelines(
    sorter: &Sorter,
    desc: &SortDesc,
    count: u32,
) -> Result<Vec<(PlannedPipeline, Option<u32>)>> {
    let (plan, mut list) = (sorter.plan(desc, Scope::Exact)?, Dispatches::new());
    plan.planner.list(count.into(), &plan.needs, &mut list);
    let dispatched = list.as_slice().iter().map(|dispatch| {
        let groups = if let Grid::Direct(groups) = dispatch.grid { Some(groups) } else { None };
        (PlannedPipeline { sorter: sorter.clone(), pass: plan.passes[dispatch.pass] }, groups)
    });
    Ok(dispatched.collect())
}

impl PlannedPipeline {
    /// The same for equal pipelines of one device.
    pub fn id(&self) -> u64 {
        pipeline_id(&self.sorter, &self.pass)
    }

    pub fn name(&self) -> String {
        self.pass.kernel.to_string()
    }

    pub fn invocations(&self) -> u32 {
        self.pass.kernel.constants.group_size
    }

    /// A policy sizes its tiles so that a multiprocessor holds as many workgroups as its shared memory allows, until
    /// they have the invocations that hide each other's waits.
    pub fn intended_workgroups(&self) -> u32 {
        const ENOUGH_INVOCATIONS: u32 = 1024;
        let (limits, kernel) = (&self.sorter.device().limits, &self.pass.kernel);
        let shared = shared_bytes(kernel.module, limits.native_subgroups, &kernel.constants);
        (limits.shared_bytes / shared.max(1)).min(ENOUGH_INVOCATIONS / self.invocations()).max(1)
    }

    pub fn compile(&self) -> Result<()> {
        self.sorter.compiler.compile(&self.pass).map(drop)
    }

    /// Compiles it, and returns the driver's counts. The context comes from [`with_pipeline_statistics`].
    pub fn statistics(&self) -> Result<BTreeMap<String, u64>> {
        let device = self.sorter.device();
        let Some(executables) = &device.executables else {
            return Err(Error::Unsupported("the driver lacks VK_KHR_pipeline_executable_properties".into()));
        };
        let pipeline = self.sorter.compiler.compile(&self.pass)?;
        // SAFETY: a device with `executables` has the feature, and all its pipelines capture their statistics.
        unsafe { pipeline_statistics(executables, pipeline.pipeline.handle()) }
    }
}
