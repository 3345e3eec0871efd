//! Compiles GLSL to SPIR-V with shaderc.

use crate::modules::Source;
use anyhow::{Context, Result, anyhow};
use shaderc::{CompileOptions, Compiler, ShaderKind};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::{env, fs, iter, panic, path::Path, thread};

const EXAMPLE_SHADERS: &str = "examples/shaders";

/// Writes the library's modules to `out_dir`, from as many threads as Cargo has jobs.
pub fn library(out_dir: &Path) -> Result<()> {
    let variants: Vec<_> = crate::variants().collect();
    let taken = AtomicUsize::new(0);
    let work = || compile_variants(iter::from_fn(|| variants.get(taken.fetch_add(1, Relaxed)).copied()), out_dir);
    let jobs = env::var("NUM_JOBS").ok().and_then(|jobs| jobs.parse().ok()).unwrap_or(1);
    thread::scope(|scope| {
        let workers: Vec<_> = (0..jobs).map(|_| scope.spawn(work)).collect();
        workers.into_iter().try_for_each(|worker| worker.join().unwrap_or_else(|cause| panic::resume_unwind(cause)))
    })
}

fn compile_variants(variants: impl Iterator<Item = (&'static Source, bool)>, out_dir: &Path) -> Result<()> {
    let compiler = Compiler::new()?;
    for (source, native) in variants {
        let name = source.file_name(native);
        let defines = source.defines.iter().copied().chain(native.then_some("NATIVE_SUBGROUPS"));
        let spirv = compile(&compiler, &format!("glsl/{}", source.path), defines).with_context(|| name.clone())?;
        fs::write(out_dir.join(name), spirv)?;
    }
    Ok(())
}

/// Writes the examples' modules to `out_dir`. Only the examples include them.
pub fn examples(out_dir: &Path) -> Result<()> {
    // Vendored copies often leave the examples out.
    if !Path::new(EXAMPLE_SHADERS).exists() {
        return Ok(());
    }
    println!("cargo::rerun-if-changed={EXAMPLE_SHADERS}");
    let compiler = Compiler::new()?;
    for entry in fs::read_dir(EXAMPLE_SHADERS)? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        if name.ends_with(".comp") || name.ends_with(".vert") || name.ends_with(".frag") {
            let spirv = compile(&compiler, &format!("{EXAMPLE_SHADERS}/{name}"), [])?;
            fs::write(out_dir.join(name + ".spv"), spirv)?;
        }
    }
    Ok(())
}

fn compile<'a>(compiler: &Compiler, path: &str, defines: impl IntoIterator<Item = &'a str>) -> Result<Vec<u8>> {
    let mut options = CompileOptions::new()?;
    options.set_target_env(shaderc::TargetEnv::Vulkan, shaderc::EnvVersion::Vulkan1_1 as u32);
    // Left to itself, NVIDIA's compiler keeps some register arrays in memory, which is ten times slower.
    options.set_optimization_level(shaderc::OptimizationLevel::Performance);
    options.set_warnings_as_errors();
    options.set_include_callback(|name, _, _, _| resolve_include(name));
    for define in defines {
        options.add_macro_definition(define, Some("1"));
    }
    let kind = match path.rsplit('.').next() {
        Some("vert") => ShaderKind::Vertex,
        Some("frag") => ShaderKind::Fragment,
        _ => ShaderKind::Compute,
    };
    let text = fs::read_to_string(path).with_context(|| format!("reading {path}"))?;
    let artifact =
        compiler.compile_into_spirv(&text, kind, path, "main", Some(&options)).map_err(|error| anyhow!("{error}"))?;
    Ok(artifact.as_binary_u8().to_vec())
}

/// Include paths start at `glsl/`. `abi.glsl` is generated from the Rust declarations.
fn resolve_include(name: &str) -> shaderc::IncludeCallbackResult {
    let resolved_name = format!("glsl/{name}");
    let content = match name {
        "abi.glsl" => crate::abi::glsl(),
        _ => fs::read_to_string(&resolved_name).map_err(|error| error.to_string())?,
    };
    Ok(shaderc::ResolvedInclude { resolved_name, content })
}
