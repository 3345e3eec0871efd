//! Users without `compile-shaders` run the modules in `glsl/spirv/`. The build script compares them with their sources.
#![cfg(feature = "compile-shaders")]

#[test]
fn shipped_spirv_matches_its_sources() {
    assert_eq!(env!("VKSORT_SHIPPED_SPIRV_PROBLEM"), "");
}
