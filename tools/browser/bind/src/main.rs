//! Does what `wasm-bindgen --target web` does. That tool must have the very version that the program was built with,
//! and as a dependency it gets that from Cargo.lock.

use anyhow::{Result, bail};

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let [program, folder] = &arguments[..] else { bail!("usage: vksort-bind PROGRAM.wasm FOLDER") };
    wasm_bindgen_cli_support::Bindgen::new()
        .input_path(program)
        .web(true)?
        .omit_default_module_path(false)
        .remove_name_section(true)
        .out_name("program")
        .generate(folder)
}
