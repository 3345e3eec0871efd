//! `vksort sort`: from .npy files, through the GPU, to .npy files.

mod array;
mod bitonic;
mod gpu;
mod heads;
mod job;
mod keys;
mod replace;
mod runs;

use crate::device::{self, DeviceArgs};
use crate::outputs::Outputs;
use anyhow::{Context, Result};
use clap::{ArgGroup, Args, ValueEnum};
use job::Job;
use std::ops::Range;
use std::path::PathBuf;

#[derive(Args)]
#[command(group = ArgGroup::new("outputs").required(true).multiple(true))]
pub struct SortArgs {
    /// The keys: integers, floats, bool, datetime64 or timedelta64. Any input may be FILE.npz, FILE.npz:NAME or `-`
    #[arg(value_name = "IN.npy")]
    input: PathBuf,

    /// Where the sorted keys go, or `-` for standard output. It may be the input, if all keys are kept
    #[arg(short, long, value_name = "OUT.npy", group = "outputs")]
    output: Option<PathBuf>,

    /// Write each key's input position within its row, chunk or segment, as uint32
    #[arg(long, value_name = "OUT.npy", group = "outputs")]
    indices: Option<PathBuf>,

    /// An array whose shape starts with the keys', and whose elements or rows move with them. It may be repeated
    #[arg(long, value_name = "IN.npy", requires = "values_out")]
    values: Vec<PathBuf>,

    /// Where the values go: one for each --values, in the same order
    #[arg(long, value_name = "OUT.npy", group = "outputs", requires = "values")]
    values_out: Vec<PathBuf>,

    /// The axis to sort along. Negative numbers count from the last
    #[arg(long, value_name = "N", default_value_t = -1, allow_negative_numbers = true)]
    axis: i64,

    /// Largest first. Equal keys still keep their order
    #[arg(long)]
    descending: bool,

    /// Compare only bits LO to HI - 1 of the order-preserving key
    #[arg(long, value_name = "LO..HI", value_parser = parse_bits)]
    bits: Option<Range<u32>>,

    /// The type of keys that NumPy's header cannot name. Their file holds raw bytes or 16-bit integers
    #[arg(long, value_name = "TYPE")]
    dtype: Option<NamedDtype>,

    /// Where NaN and -0 go [default: numpy, or total with --bits]
    #[arg(long, value_name = "ORDER")]
    float_order: Option<FloatOrder>,

    /// Sort each run of N keys on its own. The last may be short
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    chunk: Option<u32>,

    /// Sort uint32 chunks through `BitonicSort`, by Falcor's rules: powers of two, with chunk <= N <= 1024
    #[arg(long, value_name = "N", requires = "chunk")]
    #[arg(conflicts_with_all = ["indices", "values", "descending", "bits", "top_k", "segments"])]
    group_size: Option<u32>,

    /// Sort each segment on its own, given n + 1 integer offsets that run from 0 to the number of keys
    #[arg(long, value_name = "OFFSETS.npy", conflicts_with = "chunk")]
    segments: Option<PathBuf>,

    /// Let the offsets leave out keys at either end. Those stay in place, and --top-k drops them
    #[arg(long, requires = "segments")]
    allow_gaps: bool,

    /// Keep the first K of the sorted array, or of each row, chunk or segment
    #[arg(long, value_name = "K")]
    top_k: Option<u32>,

    /// Check the result on the GPU, and write nothing if it is wrong
    #[arg(long)]
    validate: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum NamedDtype {
    /// The high half of a float32, as ml_dtypes, JAX and PyTorch have it
    Bfloat16,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum FloatOrder {
    /// Every NaN last in both directions, and -0 equal to +0
    Numpy,
    /// Every NaN larger than any number, and -0 equal to +0
    #[value(alias = "torch")]
    Pytorch,
    /// -NaN, -inf, ..., -0, +0, ..., +inf, +NaN
    Total,
}

/// Everything that can be refused is refused before the sort.
pub fn run(device: &DeviceArgs, args: &SortArgs) -> Result<()> {
    let options = device.options()?;
    let job = Job::new(args)?;
    let outputs = Outputs::new(args.outputs())?;
    replace::check(outputs.targets(), &job.origins(), &job.inputs(), device.profile_path())?;
    let files = job.run(&device::open(&options)?)?.into_iter().map(array::Array::into_file);
    outputs.write(files.collect::<Result<_>>()?)
}

impl SortArgs {
    /// The keys, the indices, and then the values.
    fn outputs(&self) -> impl Iterator<Item = &PathBuf> {
        self.output.iter().chain(&self.indices).chain(&self.values_out)
    }
}

fn parse_bits(text: &str) -> Result<Range<u32>> {
    let range = text.split_once("..").and_then(|(low, high)| Some(low.parse().ok()?..high.parse().ok()?));
    range.context("give two whole numbers, such as 0..16")
}
