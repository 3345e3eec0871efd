use vksort::ash::vk;
use vksort::{BufferRange, Buffers, Count, Destination, KeyType, Layout, Order, Payload, Prepared, SortDesc, Sorter};

/// Once: argsort and top-k of up to 2^24 scores, in rows of up to 2^20.
fn prepare(sorter: &Sorter) -> vksort::Result<Prepared> {
    let most = SortDesc::new(1 << 24, KeyType::F32)
        .with_order(Order::Descending)
        .with_payload(Payload::Indices)
        .with_destination(Destination::PayloadOnly)
        .with_layout(Layout::Chunks(1 << 20))
        .with_top_k(1 << 20);
    sorter.prepare_shapes(&most)
}

/// For each tensor. With `k == length` it is an argsort.
unsafe fn top_k(
    prepared: &Prepared,
    commands: vk::CommandBuffer,
    [scores, indices]: [BufferRange; 2],
    [rows, length, k]: [u32; 3],
    scratch_of: impl FnOnce(u64) -> BufferRange,
) -> vksort::Result<()> {
    let shape = Count::rows(rows, length).with_top_k(k);
    let scratch = scratch_of(prepared.scratch_for(shape)?.size());
    unsafe { prepared.record_with(commands, &Buffers::new(scores).with_indices(indices).with_scratch(scratch), shape) }
}
