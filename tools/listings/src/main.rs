//! Prints the C header or the public Rust API. `tools/check-api.sh` compares them with the committed ones.

use anyhow::{Context, Result, bail};
use std::{io::Write, path::Path};

/// Traits that the compiler implements for itself, and that come and go with its releases.
const INTERNAL_TRAITS: [&str; 3] = ["marker::Freeze", "marker::UnsafeUnpin", "marker::StructuralPartialEq"];

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match &arguments[..] {
        [kind, folder] if kind == "c" => print_header(Path::new(folder)),
        [kind, json] if kind == "rust" => print_rust_api(json),
        _ => bail!("usage: vksort-listings c CRATE_FOLDER | rust RUSTDOC.json"),
    }
}

fn print_header(folder: &Path) -> Result<()> {
    let config = cbindgen::Config::from_file(folder.join("cbindgen.toml")).map_err(anyhow::Error::msg)?;
    cbindgen::Builder::new()
        .with_config(config)
        .with_src(folder.join("src/lib.rs"))
        .generate()?
        .write(std::io::stdout());
    Ok(())
}

fn print_rust_api(json: &str) -> Result<()> {
    let api = public_api::Builder::from_rustdoc_json(json).omit_blanket_impls(true).build().context(
        "reading rustdoc's JSON; another toolchain may need another public-api in tools/listings/Cargo.toml",
    )?;
    for item in api.items().map(ToString::to_string) {
        if !INTERNAL_TRAITS.iter().any(|name| item.contains(name)) {
            writeln!(std::io::stdout(), "{item}")?;
        }
    }
    Ok(())
}
