//! The layers of the GLSL sources: `lib/` knows no buffer, `io/` alone touches buffers, and `kernels/` uses both.

use crate::glslang::{compile, glsl_folder};
use crate::{assert_no_faults, header};
use rayon::prelude::*;
use regex_lite::Regex;
use std::fs;
use std::path::Path;

const GENERATED: &str = "abi.glsl";

struct Layer {
    folder: &'static str,
    /// The starts of the paths that it may include.
    includes: &'static [&'static str],
    /// A pattern for what it must not mention.
    forbidden: Option<&'static str>,
}

const ANYTHING: &[&str] = &[""];
/// A file belongs to the first layer that holds it.
const LAYERS: [Layer; 5] = [
    Layer { folder: "lib/", includes: &["lib/"], forbidden: Some(r"\b(buffer\b|binding\b|push_constant\b|push\.)") },
    Layer { folder: "io/", includes: &["lib/", "io/", GENERATED], forbidden: None },
    Layer { folder: "kernels/bench/", includes: ANYTHING, forbidden: None },
    Layer { folder: "kernels/", includes: ANYTHING, forbidden: Some(r"\bbuffer\b") },
    Layer { folder: "tests/", includes: ANYTHING, forbidden: None },
];

struct Source<'a> {
    root: &'a Path,
    /// From the root, with forward slashes.
    path: String,
    /// Without comments.
    code: String,
}

type Check = fn(&Source<'_>) -> Vec<String>;

fn faults_below(root: &Path, check: Check) -> Vec<String> {
    let comment = Regex::new(r"//.*|(?s:/\*.*?\*/)").unwrap();
    let (mut sources, mut folders) = (Vec::new(), vec![String::new()]);
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(root.join(&folder)).unwrap().map(Result::unwrap) {
            let path = format!("{folder}{}", entry.file_name().display());
            if entry.path().is_dir() {
                folders.push(path + "/");
            } else if path.ends_with(".glsl") || path.ends_with(".comp") {
                let code = comment.replace_all(&fs::read_to_string(entry.path()).unwrap(), " ").into_owned();
                sources.push(Source { root, path, code });
            }
        }
    }
    assert!(!sources.is_empty(), "{} holds no sources", root.display());
    let named = |source: &Source<'_>| check(source).iter().map(|fault| format!("{}: {fault}", source.path)).collect();
    let mut faults: Vec<String> = sources.par_iter().flat_map(|source| -> Vec<_> { named(source) }).collect();
    faults.sort();
    faults
}

impl Source<'_> {
    /// An include is looked for beside this file, and then from the root.
    fn resolve(&self, include: &str) -> String {
        let mut parts: Vec<_> = self.path.split('/').collect();
        parts.pop();
        for part in include.split('/').filter(|&part| part != ".") {
            if part == ".." { _ = parts.pop() } else { parts.push(part) }
        }
        let beside = parts.join("/");
        if self.root.join(&beside).exists() { beside } else { include.into() }
    }
}

