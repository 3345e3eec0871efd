//! Writes cases and their inputs as files, so that the programs in `tools/bench/` time the peers on the same bytes.
//!
//! `cases.txt` has one line for each case that a peer can run:
//! `name keys parameter layout key_type has_values top_k key_file offset_file begin_bit end_bit`.
//! The layout is `copy`, `whole`, `segments`, `chunks`, `blocks` (chunks with indices), `rows` (descending, with
//! indices) or `gather` (the keys index rows of `parameter` bytes). `-` stands for no file. The files hold plain
//! little-endian numbers.

use super::case::{Case, Method};
use super::catalog::type_name;
use super::input::{Input, Keys};
use super::steps::cases::{Step, order};
use anyhow::Result;
use rayon::prelude::*;
use std::fmt::Write;
use std::fs;
use std::path::Path;
use vksort::oracle::keys::Distribution;
use vksort::{Destination, Layout, Payload};

pub fn write(folder: &Path, cases: &[Case]) -> Result<()> {
    fs::create_dir_all(folder)?;
    let mut inputs = Vec::new();
    let mut list = String::new();
    for (case, layout) in cases.iter().filter_map(|case| Some((case, peer_layout(case)?))) {
        let key_file = key_file(include(&mut inputs, peer_input(case)));
        let Case { name, keys, parameter, desc, .. } = case;
        let mut offset_file = "-".to_owned();
        if let Some(bounds) = &case.segments {
            offset_file = format!("{name}_{keys}_{parameter}.offsets");
            fs::write(folder.join(&offset_file), bytemuck::cast_slice(&bounds.offsets(*keys)))?;
        }
        let (key_type, top_k, bits) = (type_name(desc.key_type()), desc.top_k().unwrap_or(0), desc.bits());
        let has_values = u8::from(desc.payload() != Payload::None);
        write!(list, "{name} {keys} {parameter} {layout} {key_type} {has_values} {top_k} {key_file} {offset_file}")?;
        writeln!(list, " {} {}", bits.start, bits.end)?;
    }
    inputs.par_iter().enumerate().try_for_each(|(number, input)| {
        let mut words = vec![0; input.words()];
        input.fill(&mut words);
        fs::write(folder.join(key_file(number)), bytemuck::cast_slice(&words))
    })?;
    Ok(fs::write(folder.join("cases.txt"), list)?)
}

fn peer_input(case: &Case) -> Input {
    match case.method {
        Method::Step(Step::Gather) => {
            Input { keys: Keys::File(bytemuck::cast_slice(&order(case)).into()), ..case.input() }
        }
        _ => case.input(),
    }
}

fn key_file(number: usize) -> String {
    format!("{number}.keys")
}

/// Returns the number of an input that starts with `wanted`, and adds or lengthens one if it must.
fn include(inputs: &mut Vec<Input>, wanted: Input) -> usize {
    // Shorter uniform inputs are the start of longer ones.
    let any_length = wanted.keys == Keys::Drawn(Distribution::Uniform);
    let serves =
        |input: &Input| *input == Input { len: if any_length { input.len } else { wanted.len }, ..wanted.clone() };
    let number = inputs.iter().position(serves).unwrap_or(inputs.len());
    match inputs.get_mut(number) {
        Some(input) => input.len = input.len.max(wanted.len),
        None => inputs.push(wanted),
    }
    number
}

fn peer_layout(case: &Case) -> Option<&'static str> {
    let desc = &case.desc;
    match (case.method, desc.layout()) {
        (Method::Copy, _) => Some("copy"),
        // The peer tries all its own shapes, so one of ours stands for the others.
        (Method::Block(8), _) => Some("blocks"),
        (Method::Step(Step::Gather), _) => Some("gather"),
        _ if case.method != Method::Sort || case.input().as_records => None,
        // No peer reads a count on the GPU, so it is told the count on the host.
        _ if case.segments.is_some() => Some("segments"),
        (_, Layout::Whole) => Some("whole"),
        _ if desc.destination() == Destination::Output => Some("rows"),
        _ => (desc.payload() == Payload::None).then_some("chunks"),
    }
}
