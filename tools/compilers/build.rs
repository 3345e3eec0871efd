//! Compiles the test shader of the public GLSL header on both paths, with a user's `glslc`.

use std::{env, process::Command};

fn main() {
    let out_dir = env::var("OUT_DIR").unwrap();
    println!("cargo::rerun-if-changed=../../glsl");
    for (name, defines) in [("emulated", &[][..]), ("native", &["-DVKS_NATIVE_SUBGROUPS"])] {
        let status = Command::new("glslc")
            .args(["-O", "--target-env=vulkan1.1", "-DVKS_ITEMS=8", "-I.", "tests/header.comp", "-o"])
            .arg(format!("{out_dir}/{name}.spv"))
            .args(defines)
            .current_dir("../../glsl")
            .status();
        assert!(status.expect("cannot run glslc; `make setup` installs it").success(), "glslc failed");
    }
}
