//! Writes cases and their inputs as files, so that the programs in `tools/bench/` time the peers on the same bytes.
//!
//! `cases.txt` has one line for each case that a peer can run:
//! `name keys parameter layout key_type has_values top_k key_file offset_file`. The layout is `copy`, `whole`,
//! `segments`, `chunks` or `rows` (descending, with indices), and `-` stands for no file. The files hold plain words.

use super::case::{Case, Method};
use super::catalog::type_name;
use super::distribution::{Distribution, Input};
use anyhow::Result;
use std::collections::HashSet;
use std::fmt::Write;
use std::fs;
use std::path::Path;
use vksort::{CountSource, Destination, Layout, Payload};

pub fn write(folder: &Path, cases: &[Case]) -> Result<()> {
    fs::create_dir_all(folder)?;
    let cases: Vec<_> = cases.iter().filter_map(|case| Some((case, peer_layout(case)?))).collect();
    // Shorter uniform inputs are the start of the longest.
    let is_uniform = |input: &Input| input.distribution == Distribution::Uniform;
    let longest_uniform = cases.iter().map(|(case, _)| case.input()).filter(is_uniform).max_by_key(|input| input.words);
    let mut written = HashSet::new();
    let mut list = String::new();
    for (case, layout) in cases {
        let input = longest_uniform.clone().filter(|_| is_uniform(&case.input())).unwrap_or_else(|| case.input());
        let key_file = format!("{}_{}.keys", input.distribution.name(), input.words);
        if written.insert(key_file.clone()) {
            let mut words = vec![0; input.words];
            input.fill(&mut words);
            fs::write(folder.join(&key_file), bytemuck::cast_slice(&words))?;
        }
        let Case { name, keys, parameter, desc, .. } = case;
        let mut offset_file = "-".to_owned();
        if let Some(lengths) = &case.segments {
            offset_file = format!("{name}_{keys}_{parameter}.offsets");
            fs::write(folder.join(&offset_file), bytemuck::cast_slice(&lengths.offsets(*keys)))?;
        }
        let (key_type, top_k) = (type_name(desc.key_type()), desc.top_k().unwrap_or(0));
        let has_values = u8::from(desc.payload() != Payload::None);
        writeln!(list, "{name} {keys} {parameter} {layout} {key_type} {has_values} {top_k} {key_file} {offset_file}")?;
    }
    Ok(fs::write(folder.join("cases.txt"), list)?)
}

fn peer_layout(case: &Case) -> Option<&'static str> {
    let desc = &case.desc;
    match (case.method, desc.layout()) {
        (Method::Copy, _) => Some("copy"),
        (Method::Execute | Method::Baseline, _) => None,
        _ if case.input().as_records || desc.count_source() == CountSource::Gpu => None,
        _ if case.segments.is_some() => Some("segments"),
        (_, Layout::Whole) => Some("whole"),
        _ if desc.destination() == Destination::Output => Some("rows"),
        _ => (desc.payload() == Payload::None).then_some("chunks"),
    }
}
