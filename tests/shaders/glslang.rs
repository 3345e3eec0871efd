//! Compiles the tests' own shaders with the reference compiler's command line.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

#[allow(dead_code, reason = "only the GLSL text of the declarations is needed")]
#[path = "../../src/shader/abi.rs"]
mod abi;

pub fn glsl_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("glsl")
}

/// A compute shader's optimized SPIR-V, or the compiler's errors. `text` follows the `#version` line.
pub fn compile(text: &str, include_folder: &Path) -> Result<Vec<u8>, String> {
    let folder = tempfile::tempdir().unwrap();
    let text = format!("#version 450\n#extension GL_GOOGLE_include_directive : require\n{text}\n");
    fs::write(folder.path().join("shader.comp"), text).unwrap();
    fs::write(folder.path().join("abi.glsl"), abi::glsl()).unwrap();
    let run = |tool: &str, arguments: &[&str]| {
        let output = Command::new(tool).args(arguments).current_dir(&folder).output();
        let output = output.unwrap_or_else(|error| panic!("{tool}: {error}; `make setup` installs it"));
        let messages = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        if output.status.success() { Ok(()) } else { Err(messages) }
    };
    let includes = format!("-I{}", include_folder.display());
    run("glslangValidator", &["--quiet", "--target-env", "vulkan1.1", &includes, "-I.", "shader.comp", "-o", "plain"])?;
    run("spirv-opt", &["-O", "plain", "-o", "optimized"])?;
    Ok(fs::read(folder.path().join("optimized")).unwrap())
}
