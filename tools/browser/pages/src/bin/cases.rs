//! Runs the wgpu crate's own cases at WebGPU's default limits. The query string says which.

#[path = "../../../../../bindings/wgpu/tests/cases/mod.rs"]
mod cases;

use anyhow::{Result, bail};
use cases::Gpu;
use vksort::Tuning;
use vksort_pages::{Family, default_device, query, run, say};
use vksort_wgpu::v30 as api;

fn main() {
    run(async {
        match query().as_str() {
            "gpu-tiles" => sorts(&gpu(&Family::Generic.tuning()?).await?).await,
            "tiny-tiles" => sorts(&gpu(&Family::Tiny.tuning()?).await?).await,
            "shapes" => cases::check_shapes(&gpu(&Family::Tiny.tuning()?).await?).await,
            "steps" => cases::check_steps(&gpu(&Family::Generic.tuning()?).await?).await,
            "self-test" => {
                let gpu = gpu(&Tuning::default()).await?;
                Ok(gpu.sorter.self_test(&gpu.queue).await?)
            }
            other => bail!("no cases are called {other:?}"),
        }
    });
}

async fn gpu(tuning: &Tuning) -> Result<Gpu> {
    let (device, queue) = default_device().await?;
    Ok(Gpu { sorter: api::Sorter::with_tuning(&device, tuning)?, device, queue })
}

async fn sorts(gpu: &Gpu) -> Result<()> {
    let start = web_time::Instant::now();
    for case in cases::sorts() {
        cases::check(gpu, &case).await?;
        say(&format!("{} s, {} pipelines: {case}", start.elapsed().as_secs(), gpu.sorter.pipeline_count()));
    }
    Ok(())
}
