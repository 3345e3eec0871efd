//! The compiled shaders, and what the host must agree on with them.

pub(crate) mod abi;
#[cfg_attr(not(feature = "cli"), allow(dead_code, reason = "only the benchmark uses its modules"))]
pub mod bench;
mod modules;
mod packing;
pub(crate) mod shared_memory;

pub(crate) use modules::Module;
use std::ops::Range;
use std::sync::OnceLock;

/// The modules of each GLSL file, packed together. Those of the benchmark are empty without it, and
/// those of the validator in a browser.
static PACKS: &[&[u8]] = include!(concat!(env!("OUT_DIR"), "/packs.rs"));
static PLACES: [Place; modules::SOURCES.len()] = include!(concat!(env!("OUT_DIR"), "/places.rs"));

/// Where a module lies once its pack is unpacked.
struct Place {
    pack: usize,
    /// On shared memory, and on native subgroup operations.
    bytes: [Range<usize>; 2],
}

impl Module {
    /// The module's SPIR-V, as little-endian bytes of no particular alignment. The first call unpacks it.
    pub(crate) fn spirv(self, native_subgroups: bool) -> &'static [u8] {
        PLACES[self as usize].spirv(native_subgroups)
    }

    pub(crate) fn name(self) -> &'static str {
        modules::SOURCES[self as usize].name
    }

    pub(crate) fn uses_subgroups(self) -> bool {
        modules::SOURCES[self as usize].uses_subgroups
    }
}

impl Place {
    fn spirv(&self, native_subgroups: bool) -> &'static [u8] {
        static UNPACKED: [OnceLock<Vec<u8>>; PACKS.len()] = [const { OnceLock::new() }; PACKS.len()];
        let modules = UNPACKED[self.pack].get_or_init(|| packing::unpack(PACKS[self.pack]));
        &modules[self.bytes[usize::from(native_subgroups)].clone()]
    }
}

#[test]
fn every_module_unpacks_to_what_was_compiled() {
    for (source, place) in modules::SOURCES.iter().zip(&PLACES) {
        for native in [false, true] {
            let path = std::path::Path::new(env!("OUT_DIR")).join(source.file_name(native));
            assert!(place.spirv(native) == std::fs::read(&path).unwrap(), "{}", path.display());
        }
    }
}
