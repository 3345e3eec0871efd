use vksort::{Bound, BoundValidator, BufferRange, Buffers, Report, Result, SortDesc, Sorter, Validator, ash::vk};

/// Once. `buffers` are those of the sort, which the validator only reads. It needs a scratch range of its own.
unsafe fn create(
    sorter: &Sorter,
    desc: &SortDesc,
    buffers: &Buffers,
    allocate: impl FnOnce(u64) -> BufferRange,
) -> Result<BoundValidator> {
    let validator = Validator::new(sorter, desc)?;
    unsafe { validator.bind(buffers, allocate(validator.scratch().size())) }
}

/// `barrier` records one with `vksort::STAGES` and `vksort::ACCESS` on both sides.
unsafe fn record(
    commands: vk::CommandBuffer,
    (sort, check): (&Bound, &BoundValidator),
    count: u32,
    barrier: impl Fn(),
) -> Result<()> {
    unsafe { check.record_before(commands, count) }?;
    barrier();
    unsafe { sort.record(commands, count) }?;
    barrier();
    unsafe { check.record_after(commands, count) }
}

/// Once the commands have run, with the first words of the validator's scratch.
fn judge(words: [u32; Report::WORDS]) {
    let report = Report::from_words(words);
    assert!(report.is_ok(), "{report}");
}
