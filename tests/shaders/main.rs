//! Rules for the shaders that no run here would enforce: NVIDIA and the software drivers forgive what others do not.

mod divergence;
mod glslang;
mod header;
mod layers;
mod resources;
mod spirv;

#[track_caller]
fn assert_no_faults(faults: impl IntoIterator<Item = String>) {
    let faults: Vec<_> = faults.into_iter().collect();
    assert!(faults.is_empty(), "\n{}\n", faults.join("\n"));
}
