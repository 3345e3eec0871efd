//! Translates every module to Metal with SPIRV-Cross, as MoltenVK does. Metal's own compiler runs only on macOS.

use crate::drivers::{unpacked, with_unpacked_libraries};
use crate::options::Options;
use crate::report::Report;
use crate::shipped::{Shipped, Variant};
use crate::undefined::check_constants;
use anyhow::{Context, Result};
use regex_lite::Regex;
use std::collections::HashSet;

/// Metal 2.3, of macOS 11.
const METAL_VERSION: &str = "20300";

pub fn translate(shipped: &Shipped, options: &Options) -> Result<Report> {
    let variants: Vec<_> = shipped.0.iter().filter(|variant| options.wants_pipeline(&variant.module)).collect();
    let mut faults = Vec::new();
    for Variant { path, spirv, .. } in &variants {
        let mut command = with_unpacked_libraries(&unpacked().join("usr/bin/spirv-cross"), None);
        let output = command.args(["--msl", "--msl-version", METAL_VERSION]).arg(path).output();
        let output = output.context("starting spirv-cross")?;
        let fault = match output.status.success() {
            true => write_through_const(&String::from_utf8_lossy(&output.stdout))
                .map(|line| format!("it writes through a const pointer: {line}")),
            false => Some(format!("SPIRV-Cross failed: {}", String::from_utf8_lossy(&output.stderr).trim())),
        };
        let fault =
            fault.or(check_constants(spirv, &[]).err().map(|fault| format!("at its default constants, {fault}")));
        faults.extend(fault.map(|fault| format!("{}: {fault}", path.file_name().unwrap_or_default().display())));
    }
    Ok(Report { summary: format!("{:3} modules translated", variants.len()), faults, ..Report::default() })
}

/// The first line that assigns to a buffer that was declared `const`, or that casts its `const` away.
fn write_through_const(metal: &str) -> Option<&str> {
    let declaration = Regex::new(r"^const device \w+[&*] (\w+)").unwrap();
    let write = Regex::new(r"\(device \w+\*\)&?(\w+)|^(\w+)\.[^=]* [-+|&^]?= ").unwrap();
    // Plain searches come first, since the pattern is slow on megabytes of text.
    let declared = metal.match_indices("const device ").filter_map(|(start, _)| declaration.captures(&metal[start..]));
    let constant: HashSet<_> = declared.map(|found| found.extract::<1>().1[0]).collect();
    let is_suspect = |line: &&str| line.contains("(device ") || constant.contains(line.split('.').next().unwrap_or(""));
    metal.lines().map(str::trim).filter(is_suspect).find(|line| {
        let mut targets = write.captures_iter(line).filter_map(|found| found.get(1).or(found.get(2)));
        targets.any(|target| constant.contains(target.as_str()))
    })
}

#[test]
fn writes_through_const_are_found() {
    let kernel = |body| format!("kernel void main0(const device void* a, const device _1& b, device _2& c)\n{body}");
    for body in ["device auto& d = *(device _3*)a;", "b._m0[i] = 1u;", "add((device atomic_uint*)&b._m0[i], 1u);"] {
        assert_eq!(write_through_const(&kernel(body)), Some(body));
    }
    for body in ["const device auto& d = *(const device _3*)a;", "c._m0[i] = b._m0[i];"] {
        assert_eq!(write_through_const(&kernel(body)), None);
    }
}
