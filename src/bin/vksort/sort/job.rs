//! One run of `vksort sort`: from arguments and file headers to a description, and from there to sorted arrays.

use super::array::Array;
use super::gpu::Gpu;
use super::heads::Heads;
use super::keys::Coding;
use super::replace::Origin;
use super::runs::Runs;
use super::{SortArgs, bitonic};
use crate::descriptor::is_dash;
use crate::npy::{Gaps, Role, Source, product};
use anyhow::{Context as _, Result, bail, ensure};
use vksort::headless::Context;
use vksort::{Destination, Payload, SortDesc};

pub struct Job<'a> {
    args: &'a SortArgs,
    desc: SortDesc,
    coding: Coding,
    axis: usize,
    runs: Runs,
    heads: Option<Heads>,
    keys: Source,
    values: Vec<Source>,
    offsets: Option<Source>,
    /// The shape of what the library writes. For top-k of segments, `heads` then removes the padding.
    output_shape: Vec<u64>,
}

impl<'a> Job<'a> {
    /// Reads the offsets, and only the headers of keys and values.
    pub fn new(args: &'a SortArgs) -> Result<Self> {
        check_paths(args)?;
        let (keys, values, mut offsets) = open_inputs(args)?;
        let (coding, axis) = (Coding::new(args, &keys)?, axis(args, &keys)?);
        check_inputs(args, &coding, &keys, &values)?;
        let mut output_shape = keys.form.shape.clone();
        let gaps = if args.allow_gaps { Gaps::Allowed } else { Gaps::Refused };
        let runs = match &mut offsets {
            Some(offsets) => Runs::Segments(offsets.read_segments(keys.len, gaps)?),
            None => Runs::equal(args.chunk.map_or(output_shape[axis], u64::from), keys.len),
        };
        let mut desc = coding.describe(keys.len).with_layout(runs.layout());
        // Values never go to the GPU: they follow the indices, whatever their number and size.
        if args.indices.is_some() || !values.is_empty() {
            desc = desc.with_payload(Payload::Indices);
        }
        let (all, mut heads) = (desc, None);
        let top = |k| all.with_destination(Destination::Output).with_top_k(k);
        match (args.top_k, &runs) {
            (Some(k), Runs::Segments(offsets)) => {
                desc = heads.insert(Heads::new(offsets, k, keys.len)).top_k.map_or(all, top);
                output_shape[axis] = desc.output_len();
            }
            (Some(k), Runs::Equal { .. }) => {
                output_shape[axis] = kept(output_shape[axis], args.chunk, k)?;
                desc = top(k.min(keys.len));
            }
            (None, _) => {}
        }
        Ok(Self { args, desc, coding, axis, runs, heads, keys, values, offsets, output_shape })
    }

    pub fn inputs(&self) -> Vec<&Source> {
        [&self.keys].into_iter().chain(&self.values).chain(&self.offsets).collect()
    }

