//! The SPIR-V that ships in `glsl/spirv/`, and the fingerprint that ties it to its sources.
//!
//! The fingerprint covers the inputs and the stored modules, so checking it needs no compiler and does not depend on
//! the version of one.

use anyhow::{Context, Result, ensure};
use glob::glob;
use std::fs;
use std::path::Path;
use twox_hash::XxHash64;

pub const FOLDER: &str = "glsl/spirv";
const FINGERPRINT: &str = "glsl/spirv/fingerprint";

/// Fails unless the shipped modules were made from today's sources.
pub fn check() -> Result<()> {
    let compare = || -> Result<()> {
        let stored = read(Path::new(FINGERPRINT))?;
        ensure!(stored.trim_ascii() == fingerprint()?.as_bytes(), "it was made from other sources");
        Ok(())
    };
    compare().context("the SPIR-V in glsl/spirv/ is stale: run `make spirv`, or enable the feature `compile-shaders`")
}

/// Replaces the shipped modules with those in `compiled`.
#[cfg(feature = "compile-shaders")]
pub fn renew(compiled: &Path) -> Result<()> {
    fs::create_dir_all(FOLDER)?;
    for file in glob(&format!("{FOLDER}/*.spv"))? {
        fs::remove_file(file?)?;
    }
    copy_modules(compiled, Path::new(FOLDER))?;
    Ok(fs::write(FINGERPRINT, fingerprint()? + "\n")?)
}

pub fn copy_modules(from: &Path, to: &Path) -> Result<()> {
    for (source, native) in crate::variants() {
        let name = source.file_name(native);
        // Not `fs::copy`: it would carry over the read-only bit of a vendored file.
        fs::write(to.join(&name), read(&from.join(&name))?)?;
    }
    Ok(())
}

fn fingerprint() -> Result<String> {
    let mut hash = 0;
    let mut add = |bytes: &[u8]| hash = XxHash64::oneshot(hash, bytes);
    add(crate::abi::glsl().as_bytes());
    let mut texts = glob("glsl/**/*.comp")?.chain(glob("glsl/**/*.glsl")?).collect::<Result<Vec<_>, _>>()?;
    texts.retain(|path| !path.starts_with("glsl/tests"));
    // It holds the compiler's options.
    texts.push("src/shader/build/compile.rs".into());
    for path in texts {
        let mut text = read(&path)?;
        // Git may convert line endings.
        text.retain(|&byte| byte != b'\r');
        add(&text);
    }
    for (source, native) in crate::variants() {
        let name = source.file_name(native);
        add([&name, source.path, &source.defines.join(" ")].join("\n").as_bytes());
        add(&read(&Path::new(FOLDER).join(name))?);
    }
    Ok(format!("{hash:016x}"))
}

fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).with_context(|| format!("reading {}", path.display()))
}
