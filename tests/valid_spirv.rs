//! Checks of every compiled module, also of those that no device here would load.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

fn modules() -> Vec<PathBuf> {
    let files = fs::read_dir(env!("OUT_DIR")).unwrap().map(|entry| entry.unwrap().path());
    let modules: Vec<_> = files.filter(|path| path.extension().is_some_and(|extension| extension == "spv")).collect();
    assert!(!modules.is_empty(), "the build left no modules");
    modules
}

/// The output of one of the SPIR-V tools, which must succeed.
fn run(tool: &str, options: &[&str], module: &Path) -> String {
    let output = Command::new(tool).args(options).arg(module).output();
    let output = output.unwrap_or_else(|error| panic!("{tool}: {error}; `make setup` installs it"));
    assert!(output.status.success(), "{}: {}", module.display(), String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into_owned()
}

#[test]
fn every_module_is_valid_for_vulkan_1_1() {
    for module in modules() {
        run("spirv-val", &["--target-env", "vulkan1.1"], &module);
    }
}

/// See "Subgroups" in `docs/algorithm.md`.
#[test]
fn no_module_uses_subgroup_arithmetic() {
    let listings: Vec<_> = modules().into_iter().map(|module| (run("spirv-dis", &[], &module), module)).collect();
    let declaring = |capability: &str| -> Vec<_> {
        let declaration = format!("OpCapability {capability}");
        listings.iter().filter(|(text, _)| text.contains(&declaration)).map(|(_, module)| module).collect()
    };
    assert!(!declaring("GroupNonUniformShuffle").is_empty(), "the listings do not show capabilities");
    assert_eq!(declaring("GroupNonUniformArithmetic"), Vec::<&PathBuf>::new());
}
