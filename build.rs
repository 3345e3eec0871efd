//! Gives the library the SPIR-V of every module of `src/shader/modules.rs`: compiled from GLSL with the feature
//! `compile-shaders`, and taken from `glsl/spirv/` without it.

use anyhow::{Result, ensure};
use std::{env, fs, path::Path};

#[allow(dead_code, reason = "only the GLSL text of the declarations is needed")]
#[path = "src/shader/abi.rs"]
mod abi;
#[cfg(feature = "compile-shaders")]
#[path = "src/shader/build/compile.rs"]
mod compile;
#[allow(dead_code, reason = "only the table is needed")]
#[path = "src/shader/modules.rs"]
mod modules;
#[path = "src/shader/packing.rs"]
mod packing;
#[path = "src/shader/build/shipped.rs"]
mod shipped;
#[cfg(feature = "compile-shaders")]
#[path = "src/shader/build/test_modules.rs"]
mod test_modules;

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed=glsl");
    println!("cargo::rerun-if-changed={}", shipped::FOLDER);
    let out_dir = env::var("OUT_DIR")?;
    let out_dir = Path::new(&out_dir);
    export_headers()?;
    provide_modules(out_dir)?;
    write_table(out_dir)
}

/// Tells the build scripts of dependents where the GLSL headers are, in `DEP_VKSORT_GLSL`.
fn export_headers() -> Result<()> {
    let folder = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("glsl").join("lib");
    ensure!(folder.is_dir(), "the GLSL headers are missing: {} is not a folder", folder.display());
    println!("cargo::metadata=glsl={}", folder.display());
    Ok(())
}

/// Packs the modules of each GLSL file together, and writes `PACKS` and `PLACES` for `src/shader/mod.rs`.
fn write_table(out_dir: &Path) -> Result<()> {
    let mut files: Vec<(&modules::Source, Vec<u8>)> = Vec::new();
    let mut places = String::new();
    // A browser has neither subgroups of a certain width nor the validator, and pays for every byte.
    let is_for_browser = env::var("CARGO_CFG_TARGET_FAMILY").is_ok_and(|family| family == "wasm");
    for source in modules::SOURCES {
        let pack = files.iter().position(|(first, _)| first.path == source.path).unwrap_or_else(|| {
            files.push((source, Vec::new()));
            files.len() - 1
        });
        let mut append = |native| -> Result<_> {
            let spirv = &mut files[pack].1;
            let start = spirv.len();
            spirv.extend(fs::read(out_dir.join(source.file_name(native)))?);
            Ok(start..spirv.len())
        };
        let shared = append(false)?;
        let native = if source.uses_subgroups && !is_for_browser { append(true)? } else { shared.clone() };
        places += &format!("Place {{ pack: {pack}, bytes: [{shared:?}, {native:?}] }},\n");
    }
    let mut packs = String::new();
    for (modules::Source { name, .. }, spirv) in files {
        fs::write(out_dir.join(format!("{name}.packed")), packing::pack(&spirv))?;
        let bytes = format!("include_bytes!(concat!(env!(\"OUT_DIR\"), \"/{name}.packed\"))");
        packs += &match name.starts_with("Bench") {
            true => format!("if cfg!(any(test, feature = \"cli\")) {{ {bytes} }} else {{ &[] }},\n"),
            false if is_for_browser && name.starts_with("Check") => "&[],\n".into(),
            false => format!("{bytes},\n"),
        };
    }
    fs::write(out_dir.join("packs.rs"), format!("&[{packs}]"))?;
    Ok(fs::write(out_dir.join("places.rs"), format!("[{places}]"))?)
}

/// Each distinct module: its source, and whether it uses native subgroup operations.
fn variants() -> impl Iterator<Item = (&'static modules::Source, bool)> {
    let both = modules::SOURCES.iter().flat_map(|source| [(source, false), (source, true)]);
    both.filter(|(source, native)| !native || source.uses_subgroups)
}

#[cfg(feature = "compile-shaders")]
fn provide_modules(out_dir: &Path) -> Result<()> {
    compile::modules(variants().chain(test_modules::variants()), out_dir)?;
    compile::examples(out_dir)?;
    println!("cargo::rerun-if-env-changed=VKSORT_RENEW_SPIRV");
    if env::var_os("VKSORT_RENEW_SPIRV").is_some() {
        shipped::renew(out_dir)?;
    }
    // Stale modules must not stop work on the shaders, so `tests/shipped_spirv.rs` reports them.
    let problem = shipped::check().err().map(|error| format!("{error:#}"));
    println!("cargo::rustc-env=VKSORT_SHIPPED_SPIRV_PROBLEM={}", problem.unwrap_or_default());
    Ok(())
}

#[cfg(not(feature = "compile-shaders"))]
fn provide_modules(out_dir: &Path) -> Result<()> {
    shipped::check()?;
    shipped::copy_modules(Path::new(shipped::FOLDER), out_dir)
}
