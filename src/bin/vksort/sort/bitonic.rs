//! The sort through `BitonicSort`.

use super::gpu::announce;
use anyhow::Result;
use vksort::headless::Context;
use vksort::{BitonicSort, Buffers, KeyType, Layout, Report, SortDesc};

/// `sizes` are those of a chunk and of a group. `most_keys` is what the device takes at once, and holds a chunk.
pub fn sort(context: &Context, keys: &mut [u32], sizes: (u32, u32), most_keys: u32, validate: bool) -> Result<()> {
    let sort = |piece: &mut [u32]| sort_piece(context, piece, sizes, validate)?.map_or(Ok(()), announce);
    if keys.len() <= most_keys as usize {
        return sort(keys);
    }
    keys.chunks_mut((most_keys - most_keys % sizes.0) as usize).try_for_each(sort)
}

/// Returns a report if `validate` is set.
fn sort_piece(
    context: &Context,
    keys: &mut [u32],
    (chunk_size, group_size): (u32, u32),
    validate: bool,
) -> Result<Option<Report>> {
    let (bitonic, count) = (BitonicSort::new(context.sorter()), keys.len() as u32);
    let desc = SortDesc::new(count, KeyType::U32).with_layout(Layout::Chunks(chunk_size));
    let buffer = context.upload(keys)?;
    // SAFETY: the buffer is this device's, and both it and `data` outlive the submission.
    let report = unsafe {
        let data = bitonic.bind(buffer.range())?;
        let execute = |commands| bitonic.execute(commands, &data, count, chunk_size, group_size);
        match validate {
            true => Some(context.submit_validated(&desc, &Buffers::new(buffer.range()), count, execute)?),
            false => context.submit(execute).map(|()| None)?,
        }
    };
    buffer.read_into(0, keys)?;
    Ok(report)
}
