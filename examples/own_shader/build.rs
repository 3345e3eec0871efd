//! Compiles the shader, with vksort's headers on the include path.

use std::{env, process::Command};

fn main() {
    let [headers, out_dir] = ["DEP_VKSORT_GLSL", "OUT_DIR"].map(|name| env::var(name).expect(name));
    println!("cargo::rerun-if-changed=src/nearest.comp");
    println!("cargo::rerun-if-changed={headers}");
    let status = Command::new("glslc")
        .args(["-O", "--target-env=vulkan1.1", "-I", &headers, "src/nearest.comp", "-o"])
        .arg(format!("{out_dir}/nearest.spv"))
        .status();
    assert!(status.expect("cannot run glslc; is it installed?").success(), "glslc failed");
}
