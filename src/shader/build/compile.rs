//! Compiles GLSL to SPIR-V with shaderc.

use crate::modules::Source;
use anyhow::{Context, Result, anyhow};
use shaderc::{CompileOptions, Compiler, ShaderKind};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::{env, fs, iter, panic, process, thread};
use twox_hash::XxHash64;

const EXAMPLE_SHADERS: &str = "examples/shaders";

/// Writes these modules to `out_dir`, from as many threads as Cargo has jobs.
pub fn modules(variants: impl Iterator<Item = (&'static Source, bool)>, out_dir: &Path) -> Result<()> {
    let variants: Vec<_> = variants.collect();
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
        let defines = source.defines.iter().copied().chain(native.then_some("VKS_NATIVE_SUBGROUPS"));
        let path = format!("glsl/kernels/{}", source.path);
        let spirv = compile_once(&compiler, &path, &options(defines)?, out_dir).context(name.clone())?;
        write_words(&out_dir.join(name), &with_aliased_elements(&spirv))?;
    }
    Ok(())
}

/// Optimising a module takes seconds, and an edit seldom changes them all. So each is kept under the hash of its
/// expanded text. Cargo gives each set of features its own `out_dir`, and `VKSORT_SHADER_CACHE` lets them share a folder.
fn compile_once(compiler: &Compiler, path: &str, options: &CompileOptions<'_>, out_dir: &Path) -> Result<Vec<u32>> {
    let expanded = compiler.preprocess(&read(path)?, path, "main", Some(options))?.as_text();
    let code = expanded.lines().filter(|line| !line.starts_with("#line") && !line.trim().is_empty());
    // This file holds the compiler's options.
    let inputs: Vec<_> = code.chain(include_str!("compile.rs").lines()).collect();
    let cache = env::var_os("VKSORT_SHADER_CACHE").map_or(out_dir.join("cache"), PathBuf::from);
    let kept = cache.join(format!("{:016x}", XxHash64::oneshot(0, inputs.join("\n").as_bytes())));
    if let Ok(bytes) = fs::read(&kept) {
        return Ok(bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect());
    }
    let spirv = compile(compiler, path, options)?;
    // Another build may look for the same module, and must find all of it or nothing.
    let partial = kept.with_extension(format!("{}-{:?}", process::id(), thread::current().id()));
    fs::create_dir_all(&cache).with_context(|| format!("creating {}", cache.display()))?;
    write_words(&partial, &spirv)?;
    fs::rename(partial, kept)?;
    Ok(spirv)
}

fn read(path: impl AsRef<Path>) -> Result<String> {
    fs::read_to_string(&path).with_context(|| format!("reading {}", path.as_ref().display()))
}

fn write_words(path: &Path, words: &[u32]) -> Result<()> {
    Ok(fs::write(path, words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>())?)
}

/// A sort in place binds the same memory as input and as output. SPIR-V must be told, and GLSL has no word for it.
fn with_aliased_elements(spirv: &[u32]) -> Vec<u32> {
    const HEADER_WORDS: usize = 5;
    const OP_DECORATE: u32 = 71;
    const ALIASED: u32 = 20;
    const BINDING: u32 = 33;
    let (header, mut rest) = spirv.split_at(HEADER_WORDS);
    let mut words = header.to_vec();
    while let Some(&first) = rest.first() {
        let instruction;
        (instruction, rest) = rest.split_at(first as usize >> 16);
        words.extend(instruction);
        if let &[_, variable, BINDING, ..=crate::abi::BINDING_VALUES_OUT] = instruction
            && first & 0xFFFF == OP_DECORATE
        {
            words.extend([3 << 16 | OP_DECORATE, variable, ALIASED]);
        }
    }
    words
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
            let spirv = compile_once(&compiler, &format!("{EXAMPLE_SHADERS}/{name}"), &options([])?, out_dir)?;
            write_words(&out_dir.join(name + ".spv"), &spirv)?;
        }
    }
    Ok(())
}

fn options<'a>(defines: impl IntoIterator<Item = &'a str>) -> Result<CompileOptions<'static>> {
    let mut options = CompileOptions::new()?;
    options.set_target_env(shaderc::TargetEnv::Vulkan, shaderc::EnvVersion::Vulkan1_1 as u32);
    // Left to itself, NVIDIA's compiler keeps some register arrays in memory, which is ten times slower.
    options.set_optimization_level(shaderc::OptimizationLevel::Performance);
    options.set_warnings_as_errors();
    options.set_include_callback(|name, _, includer, _| resolve_include(name, includer));
    for define in defines {
        let (name, value) = define.split_once('=').unwrap_or((define, "1"));
        options.add_macro_definition(name, Some(value));
    }
    Ok(options)
}

fn compile(compiler: &Compiler, path: &str, options: &CompileOptions<'_>) -> Result<Vec<u32>> {
    let kind = match path.rsplit('.').next() {
        Some("vert") => ShaderKind::Vertex,
        Some("frag") => ShaderKind::Fragment,
        _ => ShaderKind::Compute,
    };
    let artifact = compiler
        .compile_into_spirv(&read(path)?, kind, path, "main", Some(options))
        .map_err(|error| anyhow!("{error}"))?;
    Ok(artifact.as_binary().to_vec())
}

/// Looks beside the including file, and then in `glsl/`. `abi.glsl` is generated from the Rust declarations.
fn resolve_include(name: &str, includer: &str) -> shaderc::IncludeCallbackResult {
    let beside = Path::new(includer).with_file_name(name);
    let resolved_name = if beside.exists() { beside.display().to_string() } else { format!("glsl/{name}") };
    let content = match name {
        "abi.glsl" => crate::abi::glsl(),
        _ => fs::read_to_string(&resolved_name).map_err(|error| error.to_string())?,
    };
    Ok(shaderc::ResolvedInclude { resolved_name, content })
}
