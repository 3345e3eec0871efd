//! A kernel with the way that a pass binds it: what selects a WGSL shader.

use crate::wgsl::{self, Dialect, Request, Shader, Slot};
use vksort::replay::{BINDINGS, Kernel, Pass, Role, Source};

/// wgpu checks the arguments of an indirect dispatch in a dispatch of its own, between two more barriers.
pub(crate) const INDIRECT_COST: u32 = 4;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Variant {
    pub kernel: Kernel,
    /// For each of the kernel's bindings, the WGSL binding, and whether that is writable even if nothing writes it.
    slots: [Option<(u32, bool)>; BINDINGS],
}

impl Variant {
    /// wgpu refuses a buffer that one dispatch binds both read-only and writable. So bindings of the same source become
    /// one, which has the number of the first.
    pub fn of(pass: &Pass) -> Self {
        let slot = |source| {
            let first = pass.sources.iter().position(|&other| other == Some(source))?;
            Some((first as u32, holds_data(source)))
        };
        Self { kernel: pass.kernel.clone(), slots: pass.sources.map(|source| source.and_then(slot)) }
    }

    pub fn translate(&self, dialect: Dialect) -> Shader {
        let slots = self.slots.map(|slot| slot.map(|(binding, always_writable)| Slot { binding, always_writable }));
        wgsl::translate(&Request { spirv: self.kernel.spirv(), constants: &self.kernel.constants, slots, dialect })
    }
}

/// The caller's large ranges are all bound as writable, so that they may share a buffer with no copy.
fn holds_data(source: Source) -> bool {
    use Role::*;
    matches!(source, Source::Range(Keys | Values | KeysOut | ValuesOut | Indices | Input | Output | Total))
}
