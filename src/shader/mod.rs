//! The compiled shaders, and what the host must agree on with them.

pub(crate) mod abi;
pub mod bench;
mod modules;
pub(crate) mod shared_memory;

pub(crate) use modules::Module;

/// Two entries for each module: on shared memory, and on native subgroup operations.
static SPIRV: [&[u8]; modules::SOURCES.len() * 2] = include!(concat!(env!("OUT_DIR"), "/spirv.rs"));

impl Module {
    /// The module's SPIR-V, as little-endian bytes of no particular alignment.
    pub(crate) fn spirv(self, native_subgroups: bool) -> &'static [u8] {
        SPIRV[self as usize * 2 + usize::from(native_subgroups)]
    }

    pub(crate) fn name(self) -> &'static str {
        modules::SOURCES[self as usize].name
    }

    pub(crate) fn uses_subgroups(self) -> bool {
        modules::SOURCES[self as usize].uses_subgroups
    }
}
