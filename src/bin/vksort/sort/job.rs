//! Turns arguments and file headers into a description.

use super::array::Array;
use super::gpu::{Gpu, Sorted, announce};
use super::{FloatOrder, SortArgs, bitonic};
use crate::descriptor::is_dash;
use crate::npy::Source;
use anyhow::{Context as _, Result, bail, ensure};
use vksort::headless::Context;
use vksort::{Destination, KeyType, Layout, Order, Payload, Segments, SortDesc};

pub struct Job<'a> {
    args: &'a SortArgs,
    desc: SortDesc,
    keys: Source,
    values: Option<Source>,
    offsets: Option<Vec<u32>>,
    output_shape: Vec<u64>,
}

impl<'a> Job<'a> {
    /// Reads the offsets, and only the headers of keys and values.
    pub fn new(args: &'a SortArgs) -> Result<Self> {
        let inputs = [Some(&args.input), args.values.as_ref(), args.segments.as_ref()].into_iter().flatten();
        ensure!(inputs.filter(|path| is_dash(path)).count() <= 1, "only one input can come from standard input");
        let keys = Source::open(&args.input)?;
        let key_type = keys.key_type()?;
        let values = args.values.as_deref().map(Source::open).transpose()?;
        check_inputs(args, &keys, values.as_ref())?;
        let offsets = args.segments.as_deref().map(|path| Source::open(path)?.read_offsets(keys.len)).transpose()?;
        let mut desc = SortDesc::new(keys.len, key_type)
            .with_order(if args.descending { Order::Descending } else { Order::Ascending })
            .with_bits(args.bits.clone().unwrap_or(0..key_type.bits()))
            .with_float_order(match args.float_order {
                FloatOrder::Total => vksort::FloatOrder::Total,
                FloatOrder::Numpy => vksort::FloatOrder::NumPy,
            })
            .with_payload(payload(args, values.as_ref()))
            .with_layout(layout(args, &keys, offsets.as_deref()));
        let mut output_shape = keys.form.shape.clone();
        if let (Some(k), Some(length)) = (args.top_k, output_shape.last_mut()) {
            *length = kept(*length, args.chunk, k)?;
            desc = desc.with_destination(Destination::Output).with_top_k(k.min(keys.len));
        }
        Ok(Self { args, desc, keys, values, offsets, output_shape })
    }

    pub fn run(self, context: &Context) -> Result<Sorted> {
        let Self { args, desc, keys, values, offsets, output_shape } = self;
        let name = keys.name.clone();
        let refusal = || format!("cannot sort {name} on {}", context.device_info().name());
        // Planning finds a size past the device's limits before any of it is read.
        context.sorter().scratch(&desc).with_context(refusal)?;
        let (mut keys, values) = (Array::read(keys)?, values.map(Array::read).transpose()?);
        if let (Some(chunk_size), Some(group_size)) = (args.chunk, args.group_size) {
            let report = bitonic::sort(context, keys.words_mut(), chunk_size, group_size, args.validate);
            announce(report.with_context(refusal)?)?;
            return Ok(Sorted { keys, indices: None, values });
        }
        let gpu = Gpu { context, desc, offsets: offsets.as_deref(), validate: args.validate, shape: &output_shape };
        gpu.sort(keys, values).with_context(refusal)
    }
}

fn check_inputs(args: &SortArgs, keys: &Source, values: Option<&Source>) -> Result<()> {
    let (path, shape) = (&keys.name, &keys.form.shape);
    ensure!(!shape.is_empty(), "{path} holds a scalar, which has no axis to sort along");
    if shape.len() > 1 && (args.chunk.is_some() || args.segments.is_some()) {
        bail!(
            "--chunk and --segments need one dimension, but {path} has the shape {shape:?}; \
             without them, rows are sorted"
        );
    }
    if args.group_size.is_some() && keys.key_type()? != KeyType::U32 {
        bail!("--group-size needs uint32 keys, but {path} holds {}; --chunk alone takes any type", keys.type_name());
    }
    if let Some(values) = values.filter(|values| values.form.shape != *shape) {
        bail!(
            "the values in {} have the shape {:?}, but the keys in {path} have {shape:?}",
            values.name,
            values.form.shape,
        );
    }
    Ok(())
}

/// The GPU carries one thing beside the keys. Values that it does not carry follow the indices afterwards.
fn payload(args: &SortArgs, values: Option<&Source>) -> Payload {
    match (args.indices.is_some(), values.map(|values| values.form.element_bytes())) {
        (false, None) => Payload::None,
        (false, Some(4)) => Payload::Values32,
        (false, Some(8)) => Payload::Values64,
        _ => Payload::Indices,
    }
}

fn layout(args: &SortArgs, keys: &Source, offsets: Option<&[u32]>) -> Layout {
    match (offsets, args.chunk, &keys.form.shape[..]) {
        (Some(offsets), ..) => Layout::Segments(Segments::offsets(offsets.len() as u32 - 1)),
        (_, Some(length), _) if length < keys.len => Layout::Chunks(length),
        (_, _, &[_, .., length]) if keys.len > 0 => Layout::Chunks(length as u32),
        _ => Layout::Whole,
    }
}

/// What top-k leaves of an axis.
fn kept(length: u64, chunk: Option<u32>, k: u32) -> Result<u64> {
    let (run, k) = (chunk.map_or(length, u64::from), u64::from(k));
    ensure!(k <= run, "--top-k {k} is more than the {run} keys to choose from");
    Ok(if chunk.is_some() { length / run * k + (length % run).min(k) } else { k })
}
