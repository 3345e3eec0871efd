//! The modules in `glsl/spirv/`, which are those that the library is built with here.

use crate::drivers::repository;
use anyhow::{Context, Result};
use std::fs;
use std::path::PathBuf;

pub struct Variant {
    /// The same for the native variant and the other.
    pub module: String,
    pub path: PathBuf,
    pub spirv: Vec<u8>,
}

pub struct Shipped(pub Vec<Variant>);

impl Shipped {
    pub fn read() -> Result<Self> {
        let mut variants = Vec::new();
        for entry in fs::read_dir(repository().join("glsl/spirv"))? {
            let entry = entry?;
            if let Some(stem) = entry.file_name().to_string_lossy().strip_suffix(".spv") {
                let (module, path) = (stem.trim_end_matches(".native").into(), entry.path());
                variants.push(Variant { module, spirv: fs::read(&path)?, path });
            }
        }
        variants.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(Self(variants))
    }

    pub fn name_of(&self, spirv: &[u8]) -> Result<&str> {
        let variant = self.0.iter().find(|variant| variant.spirv == spirv);
        Ok(&variant.context("the library was built with other modules than those in glsl/spirv/")?.module)
    }

    /// The modules that are not among `reached`, apart from the benchmark's own.
    pub fn unreached(&self, reached: &[&str]) -> Vec<&str> {
        let mut modules: Vec<_> = self.0.iter().map(|variant| variant.module.as_str()).collect();
        modules.retain(|module| !module.starts_with("Bench") && !reached.contains(module));
        modules.dedup();
        modules
    }
}

#[test]
fn only_the_benchmark_may_go_unreached() {
    let variant = |module: &str| Variant { module: module.into(), path: PathBuf::new(), spirv: Vec::new() };
    let shipped = Shipped(["BenchCopy", "Count", "Count", "Scan"].map(variant).into());
    assert_eq!(shipped.unreached(&["Scan"]), ["Count"]);
}
