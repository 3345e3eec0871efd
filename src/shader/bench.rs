//! The kernels that `vksort bench` compares the sorts with. They serve that binary alone and are not part of the API.

use super::Module;

/// `glsl/kernels/bench/copy.comp`.
pub fn copy() -> &'static [u8] {
    Module::BenchCopy.spirv(false)
}

/// `glsl/kernels/bench/baseline.comp`.
pub fn baseline(native_subgroups: bool) -> &'static [u8] {
    Module::BenchBaseline.spirv(native_subgroups)
}

/// The keys that [`block`] sorts in a workgroup.
pub const BLOCK_KEYS: u32 = 1024;
/// The subgroup width that [`block`] is built for.
pub const BLOCK_LANES: u32 = 32;

/// `glsl/kernels/bench/block.comp`, with 4, 8 or 16 keys in each invocation.
pub fn block(items: u32, native_subgroups: bool) -> &'static [u8] {
    let module = match items {
        4 => Module::BenchBlockOf4Items,
        8 => Module::BenchBlockOf8Items,
        16 => Module::BenchBlockOf16Items,
        _ => panic!("no block sort is built for {items} items"),
    };
    module.spirv(native_subgroups)
}
