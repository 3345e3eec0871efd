//! `vksort sort`: from .npy files, through the GPU, to .npy files.

mod array;
mod bitonic;
mod gpu;
mod job;
mod outputs;

pub use outputs::Interrupted;

use crate::device::{self, DeviceArgs};
use anyhow::{Context, Result};
use clap::{ArgGroup, Args, ValueEnum};
use job::Job;
use outputs::Outputs;
use std::ops::Range;
use std::path::PathBuf;

#[derive(Args)]
#[command(group = ArgGroup::new("outputs").required(true).multiple(true))]
pub struct SortArgs {
    /// The keys: uint32, int32, float32, uint64, int64 or float64. `-` is standard input
    #[arg(value_name = "IN.npy")]
    input: PathBuf,

    /// Where the sorted keys go. It may be the input, or `-` for standard output
    #[arg(short, long, value_name = "OUT.npy", group = "outputs")]
    output: Option<PathBuf>,

    /// Write each key's input position within its row, chunk or segment, as uint32
    #[arg(long, value_name = "OUT.npy", group = "outputs")]
    indices: Option<PathBuf>,

    /// An array of the keys' shape, whose elements move with them
    #[arg(long, value_name = "IN.npy", requires = "values_out")]
    values: Option<PathBuf>,

    /// Where the values go
    #[arg(long, value_name = "OUT.npy", group = "outputs", requires = "values")]
    values_out: Option<PathBuf>,

    /// Largest first. Equal keys still keep their order
    #[arg(long)]
    descending: bool,

    /// Compare only bits LO to HI - 1 of the order-preserving key
    #[arg(long, value_name = "LO..HI", value_parser = parse_bits)]
    bits: Option<Range<u32>>,

    /// Where NaN and -0 go
    #[arg(long, value_name = "ORDER", default_value = "total")]
    float_order: FloatOrder,

    /// Sort each run of N keys on its own. The last may be short
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    chunk: Option<u32>,

    /// Sort uint32 chunks through `BitonicSort`, by Falcor's rules: powers of two, with chunk <= N <= 1024
    #[arg(long, value_name = "N", requires = "chunk")]
    #[arg(conflicts_with_all = ["indices", "values", "descending", "bits", "top_k", "segments"])]
    group_size: Option<u32>,

    /// Sort each segment on its own, given n + 1 offsets of any integer type
    #[arg(long, value_name = "OFFSETS.npy", conflicts_with_all = ["chunk", "top_k"])]
    segments: Option<PathBuf>,

    /// Keep the first K of the sorted array, or of each row or chunk
    #[arg(long, value_name = "K")]
    top_k: Option<u32>,

    /// Check the result on the GPU, and write nothing if it is wrong
    #[arg(long)]
    validate: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum FloatOrder {
    /// -NaN, -inf, ..., -0, +0, ..., +inf, +NaN
    Total,
    /// Every NaN last, and -0 equal to +0
    Numpy,
}

/// Everything that can be refused is refused before the keys are read.
pub fn run(device: &DeviceArgs, args: &SortArgs) -> Result<()> {
    let options = device.options()?;
    let job = Job::new(args)?;
    let outputs = Outputs::new([&args.output, &args.indices, &args.values_out].into_iter().flatten())?;
    let sorted = job.run(&device::open(&options)?)?;
    let keys = args.output.as_ref().map(|_| sorted.keys);
    let indices = args.indices.as_ref().and(sorted.indices);
    let files = [keys, indices, sorted.values].into_iter().flatten().map(array::Array::into_file);
    outputs.write(&files.collect::<Result<Vec<_>>>()?)
}

fn parse_bits(text: &str) -> Result<Range<u32>> {
    let range = text.split_once("..").and_then(|(low, high)| Some(low.parse().ok()?..high.parse().ok()?));
    range.context("give two whole numbers, such as 0..16")
}
