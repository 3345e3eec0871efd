//! The sizes that the primitives are built for.

use crate::common::{context, settings};
use std::collections::BTreeSet;
use vksort::ash::vk;

#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub group: u32,
    pub lanes: u32,
    pub items: u32,
    pub native: bool,
}

/// A software driver compiles slowly, so there each width and path has one small shape, of 2 to 8 items.
/// A GPU, or `VKSORT_TEST_SHAPES=1`, adds the shapes of real kernels.
pub fn shapes() -> Vec<Shape> {
    let path = context().sorter().subgroup_path();
    let small = match (path.lanes(), path.is_native()) {
        // More subgroups than lanes.
        (4, true) => (32, 4),
        (8, true) => (64, 8),
        (16, true) => (64, 2),
        // More items than lanes.
        (4, false) => (32, 8),
        (8, false) => (64, 2),
        // One subgroup.
        (32, false) => (32, 4),
        (128, false) => (128, 2),
        (lanes, _) => (2 * lanes, 2),
    };
    fitting(small, &[(32, 16), (64, 16), (128, 8), (256, 4), (256, 16), (512, 8), (1024, 2)])
}

/// Those, and shapes with an odd number of items, which the tiles of a split have.
pub fn even_and_odd_shapes() -> Vec<Shape> {
    let path = context().sorter().subgroup_path();
    let small = match (path.lanes(), path.is_native()) {
        (4, true) => (32, 7),
        (8, true) => (64, 5),
        (16, true) => (32, 11),
        (4, false) => (32, 11),
        (8, false) => (64, 3),
        (lanes, _) => (lanes.max(64), 3),
    };
    [shapes(), fitting(small, &[(64, 15), (128, 9), (256, 13), (512, 3), (512, 5), (512, 7), (256, 11)])].concat()
}

fn fitting(small: (u32, u32), real: &[(u32, u32)]) -> Vec<Shape> {
    let sorter = context().sorter();
    let (path, device) = (sorter.subgroup_path(), sorter.capabilities());
    let (lanes, native) = (path.lanes(), path.is_native());
    let mut sizes = BTreeSet::from([small]);
    if settings::number("SHAPES", (device.device_type() != vk::PhysicalDeviceType::CPU).into()) != 0 {
        sizes.extend(real);
    }
    let most_subgroups = device.max_pinned_subgroups().filter(|_| native).unwrap_or(u32::MAX);
    let fits = |&(group, items): &(u32, u32)| {
        // At least what the header takes, and the network with triples.
        let shared_bytes = 4 * (group * ((items * 3 / 2).max(6) + 4) + 64);
        group.clamp(lanes, device.max_invocations()) == group
            && group / lanes <= most_subgroups
            && shared_bytes <= device.shared_bytes()
    };
    sizes.retain(fits);
    assert!(!sizes.is_empty(), "no shape fits {} at {lanes} lanes", device.name());
    sizes.into_iter().map(|(group, items)| Shape { group, lanes, items, native }).collect()
}

impl Shape {
    pub fn tile(self) -> u32 {
        self.group * self.items
    }

    /// Lengths from 1 to the tile, on both sides of a block, a subgroup, the workgroup and a band.
    pub fn lengths(self) -> Vec<u32> {
        let tile = self.tile();
        let edges = [1, self.items, self.lanes, self.lanes * self.items, self.group, tile / 2, tile * 3 / 4, tile];
        around(&edges, tile)
    }

    /// Each of those lengths in a padded tile, 0, and in a fitted one, 1.
    pub fn tiles(self) -> impl Iterator<Item = [u32; 2]> {
        self.lengths().into_iter().flat_map(|length| [[length, 0], [length, 1]])
    }

    /// Numbers of invocations, from 1 to all.
    pub fn invocation_counts(self) -> Vec<u32> {
        around(&[1, self.lanes, self.group / 2, self.group], self.group)
    }
}

/// The edges and their neighbours, from 1 to `most`.
pub fn around(edges: &[u32], most: u32) -> Vec<u32> {
    let near = edges.iter().flat_map(|&edge| [edge - 1, edge, edge + 1]);
    near.filter(|number| (1..=most).contains(number)).collect::<BTreeSet<_>>().into_iter().collect()
}