fn breaches_of_its_layer(source: &Source<'_>) -> Vec<String> {
    let Some(layer) = LAYERS.iter().find(|layer| source.path.starts_with(layer.folder)) else {
        return vec!["is in no layer".into()];
    };
    let include = Regex::new(r#"#\s*include\s*["<](.*?)[">]"#).unwrap();
    let includes = include.captures_iter(&source.code).map(|found| source.resolve(&found[1]));
    let foreign = includes.filter(|path| !layer.includes.iter().any(|start| path.starts_with(start)));
    let mention = layer.forbidden.and_then(|pattern| Regex::new(pattern).unwrap().find(&source.code));
    let mention = mention.map(|found| format!("mentions `{}`", found.as_str()));
    foreign.map(|path| format!("includes {path}")).chain(mention).collect()
}

/// The global declarations, without directives and with nothing inside their brackets and bodies.
pub fn declarations(code: &str) -> Vec<String> {
    let code = Regex::new(r"(?m)^\s*#(.*\\\r?\n)*.*").unwrap().replace_all(code, "");
    let mut depth = 0;
    let is_outside_brackets = |letter: &char| {
        depth -= i32::from(matches!(letter, ')' | '}'));
        let is_outside = depth == 0;
        depth += i32::from(matches!(letter, '(' | '{'));
        is_outside
    };
    let outline: String = code.chars().filter(is_outside_brackets).collect();
    // A function's body ends it as a semicolon would.
    let outline = Regex::new(r"\(\)\s*\{\}").unwrap().replace_all(&outline, "();");
    outline.split(';').map(|declaration| declaration.trim().into()).collect()
}

/// By the text, so that it sees every branch of the preprocessor. Data passes through arguments instead.
fn mutable_globals(source: &Source<'_>) -> Vec<String> {
    if source.path.starts_with("tests/") {
        return Vec::new();
    }
    let harmless = Regex::new(r"^$|\b(const|shared|layout|buffer|uniform|precision)\b|^[^=]*[)}]$").unwrap();
    let declarations = declarations(&source.code).into_iter().filter(|declaration| !harmless.is_match(declaration));
    declarations.map(|declaration| format!("`{declaration}` is a mutable global")).collect()
}

/// A file that includes all that it uses works in any order of includes.
fn errors_when_alone(source: &Source<'_>) -> Vec<String> {
    if !source.path.ends_with(".glsl") {
        return Vec::new();
    }
    let variants = match source.path.as_str() {
        // It has no defaults.
        "lib/vksort.glsl" => [0, 1].map(|shuffles| header::settings([128, 8, 32, shuffles])),
        _ => ["", "#define VKS_NATIVE_SUBGROUPS 1"].map(String::from),
    };
    let errors = variants.into_iter().find_map(|variant| {
        compile(&format!("{variant}\n#include \"{}\"\nvoid main() {{}}", source.path), source.root).err()
    });
    errors.iter().map(|errors| errors.lines().next().unwrap_or_default().into()).collect()
}

#[test]
fn every_file_keeps_to_its_layer() {
    assert_no_faults(faults_below(&glsl_folder(), breaches_of_its_layer));
}

#[test]
fn no_file_has_a_mutable_global() {
    assert_no_faults(faults_below(&glsl_folder(), mutable_globals));
}

#[test]
fn every_include_compiles_alone() {
    assert_no_faults(faults_below(&glsl_folder(), errors_when_alone));
}

fn faults_among(files: &[(&str, &str)], check: Check) -> Vec<String> {
    let root = tempfile::tempdir().unwrap();
    for (path, text) in files {
        let path = root.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    faults_below(root.path(), check)
}

#[test]
fn breaches_are_found() {
    let buffer = "layout(binding = 0) buffer Words { uint words[]; };";
    let files = [
        ("lib/good.glsl", "#include \"other.glsl\"\n#include \"lib/other.glsl\"\n// No binding, no push.key."),
        ("lib/other.glsl", "#include \"../io/good.glsl\"\n#include \"abi.glsl\"\nuint size() { return push.size; }"),
        ("io/good.glsl", &format!("#include \"abi.glsl\"\n#include \"lib/good.glsl\"\n{buffer}")),
        ("io/other.glsl", "#include \"kernels/sort.comp\""),
        ("kernels/sort.comp", buffer),
        ("kernels/bench/copy.comp", buffer),
        ("stray.glsl", ""),
    ];
    let expected = [
        "io/other.glsl: includes kernels/sort.comp",
        "kernels/sort.comp: mentions `buffer`",
        "lib/other.glsl: includes abi.glsl",
        "lib/other.glsl: includes io/good.glsl",
        "lib/other.glsl: mentions `push.`",
        "stray.glsl: is in no layer",
    ];
    assert_eq!(faults_among(&files, breaches_of_its_layer), expected);
}

#[test]
fn mutable_globals_are_found() {
    let harmless = "#define SWAP(a, b) \\\n uint c = a; a = b;
                    const uint SIZE = uint(4);
                    shared uint words[SIZE];
                    struct Span { uint first; };
                    uint later(uint a);
                    uint twice(const uint a) { uint b = a; return a + b; }\n";
    let faults = |text: &str| faults_among(&[("lib/file.glsl", &format!("{harmless}{text}"))], mutable_globals).len();
    let texts =
        ["", "uint tags[4];", "Span tile = Span(0);", "struct Pair { uint a; } pair;", "#if A\nbool b;\n#endif"];
    assert_eq!(texts.map(faults), [0, 1, 1, 1, 1]);
}

#[test]
fn a_missing_include_is_found() {
    let files = [
        ("lib/size.glsl", "const uint SIZE = 4;\n"),
        ("lib/good.glsl", "#include \"size.glsl\"\nuint size() { return SIZE; }\n"),
        ("io/good.glsl", "#include \"abi.glsl\"\n#include \"lib/good.glsl\"\n"),
        ("lib/bad.glsl", "uint size() { return SIZE; }\n"),
        ("lib/native.glsl", "#ifdef VKS_NATIVE_SUBGROUPS\nuint size() { return SIZE; }\n#endif\n"),
    ];
    let faults = faults_among(&files, errors_when_alone);
    let culprits: Vec<_> = faults.iter().map(|fault| fault.split(':').next().unwrap()).collect();
    assert_eq!(culprits, ["lib/bad.glsl", "lib/native.glsl"], "{faults:?}");
}
