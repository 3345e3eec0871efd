//! The compiled shaders, and what the host must agree on with them.

pub(crate) mod abi;
#[cfg_attr(not(feature = "cli"), allow(dead_code, reason = "only the benchmark uses its modules"))]
pub mod bench;
mod modules;
mod packing;
pub(crate) mod shared_memory;

pub(crate) use modules::Module;
use std::sync::OnceLock;

/// For each module: on shared memory, and on native subgroup operations. An entry that is never needed is empty.
static PACKED: [[&[u8]; 2]; modules::SOURCES.len()] = include!(concat!(env!("OUT_DIR"), "/spirv.rs"));

impl Module {
    /// The module's SPIR-V, as little-endian bytes of no particular alignment. The first call unpacks it.
    pub(crate) fn spirv(self, native_subgroups: bool) -> &'static [u8] {
        static UNPACKED: [[OnceLock<Vec<u8>>; 2]; modules::SOURCES.len()] =
            [const { [OnceLock::new(), OnceLock::new()] }; modules::SOURCES.len()];
        let (module, variant) = (self as usize, usize::from(native_subgroups && self.uses_subgroups()));
        UNPACKED[module][variant].get_or_init(|| packing::unpack(PACKED[module][variant]))
    }

    pub(crate) fn name(self) -> &'static str {
        modules::SOURCES[self as usize].name
    }

    pub(crate) fn uses_subgroups(self) -> bool {
        modules::SOURCES[self as usize].uses_subgroups
    }
}

#[test]
fn every_module_unpacks_to_what_was_compiled() {
    for (source, variants) in modules::SOURCES.iter().zip(PACKED) {
        for (native, packed) in [false, true].into_iter().zip(variants).take(1 + usize::from(source.uses_subgroups)) {
            let path = std::path::Path::new(env!("OUT_DIR")).join(source.file_name(native));
            assert!(packing::unpack(packed) == std::fs::read(&path).unwrap(), "{}", path.display());
        }
    }
}
