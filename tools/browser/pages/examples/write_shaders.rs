//! Prints the WGSL of every module for the program `tint`: its name in a comment, its text, and a form feed.
//!
//! It runs natively, since a build for the browser leaves out the modules with subgroups.

/// Tint wants these before it takes what wgpu's own compiler takes without them.
const SUBGROUP_DIRECTIVES: &str = "enable subgroups;\ndiagnostic(off, subgroup_uniformity);";

fn main() {
    for (name, text) in vksort_wgpu::browser_shaders() {
        print!("// {name}\n{text}\x0c");
    }
    for (name, text) in vksort_wgpu::subgroup_shaders() {
        print!("// {name} with subgroups\n{SUBGROUP_DIRECTIVES}\n{text}\x0c");
    }
}
