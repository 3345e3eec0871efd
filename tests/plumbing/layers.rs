//! Data flows one way through the core: from a description, by way of a policy and a plan, to commands.

use regex_lite::Regex;
use std::fs;
use std::path::{Path, PathBuf};

/// Each module may import only from those before it.
const LAYERS: [&str; 18] = [
    "error",
    "shader",
    "description",
    "limits",
    "policy",
    "tuning",
    "plan",
    "sort",
    "capabilities",
    "profile",
    "context",
    "sorter",
    "step",
    "validate",
    "probe",
    "bitonic",
    "raw",
    "replay",
];
/// They stand on the core, and may use all of it.
const OUTSIDE: [&str; 5] = ["lib", "bin", "headless", "oracle", "workbench"];

fn stem(path: &Path) -> &str {
    path.file_stem().unwrap().to_str().unwrap()
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path())
}

/// The library's own files at or under a path. Unit tests and the parts of the build script are not among them.
fn files(path: PathBuf) -> Vec<PathBuf> {
    match stem(&path) {
        "tests" | "build" => Vec::new(),
        _ if path.is_dir() => entries(&path).flat_map(files).collect(),
        _ => vec![path],
    }
}

/// Each file of the core with its position in `LAYERS`, and its code without the comments.
fn core() -> Vec<(PathBuf, usize, String)> {
    let mut sources = Vec::new();
    for top in entries(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src")).filter(|it| !OUTSIDE.contains(&stem(it))) {
        let layer =
            LAYERS.iter().position(|&name| name == stem(&top)).unwrap_or_else(|| panic!("{top:?} has no layer"));
        for file in files(top) {
            let text = fs::read_to_string(&file).unwrap();
            sources.push((file, layer, text.lines().filter(|line| !line.trim().starts_with("//")).collect()));
        }
    }
    sources
}

#[test]
fn a_module_imports_only_from_earlier_ones_and_never_through_the_root() {
    let (path, mut imports) = (Regex::new(r"\bcrate::(\w*)").unwrap(), 0);
    for (file, layer, code) in core() {
        for import in path.captures_iter(&code) {
            assert!(LAYERS[..=layer].contains(&&import[1]), "{file:?} uses `{}`", &import[0]);
            imports += 1;
        }
    }
    assert!(imports > 100, "{imports}");
}

#[test]
fn planners_name_nothing_of_vulkan() {
    let (vulkan, last) = (Regex::new(r"\b(ash|vk)::").unwrap(), LAYERS.iter().position(|&it| it == "sort").unwrap());
    for (file, layer, code) in core() {
        let plans = (1..=last).contains(&layer) || stem(&file) == "plan";
        assert!(!(plans && vulkan.is_match(&code)), "{file:?}");
    }
}

#[test]
fn one_file_reads_the_loop_budget() {
    let readers: Vec<_> = core().into_iter().filter(|(.., code)| code.contains(".has_loop_budget")).collect();
    assert_eq!(readers.iter().map(|(file, ..)| stem(file)).collect::<Vec<_>>(), ["loops"]);
}
