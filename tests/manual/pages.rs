//! The text of the pages.

use regex_lite::Regex;
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

/// Their examples need other crates.
const PAGES_OF_OTHER_CRATES: [&str; 2] = ["docs/wgpu.md", "docs/raw-handles.md"];

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn files_in(folder: &str) -> impl Iterator<Item = PathBuf> {
    root().join(folder).read_dir().unwrap().map(|entry| entry.unwrap().path())
}

fn pages() -> Vec<PathBuf> {
    files_in("").chain(files_in("docs")).filter(|path| path.extension().is_some_and(|name| name == "md")).collect()
}

/// The first group of each match in a page.
fn find_all(pattern: &str, page: &Path) -> Vec<String> {
    let text = fs::read_to_string(root().join(page)).unwrap();
    Regex::new(pattern).unwrap().captures_iter(&text).map(|found| found[1].to_owned()).collect()
}

pub fn code_blocks(page: impl AsRef<Path>, language: &str) -> Vec<String> {
    find_all(&format!("(?s)```{language}(?:,\\w+)?\n(.*?)```"), page.as_ref())
}

#[test]
fn every_rust_example_that_rustdoc_does_not_run_has_its_copy() {
    let is_in_manual = |page: &PathBuf| page.ends_with("README.md") || page.starts_with(root().join("docs"));
    let pages = pages().into_iter().filter(is_in_manual);
    let blocks = pages
        .filter(|page| !PAGES_OF_OTHER_CRATES.iter().any(|other| page.ends_with(other)))
        .flat_map(|page| code_blocks(page, "rust"));
    let blocks: BTreeSet<_> = blocks.filter(|code| code.contains("fn ") && !code.contains("fn main")).collect();
    let copies: BTreeSet<_> = files_in("tests/manual/examples").map(|path| fs::read_to_string(path).unwrap()).collect();
    let differing: Vec<_> = blocks.symmetric_difference(&copies).map(String::as_str).collect();
    assert!(differing.is_empty(), "only in docs/ or only in tests/manual/examples:\n\n{}", differing.join("\n----\n"));
}

#[test]
fn the_example_of_a_profile_opens() {
    vksort::TuningProfile::parse(code_blocks("docs/tuning.md", "text")[0].as_bytes()).unwrap();
}

/// As GitHub makes it of a heading.
fn anchor(heading: &str) -> String {
    let is_kept = |letter: &char| letter.is_alphanumeric() || " -_".contains(*letter);
    heading.to_lowercase().chars().filter(is_kept).collect::<String>().replace(' ', "-")
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let mut broken = Vec::new();
    for page in pages() {
        for link in find_all(r"\]\(([^):\s]+)\)", &page) {
            let (file, heading) = link.split_once('#').map_or((&link[..], None), |(file, name)| (file, Some(name)));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let has = |name| find_all("(?m)^#+ (.*)$", &target).iter().any(|heading| anchor(heading) == name);
            if !target.exists() || !heading.is_none_or(has) {
                broken.push(format!("{}: {link}", page.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{}", broken.join("\n"));
}
