//! Turns one of the core's SPIR-V modules, with the values of its specialization constants, into WGSL.
//!
//! It runs the module as far as the constants allow, and keeps what is left: a program of single words, with its marked
//! loops unrolled and no arrays. That needs no specialization constants, which WGSL cannot use to size a local array,
//! and it leaves few loops for a WebGPU implementation to guard. It knows only the instructions that our kernels hold.

mod code;
mod control;
mod else_branches;
mod exits;
mod instructions;
mod machine;
mod memory;
mod module;
mod operation;
mod program;
mod prune;
mod scopes;
#[cfg(test)]
mod tests;
mod text;
mod uniformity;
mod usage;

pub(crate) const ENTRY_POINT: &str = "main";

/// The binding, in group 0, of the uniform buffer that holds the words of the push constants.
pub(crate) const PUSH_BINDING: u32 = 8;
const PUSH_WORDS: u32 = 32;

/// Shared memory that a shader may take beyond its kernel's: one more variable, and each rounded up to 16 bytes.
pub(crate) const EXTRA_SHARED_BYTES: u32 = 32;

/// Where one of a kernel's bindings goes. Those with the same `binding` become one variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Slot {
    pub binding: u32,
    /// Makes the variable `read_write` even if the kernel only reads it.
    pub always_writable: bool,
}

pub(crate) struct Request<'a> {
    pub spirv: &'a [u8],
    /// By their ids.
    pub constants: &'a [u32],
    /// By the kernel's binding numbers.
    pub slots: [Option<Slot>; 8],
    pub dialect: Dialect,
}

/// What the compiler that gets a shader needs of it.
#[derive(Clone, Copy)]
pub(crate) struct Dialect {
    /// Adds the barriers with which a browser's compiler can prove that every invocation reaches the other barriers.
    pub proves_uniformity: bool,
    /// See [`else_branches`].
    pub avoids_else: bool,
}

impl Dialect {
    /// For a GPU in a browser.
    pub const BROWSER: Self = Self { proves_uniformity: true, avoids_else: false };
}

/// A storage buffer of a shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Storage {
    pub binding: u32,
    pub is_writable: bool,
    /// The size of an element of its array, and so of the smallest binding that WebGPU accepts.
    pub element_bytes: u32,
}

pub(crate) struct Shader {
    pub text: String,
    /// Only the buffers that are still used with these constants, by rising binding.
    pub storage: Vec<Storage>,
}

pub(crate) fn translate(request: &Request) -> Shader {
    let words: Vec<u32> = request.spirv.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
    finish(machine::run(&module::Module::parse(&words), request), &request.slots, request.dialect)
}

/// Brings a program into a form that WGSL allows, and writes it.
fn finish(mut program: program::Program, slots: &[Option<Slot>], dialect: Dialect) -> Shader {
    exits::drop_needless(&mut program);
    prune::drop_unused(&mut program);
    exits::drop_needless(&mut program);
    exits::leave_one_level_at_a_time(&mut program);
    if dialect.avoids_else {
        else_branches::remove(&mut program);
    }
    let usages = usage::find(&mut program, slots);
    if dialect.proves_uniformity {
        uniformity::prove(&mut program, &usages);
    }
    let is_variable = scopes::declare_variables(&mut program);
    let storage = usages.iter().filter_map(|(memory, usage)| {
        let &program::Memory::Storage(binding) = memory else { return None };
        Some(Storage { binding, is_writable: usage.is_writable, element_bytes: 4 * usage.element_words })
    });
    Shader { text: text::Text::new(&mut program, &usages, &is_variable).to_string(), storage: storage.collect() }
}
