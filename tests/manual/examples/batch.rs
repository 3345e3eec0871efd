use vksort::{Bound, Sorter, ash::vk};

/// Sorts the Morton codes of every mesh.
unsafe fn record(sorter: &Sorter, commands: vk::CommandBuffer, meshes: &[(Bound, u32)]) -> vksort::Result<()> {
    unsafe { sorter.record_batch(commands, meshes.iter().map(|(bound, triangles)| (bound, *triangles))) }
}
