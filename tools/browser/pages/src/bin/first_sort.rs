//! Prepares a first sort of a million pairs, runs it, and reports how long each took.

use anyhow::{Result, ensure};
use gloo_timers::future::TimeoutFuture;
use vksort::{KeyType, Payload, SortDesc};
use vksort_pages::{Family, default_device, download, run, say, stopwatch, upload};
use vksort_wgpu::v30::{Buffers, Sorter};

const COUNT: u32 = 1_000_000;
const FIRST_PAINT_MILLISECONDS: u32 = 3000;

fn main() {
    run(first_sort());
}

async fn first_sort() -> Result<()> {
    let (device, queue) = default_device().await?;
    let mut random = fastrand::Rng::with_seed(0);
    let input: Vec<u32> = (0..COUNT).map(|_| random.u32(..)).collect();
    let (keys, values) = (upload(&device, &input), upload(&device, &Vec::from_iter(0..COUNT)));

    // Chromium holds a page's main thread during its first paint, which would have to wait for the first kernel.
    TimeoutFuture::new(FIRST_PAINT_MILLISECONDS).await;
    let sorter = Sorter::with_tuning(&device, &Family::Generic.tuning()?)?;
    let desc = SortDesc::new(COUNT, KeyType::U32).with_payload(Payload::Values32);
    let sort = stopwatch::time("prepare", sorter.prepare_async(&desc)).await?;
    say(&format!("pipelines: {}", sorter.pipeline_count()));
    let sorted_keys = stopwatch::time("first result", async {
        let mut encoder = device.create_command_encoder(&Default::default());
        sort.record_with(&mut encoder, &Buffers::new(keys.slice(..)).with_values(values.slice(..)), COUNT)?;
        queue.submit([encoder.finish()]);
        download(&device, &queue, &keys).await
    });

    let pairs: Vec<_> = sorted_keys.await?.into_iter().zip(download(&device, &queue, &values).await?).collect();
    ensure!(pairs.is_sorted_by(|first, second| first < second), "the pairs are not in stable order");
    ensure!(pairs.iter().all(|(key, value)| input.get(*value as usize) == Some(key)), "a key has lost its value");
    Ok(())
}
