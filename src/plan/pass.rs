//! A pass: a kernel, and what each of its bindings refers to.

use super::needs::Role;
use super::scratch::Part;
use crate::shader::Module;
use crate::shader::abi::{BINDING_COUNT, Constants, ODD_HALF_BIT};
use std::ffi::CStr;
use std::fmt;

/// Selects a pipeline, together with the set of bindings in use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Kernel {
    pub module: Module,
    pub constants: Constants,
}

/// The name of its pipeline.
impl fmt::Display for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}x{}", self.module.name(), self.constants.group_size, self.constants.items)
    }
}

/// What a binding refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Resource {
    /// One of the caller's ranges.
    Range(Role),
    Scratch(Part),
    /// Only this many words at the start of a part, so that a validation layer sees that the rest is not touched.
    ScratchStart(Part, u32),
}

impl From<Role> for Resource {
    fn from(role: Role) -> Self {
        Self::Range(role)
    }
}

impl From<Part> for Resource {
    fn from(part: Part) -> Self {
        Self::Scratch(part)
    }
}

/// The resource at each binding number. The used ones make up the descriptor set layout.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Bindings(pub [Option<Resource>; BINDING_COUNT as usize]);

impl Bindings {
    pub fn at(mut self, binding: u32, resource: impl Into<Resource>) -> Self {
        self.0[binding as usize] = Some(resource.into());
        self
    }

    pub fn used(&self) -> [bool; BINDING_COUNT as usize] {
        self.0.map(|resource| resource.is_some())
    }
}

/// Passes may share a kernel, and then share its pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Pass {
    pub kernel: Kernel,
    pub bindings: Bindings,
    /// Names the phase in debug labels and timings.
    pub name: &'static CStr,
}

/// A position in `Plan::passes`.
pub(crate) type PassId = usize;

/// What tells a kernel that its range starts this many bytes into a binding.
pub fn first_word(lead_in_bytes: u64) -> u32 {
    (lead_in_bytes / 4) as u32 | u32::from(!lead_in_bytes.is_multiple_of(4)) << ODD_HALF_BIT
}
