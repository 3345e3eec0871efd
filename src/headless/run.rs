//! Any sort on host slices: check, upload, sort, read back.

use super::buffer::Buffer;
use super::check::check_slices;
use super::context::Context;
use super::pieces::{BUFFER_LIMIT, Divider, Piece};
use super::slices::Slices;
use crate::context::device::Device;
use crate::error::check_limit;
use crate::plan::Needs;
use crate::plan::Role;
use crate::sort::{self, Scope};
use crate::validate::Moment;
use crate::{Bound, Buffers, Report, Result, SortDesc, Validator};

impl Context {
    /// Runs any sort on host slices, and waits for it. After an error, every slice is as it was.
    ///
    /// Chunks and segments that together pass the device's limits on buffers are sorted in pieces. Each of them must
    /// have at most [`max_run_length`](Self::max_run_length) keys.
    ///
    /// ```
    /// use vksort::headless::{Context, Slices};
    /// use vksort::{Destination, KeyType, Layout, Order, Payload, SortDesc};
    ///
    /// let logits = [0.1f32, 0.7, 0.2, 0.9, 0.3, 0.4];
    /// let best_of_each_row = SortDesc::new(6, KeyType::F32)
    ///     .with_layout(Layout::Chunks(3))
    ///     .with_order(Order::Descending)
    ///     .with_payload(Payload::Indices)
    ///     .with_destination(Destination::PayloadOnly)
    ///     .with_top_k(1);
    /// let mut best = [0; 2];
    /// Context::new()?.run(&best_of_each_row, Slices::input(&logits).with_indices(&mut best))?;
    /// assert_eq!(best, [1, 0]);
    /// # Ok::<(), vksort::Error>(())
    /// ```
    pub fn run(&self, desc: &SortDesc, mut slices: Slices<'_>) -> Result<()> {
        let pieces = divide(desc, &slices, &|desc| self.plan(desc))?;
        let mut results = Results::default();
        for piece in &pieces {
            let job = Job::upload(self, piece, &slices)?;
            // SAFETY: the job owns the bound sort and its buffers, and outlives the submission.
            unsafe { self.submit(|commands| job.bound.record(commands, piece.count)) }?;
            job.download(piece, &mut results)?;
        }
        results.store(&mut slices);
        Ok(())
    }

    /// As [`run`](Self::run), between the two recordings of a [`Validator`](crate::Validator).
    /// If the report is not [`ok`](Report::is_ok), every slice is as it was.
    pub fn run_validated(&self, desc: &SortDesc, mut slices: Slices<'_>) -> Result<Report> {
        let plan = |desc: &SortDesc| {
            self.plan(desc).and_then(|()| Validator::plan(self.sorter(), desc, Moment::After).map(drop))
        };
        let pieces = divide(desc, &slices, &plan)?;
        let (mut results, mut report) = (Results::default(), Report::of_nothing());
        for piece in &pieces {
            let job = Job::upload(self, piece, &slices)?;
            // SAFETY: the job owns the bound sort and its buffers, and outlives the submission.
            let next = unsafe {
                self.submit_validated(&piece.desc, &job.ranges, piece.count, |commands| {
                    job.bound.record(commands, piece.count)
                })
            }?;
            report = report.followed_by(next, |entry| piece.position(entry));
            if !report.is_ok() {
                return Ok(report);
            }
            job.download(piece, &mut results)?;
        }
        results.store(&mut slices);
        Ok(report)
    }

    /// The most keys in one whole buffer, chunk or segment that [`run`](Self::run) takes on this device, for sorts
    /// with the options of `desc`. Its capacity and chunk length make no difference.
    pub fn max_run_length(&self, desc: &SortDesc) -> Result<u32> {
        desc.check()?;
        Divider(&|desc| self.plan(desc)).max_run_length(desc)
    }

    fn plan(&self, desc: &SortDesc) -> Result<()> {
        let Device { limits, policy, tuning, .. } = self.sorter().device();
        let needs = sort::plan(desc, Scope::Exact, limits, policy, tuning)?.needs;
        // Scratch is bound in parts, but it is one buffer.
        let largest =
            Role::ALL.into_iter().filter_map(|role| needs.get(role)).fold(0, |most, need| need.bytes.max(most));
        check_limit("bytes in a buffer", largest, BUFFER_LIMIT, self.gpu.largest_buffer())
    }
}

fn divide(desc: &SortDesc, slices: &Slices<'_>, plan: &dyn Fn(&SortDesc) -> Result<()>) -> Result<Vec<Piece>> {
    desc.check()?;
    Divider(plan).divide(desc, slices, check_slices(desc, slices)?)
}

/// A piece whose slices are on the device.
struct Job {
    bound: Bound,
    ranges: Buffers,
    copies: Vec<DeviceCopy>,
}

struct DeviceCopy {
    role: Role,
    buffer: Buffer<u8>,
    element_bytes: usize,
    /// The leading bytes that the sort may change.
    written: usize,
}

impl Job {
    fn upload(context: &Context, piece: &Piece, slices: &Slices<'_>) -> Result<Self> {
        let prepared = context.sorter().prepare(&piece.desc)?;
        let needs = Needs::of_sort(&piece.desc).with_scratch(prepared.scratch().size());
        let used = Needs::of_sort(&piece.desc.with_capacity(piece.count.keys()));
        let (mut ranges, mut copies) = (Buffers::NONE, Vec::new());
        for role in Role::ALL {
            let Some(need) = needs.get(role) else { continue };
            let buffer = Buffer::with_undefined_contents(&context.gpu, need.bytes.try_into().unwrap_or(usize::MAX))?;
            let (element_bytes, mut written) = (need.element_bytes as usize, 0);
            if let Some((input, used)) = piece.input(slices, role, element_bytes).zip(used.get(role)) {
                // Outputs go up too, since entries that the sort leaves untouched come back with the rest.
                let bytes = input.len().min(used.bytes as usize);
                buffer.write(0, &input[..bytes])?;
                written = if need.written { bytes } else { 0 };
            }
            ranges = ranges.with(role, buffer.range());
            copies.push(DeviceCopy { role, buffer, element_bytes, written });
        }
        // SAFETY: each range is a whole buffer of this device, with storage and indirect usage.
        Ok(Self { bound: unsafe { prepared.bind(&ranges) }?, ranges, copies })
    }

    fn download<'a>(&self, piece: &'a Piece, results: &mut Results<'a>) -> Result<()> {
        for copy in self.copies.iter().filter(|copy| copy.written > 0) {
            let mut bytes = vec![0; copy.written];
            copy.buffer.read_into(0, &mut bytes)?;
            results.0.push(Download { piece, role: copy.role, element_bytes: copy.element_bytes, bytes });
        }
        Ok(())
    }
}

struct Download<'a> {
    piece: &'a Piece,
    role: Role,
    element_bytes: usize,
    bytes: Vec<u8>,
}

/// Bytes for the slices. They are held back until nothing more can fail.
#[derive(Default)]
struct Results<'a>(Vec<Download<'a>>);

impl Results<'_> {
    fn store(self, slices: &mut Slices<'_>) {
        for Download { piece, role, element_bytes, bytes } in self.0 {
            piece.store(slices, role, element_bytes, &bytes);
        }
    }
}
