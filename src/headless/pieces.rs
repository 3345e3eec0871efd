//! Divides a sort that passes the device's limits on bindings or buffers into pieces of whole runs.
#![forbid(unsafe_code)]

use super::segments::bounds_in_use;
use super::slices::Slices;
use crate::error::{Error, Result};
use crate::limits::BINDING_LIMIT;
use crate::limits::loops::LOOP_LIMIT;
use crate::plan::{Role, largest};
use crate::{Count, CountSource, Layout, MAX_CAPACITY, Segments, SortDesc};
use std::ops::Range;

pub(super) const BUFFER_LIMIT: &str = "the largest buffer";

/// One sort on the device, and where its data lies in the caller's slices.
pub(super) struct Piece {
    pub desc: SortDesc,
    pub count: Count,
    first_output: u32,
    first_key: u32,
    first_run: u32,
    /// Segment begins and ends, counted from the first key, in place of the caller's.
    bounds: Option<[Vec<u32>; 2]>,
    /// With top-k of those segments, where the entries of each go in the caller's outputs.
    targets: Option<Vec<Range<usize>>>,
}

impl Piece {
    fn whole(desc: SortDesc, count: Count) -> Self {
        Self { desc, count, first_output: 0, first_key: 0, first_run: 0, bounds: None, targets: None }
    }

    /// The element of the caller's slice at which the piece starts.
    fn start(&self, role: Role) -> u32 {
        match role {
            Role::Keys | Role::Values => self.first_key,
            Role::KeysOut | Role::ValuesOut | Role::Indices => self.first_output,
            Role::ChunkCounts => self.first_run,
            _ => 0,
        }
    }

    /// The bytes from the piece's start on.
    pub fn input<'a>(&'a self, slices: &'a Slices<'_>, role: Role, element_bytes: usize) -> Option<&'a [u8]> {
        match (role, &self.bounds) {
            (Role::SegmentBegins, Some([words, _])) | (Role::SegmentEnds, Some([_, words])) => {
                Some(bytemuck::cast_slice(words))
            }
            _ => Some(&slices.get(role)?.as_bytes()[self.start(role) as usize * element_bytes..]),
        }
    }

    /// Copies what the sort wrote to its place in the caller's slice.
    pub fn store(&self, slices: &mut Slices<'_>, role: Role, element_bytes: usize, bytes: &[u8]) {
        let Some((targets, k)) = self.targets.as_ref().zip(self.desc.top_k()) else {
            return slices.overwrite(role, self.start(role) as usize * element_bytes, bytes);
        };
        for (target, entries) in targets.iter().zip(bytes.chunks(k as usize * element_bytes)) {
            slices.overwrite(role, target.start * element_bytes, &entries[..target.len() * element_bytes]);
        }
    }

    /// Where an entry of the piece's result lies in the caller's.
    pub fn position(&self, entry: u32) -> u32 {
        match self.targets.as_ref().zip(self.desc.top_k()) {
            Some((targets, k)) => {
                (targets[(entry / k) as usize].start + (entry % k) as usize).min(u32::MAX as usize - 1) as u32
            }
            None => self.first_output + entry,
        }
    }
}

/// Plans a description without compiling it, to see which limit of the device it passes.
pub(super) struct Divider<'a>(pub &'a dyn Fn(&SortDesc) -> Result<()>);

impl Divider<'_> {
    /// At least one piece. `slices` have been checked against `desc`, and gave `count`.
    pub fn divide(&self, desc: &SortDesc, slices: &Slices<'_>, count: Count) -> Result<Vec<Piece>> {
        if self.fits(desc)? {
            return Ok(vec![Piece::whole(*desc, count)]);
        }
        let runs = Runs::new(desc, slices, count);
        let (mut pieces, mut first) = (Vec::new(), 0);
        while first < runs.count || pieces.is_empty() {
            let taken = largest(runs.count - first, |taken| self.fits(&runs.describe(first..first + taken)))?;
            if taken == 0 && first < runs.count {
                let needed = runs.keys_of(first..first + 1).len() as u64;
                let limit = self.max_run_length(desc)?;
                let limit_name = match (self.0)(&resized(desc, limit + 1, limit + 1, 1)) {
                    Err(Error::LimitExceeded { limit_name: LOOP_LIMIT, .. }) => LOOP_LIMIT,
                    _ => "the most that fit maxStorageBufferRange and the largest buffer",
                };
                return Err(Error::LimitExceeded {
                    what: "keys in one run",
                    limit_name,
                    needed,
                    limit: limit.into(),
                    fitting_capacity: None,
                });
            }
            pieces.push(runs.piece(first..first + taken));
            first += taken;
        }
        Ok(pieces)
    }

    pub fn max_run_length(&self, desc: &SortDesc) -> Result<u32> {
        largest(MAX_CAPACITY, |keys| self.fits(&resized(desc, keys, keys, 1)))
    }

    fn fits(&self, desc: &SortDesc) -> Result<bool> {
        match (self.0)(desc) {
            Err(Error::LimitExceeded { limit_name: BINDING_LIMIT | BUFFER_LIMIT | LOOP_LIMIT, .. }) => Ok(false),
            // The outputs of top-k can pass it although the keys do not.
            Err(Error::LimitExceeded { limit_name: "MAX_CAPACITY", .. }) => Ok(false),
            outcome => outcome.map(|()| true),
        }
    }
}

