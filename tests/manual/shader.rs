//! The shader of `docs/shaders.md`, built by that page's command.

#[path = "../../examples/common/compute.rs"]
#[allow(dead_code, reason = "the examples use the rest")]
mod compute;
#[path = "../../examples/common/owned.rs"]
mod owned;

use crate::common::{context, expect_right};
use crate::pages::{code_blocks, root};
use anyhow::{Result, ensure};
use std::fs;
use std::process::Command;

fn compile() -> Result<Vec<u8>> {
    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join("sort.comp"), &code_blocks("docs/shaders.md", "glsl")[0])?;
    let line = &code_blocks("docs/shaders.md", "sh")[0];
    let mut words =
        line.split_whitespace().map(|word| if word == "glsl/lib" { root().join(word) } else { word.into() });
    let output = Command::new(words.next().unwrap()).args(words).current_dir(&folder).output()?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Ok(fs::read(folder.path().join("sort.spv"))?)
}

#[test]
fn gives_the_order_of_up_to_512_keys() {
    let context = context();
    let run = |count: u32| {
        let keys = Vec::from_iter((0..count).map(|position| position * 37 % 101));
        let (input, order) = (context.upload(&keys)?, context.buffer::<u32>(keys.len())?);
        // SAFETY: the shader uses these two buffers and stays within them, and `submit` waits for it.
        unsafe {
            let bindings = compute::Bindings::new(context.device(), &[input.handle(), order.handle()])?;
            let pipeline = bindings.compute_pipeline(&compile()?)?;
            context.submit(|commands| {
                bindings.dispatch(commands, *pipeline, &[0; 4], 1);
                Ok(())
            })?;
        }
        let mut right = Vec::from_iter(0..count);
        right.sort_by_key(|&position| keys[position as usize]);
        ensure!(order.read()? == right, "the order of {count} keys is wrong");
        Ok(())
    };
    expect_right(context, run(512).and_then(|()| run(77)));
}
