use vksort::{BufferRange, DeviceDesc, Result, Sorter, WidthProbe};

/// `run_and_read` submits the probe's `record`, waits, and returns the words in `result`.
unsafe fn create_sorter(
    device: DeviceDesc,
    result: BufferRange,
    run_and_read: impl FnOnce(&WidthProbe) -> [u32; WidthProbe::RESULT_WORDS],
) -> Result<Sorter> {
    let probe = unsafe { WidthProbe::new(&device, result) }?;
    unsafe { Sorter::new(&device.with_probed_width(WidthProbe::read(run_and_read(&probe)))) }
}
