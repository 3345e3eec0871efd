//! The public header, through a user's own `glslc` with nothing but `glsl/lib` on the include path.

use crate::assert_no_faults;
use crate::glslang::glsl_folder;
use crate::layers::declarations;
use regex_lite::Regex;
use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

const SETTINGS: [&str; 4] = ["VKS_GROUP_SIZE", "VKS_ITEMS", "VKS_LANES", "VKS_SHUFFLES"];
const USE_OF_EVERY_NAME: &str = "
    layout(local_size_x = VKS_GROUP_SIZE) in;
    layout(binding = 0) buffer Words { uint words[]; };
    void main() {
        uint keys[VKS_ITEMS], positions[VKS_ITEMS], total;
        for (uint i = 0; i < VKS_ITEMS; ++i) keys[i] = words[vksPosition(i)];
        vksWorkgroupSort(keys, positions, 100);
        vksSubgroupSort(keys);
        words[vksInvocation()] = vksWorkgroupScan(keys[0] + positions[0], total);
    }";

/// The lines that define the values of `SETTINGS`.
pub fn settings(values: [u32; 4]) -> String {
    SETTINGS.iter().zip(values).map(|(name, value)| format!("#define {name} {value}\n")).collect()
}

/// What glslc prints for a shader that includes the header between these texts, or its errors.
fn glslc(option: &str, before: &str, after: &str) -> Result<String, String> {
    let folder = tempfile::tempdir().unwrap();
    let text = format!("#version 450\n{before}#include \"vksort.glsl\"\n{after}\n");
    fs::write(folder.path().join("user.comp"), text).unwrap();
    let mut command = Command::new("glslc");
    command.args([option, "-Werror", "--target-env=vulkan1.1", "user.comp", "-o", "-", "-I"]);
    let output = command.arg(glsl_folder().join("lib")).current_dir(&folder).output();
    let output = output.unwrap_or_else(|error| panic!("glslc: {error}; `make setup` installs it"));
    let text = |bytes| String::from_utf8(bytes).unwrap();
    if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
}

#[test]
fn the_extreme_sizes_compile_and_the_fallback_needs_no_subgroup_feature() {
    for [group, items, lanes] in [[32, 2, 4], [32, 16, 32], [256, 16, 128], [1024, 4, 4]] {
        for shuffles in [0, 1] {
            let listing = glslc("-S", &settings([group, items, lanes, shuffles]), USE_OF_EVERY_NAME).unwrap();
            assert_eq!(listing.contains("OpCapability GroupNonUniform"), shuffles == 1);
        }
    }
}

#[test]
fn a_missing_or_illegal_setting_is_the_first_error() {
    let first_error =
        |before: &str| glslc("-S", before, USE_OF_EVERY_NAME).unwrap_err().lines().next().map(String::from);
    let expect = |before: &str, cause: &str| {
        let error = first_error(before).unwrap();
        assert!(error.contains("#error") && error.contains(cause), "{before}{error}");
    };
    for name in SETTINGS {
        expect(&format!("{}#undef {name}\n", settings([128, 8, 32, 1])), "before you include");
    }
    for (cause, illegal) in [
        ("VKS_GROUP_SIZE must", &[[16, 8, 4, 0], [96, 8, 32, 0], [2048, 2, 32, 0]][..]),
        ("VKS_ITEMS must be 2", &[[128, 1, 32, 0], [128, 6, 32, 0], [128, 32, 32, 0]]),
        ("at most 4096", &[[1024, 8, 32, 0]]),
        ("VKS_LANES must", &[[128, 8, 2, 0], [128, 8, 24, 0], [256, 8, 256, 0], [32, 8, 64, 0]]),
        ("VKS_SHUFFLES must", &[[128, 8, 32, 2]]),
    ] {
        illegal.iter().for_each(|&values| expect(&settings(values), cause));
    }
}

/// The names of the globals in the preprocessed shader, and of the macros in every file that it came from.
fn global_names(shuffles: u32, after: &str) -> BTreeSet<String> {
    let code = glslc("-E", &settings([128, 8, 32, shuffles]), after).unwrap();
    let found = |pattern, text: &str| -> Vec<String> {
        Regex::new(pattern).unwrap().captures_iter(text).map(|found| found[1].into()).collect()
    };
    let files: BTreeSet<_> = found(r#"#line \d+ "(.*\.glsl)""#, &code).into_iter().collect();
    let texts = files.iter().map(|path| fs::read_to_string(path).unwrap()).chain([after.into()]);
    let macros = texts.flat_map(|text| found(r"#\s*define\s+(\w+)", &text));
    let globals = declarations(&code).into_iter().flat_map(|declaration| {
        // A name follows its type, or a comma.
        found(r"(?:^(?:(?:const|shared)\s+)?\w+\s+|,\s*)(\w+)", &declaration)
    });
    macros.chain(globals).collect()
}

fn unprefixed(names: BTreeSet<String>) -> Vec<String> {
    names.into_iter().filter(|name| !["vks", "Vks", "VKS_"].iter().any(|prefix| name.starts_with(prefix))).collect()
}

#[test]
fn every_name_has_the_prefix() {
    for shuffles in [0, 1] {
        let names = global_names(shuffles, "");
        for kind in ["vksSortByBins", "VksTile", "VKS_TILE", "vks_shared", "VKS_FOR_ITEMS", "VKS_MATH_GLSL"] {
            assert!(names.contains(kind), "{kind} is not among {names:?}");
        }
        assert_no_faults(unprefixed(names));
    }
}

#[test]
fn names_without_the_prefix_are_found() {
    let text =
        "#define A 1\nconst uint B = 1, C = 2; shared uint d[4]; struct E { uint x; }; uint f(uint y) { return y; }";
    assert_eq!(unprefixed(global_names(0, text)), ["A", "B", "C", "E", "d", "f"]);
}
