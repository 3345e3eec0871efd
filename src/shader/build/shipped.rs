//! The SPIR-V that ships in `glsl/spirv/`, and the fingerprint that ties it to its sources.
//!
//! The fingerprint covers the inputs and the stored modules, so checking it needs no compiler and does not depend on
//! the version of one.

use anyhow::{Context, Result, ensure};
use std::fs;
use std::path::{Path, PathBuf};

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
    for file in files_with_extension(Path::new(FOLDER), &["spv"])? {
        fs::remove_file(file)?;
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
    let mut hash = Fnv::new();
    hash.add(crate::abi::glsl().as_bytes());
    let mut texts = files_with_extension(Path::new("glsl"), &["comp", "glsl"])?;
    texts.retain(|path| !path.starts_with("glsl/tests"));
    // It holds the compiler's options.
    texts.push("src/shader/build/compile.rs".into());
    for path in texts {
        let mut text = read(&path)?;
        // Git may convert line endings.
        text.retain(|&byte| byte != b'\r');
        hash.add(&text);
    }
    for (source, native) in crate::variants() {
        let name = source.file_name(native);
        hash.add([&name, source.path, &source.defines.join(" ")].join("\n").as_bytes());
        hash.add(&read(&Path::new(FOLDER).join(name))?);
    }
    Ok(format!("{:016x}", hash.0))
}

fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).with_context(|| format!("reading {}", path.display()))
}

/// The matching files anywhere below `folder`, in sorted order.
fn files_with_extension(folder: &Path, extensions: &[&str]) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            files.extend(files_with_extension(&path, extensions)?);
        } else if extensions.iter().any(|&extension| path.extension() == Some(extension.as_ref())) {
            files.push(path);
        }
    }
    files.sort();
    Ok(files)
}

/// 64-bit FNV-1a. The standard library's hasher may change between releases.
struct Fnv(u64);

impl Fnv {
    fn new() -> Self {
        Self(0xcbf2_9ce4_8422_2325)
    }

    fn add(&mut self, bytes: &[u8]) {
        for &byte in (bytes.len() as u64).to_le_bytes().iter().chain(bytes) {
            self.0 = (self.0 ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        }
    }
}
