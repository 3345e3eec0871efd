//! The shaders of `glsl/tests/`. `tests/primitives` includes them from the build's folder, and the library does not.

use crate::modules::Source;
use std::path::Path;

const fn test(name: &'static str, path: &'static str, defines: &'static [&'static str]) -> Source {
    Source { name, path, defines, uses_subgroups: true }
}

static SOURCES: &[Source] = &[
    test("TestSums", "../tests/sums.comp", &[]),
    test("TestTile", "../tests/tile.comp", &[]),
    test("TestRank", "../tests/rank.comp", &[]),
    test("TestCounting", "../tests/counting.comp", &[]),
    test("TestBins", "../tests/bins.comp", &[]),
    test("TestNetwork", "../tests/network.comp", &[]),
    test("TestSearch", "../tests/search.comp", &[]),
    test("TestSelect", "../tests/select.comp", &[]),
    test("TestStretchMap", "../tests/stretch_map.comp", &[]),
    test("TestHeaderOf2Items", "../tests/header.comp", &["VKS_ITEMS=2"]),
    test("TestHeaderOf4Items", "../tests/header.comp", &["VKS_ITEMS=4"]),
    test("TestHeaderOf8Items", "../tests/header.comp", &["VKS_ITEMS=8"]),
    test("TestHeaderOf16Items", "../tests/header.comp", &["VKS_ITEMS=16"]),
];

/// Each on both paths, or none where the tests cannot be built. The package leaves the folder out.
pub fn variants() -> impl Iterator<Item = (&'static Source, bool)> {
    let are_needed = cfg!(feature = "oracle") && Path::new("glsl/tests").exists();
    SOURCES.iter().filter(move |_| are_needed).flat_map(|source| [(source, false), (source, true)])
}
