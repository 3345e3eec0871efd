//! How much shared memory a pipeline takes, read from its module's own SPIR-V.
#![forbid(unsafe_code)]

mod formula;

use super::abi::Constants;
use super::{Module, modules::SOURCES};
use formula::Formula;
use std::sync::OnceLock;

/// What counts against `maxComputeSharedMemorySize`. `native` picks the variant, as for [`Module::spirv`].
pub(crate) fn shared_bytes(module: Module, native: bool, constants: &Constants) -> u32 {
    static FORMULAS: [[OnceLock<Formula>; 2]; SOURCES.len()] =
        [const { [OnceLock::new(), OnceLock::new()] }; SOURCES.len()];
    let parse = || Formula::parse(module.spirv(native)).expect("a test parses every module");
    FORMULAS[module as usize][usize::from(native)].get_or_init(parse).bytes(&constants.words())
}

#[cfg(test)]
mod tests;
