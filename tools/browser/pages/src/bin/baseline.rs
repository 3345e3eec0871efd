//! `first_sort` without the sort. The difference between their sizes is what the crate adds to a program.

use anyhow::{Result, ensure};
use vksort_pages::{default_device, download, run, stopwatch, upload};

fn main() {
    run(round_trip());
}

async fn round_trip() -> Result<()> {
    let (device, queue) = default_device().await?;
    let mut random = fastrand::Rng::with_seed(0);
    let words: Vec<u32> = (0..1000).map(|_| random.u32(..)).collect();
    let copy = stopwatch::time("download", download(&device, &queue, &upload(&device, &words))).await?;
    ensure!(copy == words, "the words changed on their way");
    Ok(())
}