/// The same kind of sort for exactly these runs, with no count left for the GPU to read.
fn resized(desc: &SortDesc, keys: u32, run_length: u32, runs: u32) -> SortDesc {
    let run_length = run_length.min(keys);
    let layout = match desc.layout() {
        Layout::Whole => Layout::Whole,
        Layout::Chunks(_) => Layout::Chunks(run_length.max(1)),
        Layout::CountedChunks(_) => Layout::CountedChunks(run_length.max(1)),
        Layout::Segments(_) => Layout::Segments(Segments::ranges(runs, 1)),
    };
    let resized = desc.with_capacity(keys).with_layout(layout).with_count_source(CountSource::Host);
    desc.top_k().map_or(resized, |k| resized.with_top_k(k.min(run_length)))
}

/// The chunks or segments that hold keys, by rising position. A whole buffer is one chunk.
struct Runs<'a> {
    desc: &'a SortDesc,
    keys: u32,
    count: u32,
    segments: Option<Vec<Segment>>,
}

struct Segment {
    keys: Range<u32>,
    /// Its position among the caller's segments.
    number: u32,
}

impl<'a> Runs<'a> {
    fn new(desc: &'a SortDesc, slices: &Slices<'_>, count: Count) -> Self {
        let keys = slices.words(Role::Count).map_or(count.keys(), |counted| counted[0].min(count.keys()));
        let Layout::Segments(segments) = desc.layout() else {
            return Self { desc, keys, count: desc.chunk_count(keys), segments: None };
        };
        let numbered = bounds_in_use(segments, slices).zip(0..);
        let clamped = numbered.map(|((begin, end), number)| Segment { keys: begin..end.min(keys), number });
        let mut filled: Vec<_> = clamped.filter(|segment| !segment.keys.is_empty()).collect();
        filled.sort_unstable_by_key(|segment| segment.keys.start);
        Self { desc, keys, count: filled.len() as u32, segments: Some(filled) }
    }

    /// From the first key of these runs to the last, with any gaps between them.
    fn keys_of(&self, runs: Range<u32>) -> Range<u32> {
        let chunk_start = |run: u32| run.saturating_mul(self.desc.chunk_length()).min(self.keys);
        match &self.segments {
            _ if runs.is_empty() => 0..0,
            Some(segments) => segments[runs.start as usize].keys.start..segments[runs.end as usize - 1].keys.end,
            None => chunk_start(runs.start)..chunk_start(runs.end),
        }
    }

    fn describe(&self, runs: Range<u32>) -> SortDesc {
        resized(self.desc, self.keys_of(runs.clone()).len() as u32, self.desc.chunk_length(), runs.len() as u32)
    }

    fn piece(&self, runs: Range<u32>) -> Piece {
        let (desc, first_key) = (self.describe(runs.clone()), self.keys_of(runs.clone()).start);
        let own = self.segments.as_ref().map(|segments| &segments[runs.start as usize..runs.end as usize]);
        let rebased = |Segment { keys, .. }: &Segment| (keys.start - first_key, keys.end - first_key);
        let bounds = own.map(|own| own.iter().map(rebased).collect::<(Vec<_>, Vec<_>)>().into());
        let target = |segment: &Segment, k: usize| {
            let start = segment.number as usize * k;
            start..start + segment.keys.len().min(k)
        };
        let (first_output, targets) = match (self.desc.top_k(), own) {
            (None, _) => (first_key, None),
            (Some(k), None) => (runs.start * k, None),
            (Some(k), Some(own)) => (0, Some(own.iter().map(|segment| target(segment, k as usize)).collect())),
        };
        let count = Count::new(desc.capacity());
        Piece { desc, count, first_output, first_key, first_run: runs.start, bounds, targets }
    }
}
