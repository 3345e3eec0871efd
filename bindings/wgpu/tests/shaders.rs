//! Every module's WGSL is valid, and naga turns it into the languages of Metal and DirectX.

use naga::back::{hlsl, msl};
use naga::valid::{Capabilities, ValidationFlags, Validator};
use std::collections::BTreeSet;

/// The validator, the width probe, the benchmark and the tests' traces have no part in this crate.
fn is_of_the_core_alone(module: &str) -> bool {
    ["Check", "Bench", "WidthProbe"].iter().any(|start| module.starts_with(start)) || module.ends_with("Traced")
}

fn check(shaders: &[(String, String)], capabilities: Capabilities) {
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../glsl/spirv")).unwrap();
    let files = folder.map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let modules: BTreeSet<_> = files.filter_map(|file| Some(file.split_once('.')?.0.to_owned())).collect();
    let is_listed = |module: &&String| shaders.iter().any(|(name, _)| name.starts_with(&format!("{module}_")));
    let unlisted: Vec<_> = modules.iter().filter(|it| !is_of_the_core_alone(it) && !is_listed(it)).collect();
    assert!(modules.len() > 40 && unlisted.is_empty(), "{unlisted:?}");

    for (name, text) in shaders {
        let module =
            naga::front::wgsl::parse_str(text).unwrap_or_else(|it| panic!("{name}: {}", it.emit_to_string(text)));
        let info = Validator::new(ValidationFlags::all(), capabilities).validate(&module);
        let info = info.unwrap_or_else(|error| panic!("{name}: {}", error.emit_to_string(text)));

        let options = msl::Options { lang_version: (2, 1), ..Default::default() };
        let (_, metal) = msl::write_string(&module, &info, &options, &Default::default()).expect(name);
        assert!(matches!(metal.entry_point_names[..], [Ok(_)]), "{name}: {:?}", metal.entry_point_names);

        let options = hlsl::Options { shader_model: hlsl::ShaderModel::V6_0, ..Default::default() };
        let direct_x = hlsl::Writer::new(String::new(), &options, &Default::default()).write(&module, &info, None);
        let entry_points = direct_x.expect(name).entry_point_names;
        assert!(matches!(entry_points[..], [Ok(_)]), "{name}: {entry_points:?}");
    }
}

#[test]
fn every_module_without_subgroups() {
    check(&vksort_wgpu::browser_shaders(), Capabilities::empty());
}

#[test]
fn every_module_with_subgroups() {
    check(&vksort_wgpu::subgroup_shaders(), Capabilities::SUBGROUP | Capabilities::SUBGROUP_BARRIER);
}