    /// What each output is made of.
    pub fn origins(&self) -> Vec<Origin<'_>> {
        let kept = self.heads.as_ref().map_or(product(&self.output_shape), Heads::len);
        let sorted =
            |source| if kept == u64::from(self.keys.len) { Origin::Whole(source) } else { Origin::Part(source) };
        let keys = self.args.output.iter().map(|_| sorted(&self.keys));
        keys.chain(self.args.indices.iter().map(|_| Origin::Indices)).chain(self.values.iter().map(sorted)).collect()
    }

    /// Returns an array for each output.
    pub fn run(self, context: &Context) -> Result<Vec<Array>> {
        let refusal = format!("cannot sort {} on {}", self.keys.name, context.device_info().name());
        let most_keys = self.most_keys_at_once(context).context(refusal.clone())?;
        let Self { args, desc, coding, axis, runs, heads, keys, values, output_shape: mut shape, .. } = self;
        let read = |source| Array::read(source, axis, shape.len());
        let (mut keys, values) = (read(keys)?, values.into_iter().map(read).collect::<Result<Vec<_>>>()?);
        keys.swap_bytes();
        let mut keys = coding.encode(keys)?;
        let sorted = match args.chunk.zip(args.group_size) {
            Some(sizes) => {
                bitonic::sort(context, keys.as_slice_mut(), sizes, most_keys, args.validate).map(|()| (keys, None))
            }
            None => Gpu { context, desc, runs: &runs, validate: args.validate, shape: &shape }.sort(keys),
        };
        let (mut keys, mut indices) = sorted.context(refusal)?;
        if let Some(heads) = &heads {
            (keys, indices) = (heads.pack(&keys)?, indices.map(|indices| heads.pack(&indices)).transpose()?);
            shape[axis] = heads.len();
        }

        let order: &[u32] = indices.as_ref().map_or(&[], Array::as_slice);
        let start = |position| match &heads {
            Some(heads) => heads.start(position),
            None => runs.start(position, desc.top_k()),
        };
        let origin = |position| start(position) + order[position] as usize;
        let values = values.into_iter().map(|values| values.gather(&shape, origin)).collect::<Result<Vec<_>>>()?;
        let keys = args.output.as_ref().map(|_| coding.decode(keys)).transpose()?;
        let mut outputs: Vec<_> = keys.into_iter().chain(args.indices.as_ref().and(indices)).collect();
        outputs.iter_mut().for_each(Array::swap_bytes);
        outputs.extend(values);
        Ok(outputs)
    }

    /// Finds a run that is too long for the device before any key is read.
    fn most_keys_at_once(&self, context: &Context) -> Result<u32> {
        if context.sorter().scratch(&self.desc).is_ok() {
            return Ok(self.keys.len);
        }
        let (longest, most) = (self.runs.longest(), context.max_run_length(&self.desc)?);
        ensure!(
            longest <= most as usize,
            "{longest} keys are to be sorted as one run, but at most {most} fit its maxStorageBufferRange and \
             its largest buffer: sort shorter rows, chunks or segments, or choose another --device"
        );
        Ok(most)
    }
}

fn check_paths(args: &SortArgs) -> Result<()> {
    let (given, written) = (args.values.len(), args.values_out.len());
    ensure!(given == written, "each --values needs its own --values-out, but there are {given} and {written}");
    let inputs = args.values.iter().chain(&args.segments).chain([&args.input]);
    ensure!(inputs.filter(|path| is_dash(path)).count() <= 1, "only one input can come from standard input");
    Ok(())
}

/// Returns the keys, the values and the offsets.
fn open_inputs(args: &SortArgs) -> Result<(Source, Vec<Source>, Option<Source>)> {
    let mut paths = vec![(args.input.as_path(), Role::KeysOrOffsets)];
    paths.extend(args.values.iter().map(|path| (path.as_path(), Role::Values)));
    paths.extend(args.segments.as_deref().map(|path| (path, Role::KeysOrOffsets)));
    let mut sources = Source::open_all(&paths)?;
    let offsets = sources.pop_if(|_| args.segments.is_some());
    Ok((sources.remove(0), sources, offsets))
}

fn axis(args: &SortArgs, keys: &Source) -> Result<usize> {
    let (name, shape, axes) = (&keys.name, &keys.form.shape, keys.form.shape.len() as i64);
    ensure!(axes > 0, "{name} holds a scalar, which has no axis to sort along");
    ensure!(
        (-axes..axes).contains(&args.axis),
        "--axis {} is not from -{axes} to {}, as the shape {shape:?} of {name} needs",
        args.axis,
        axes - 1,
    );
    Ok(args.axis.rem_euclid(axes) as usize)
}

fn check_inputs(args: &SortArgs, coding: &Coding, keys: &Source, values: &[Source]) -> Result<()> {
    let (name, shape) = (&keys.name, &keys.form.shape);
    if shape.len() > 1 && (args.chunk.is_some() || args.segments.is_some()) {
        bail!(
            "--chunk and --segments need one dimension, but {name} has the shape {shape:?}; \
             without them, rows are sorted"
        );
    }
    if args.group_size.is_some() && !coding.is_plain_u32() {
        bail!("--group-size needs uint32 keys, but {name} holds {}; --chunk alone takes any type", keys.form.dtype);
    }
    if let Some(values) = values.iter().find(|values| !values.form.shape.starts_with(shape)) {
        bail!(
            "the values in {} have the shape {:?}, which must start with {shape:?}, that of the keys in {name}",
            values.name,
            values.form.shape,
        );
    }
    Ok(())
}

/// The length of the sorted axis after top-k.
fn kept(length: u64, chunk: Option<u32>, k: u32) -> Result<u64> {
    let (run, k) = (chunk.map_or(length, u64::from), u64::from(k));
    ensure!(k <= run, "--top-k {k} is more than the {run} keys to choose from");
    Ok(if chunk.is_some() { length / run * k + (length % run).min(k) } else { k })
}
