//! Segments, whose lengths only the GPU knows: which way a sort of them takes, and what all ways share.

mod binned;
mod direct;
mod first_k;

use super::builder::{Bind, Builder};
use super::geometry::{Extent, Geometry};
use super::job::Job;
use super::levels::Levels;
use crate::error::Result;
use crate::plan::{Resource, Schedule};
use crate::shader::abi::{self, RangeParams, SegmentParams};
use crate::{Count, CountSource, Segments};

pub(super) fn schedule(builder: &mut Builder, job: &Job, segments: Segments) -> Result<Box<dyn Schedule>> {
    let bounds = Bounds(segments);
    Ok(match direct::suits(builder, job, segments) {
        true => Box::new(direct::Direct::new(builder, job, bounds)?),
        false => Box::new(binned::Binned::new(builder, job, bounds)?),
    })
}

pub(super) fn schedule_top_k(builder: &mut Builder, job: &Job, segments: Segments) -> Result<Box<dyn Schedule>> {
    Ok(Box::new(first_k::FirstK::new(builder, job, Bounds(segments))?))
}

/// How the kernels of `segments.glsl` get at the caller's bounds.
#[derive(Clone, Copy)]
struct Bounds(Segments);

impl Bounds {
    fn count(self, count: Count) -> u32 {
        count.segments().unwrap_or(self.0.capacity())
    }

    /// `count_binding` takes the number of segments.
    fn bind(self, job: &Job, count_binding: u32) -> Bind {
        let ends = if self.0.stride().is_some() { Resource::SegmentEnds } else { Resource::SegmentBegins };
        let count = if self.0.count_source() == CountSource::Gpu { Resource::SegmentCount } else { ends };
        let bind = Bind::default().counts(job).at(abi::BINDING_BOUNDS, Resource::SegmentBegins);
        bind.at(abi::BINDING_SEGMENT_ENDS, ends).at(count_binding, count)
    }

    fn params(self, count: Count) -> SegmentParams {
        SegmentParams { segments: self.count(count), stride: self.0.stride().unwrap_or(1) }
    }

    fn range(self, job: &Job, count: Count) -> RangeParams {
        let flags = [
            (true, abi::READS_SEGMENTS),
            (self.0.count_source() == CountSource::Gpu, abi::READS_SEGMENT_COUNT),
            (self.0.stride().is_none(), abi::SHARES_OFFSETS),
            (!job.is_in_place(), abi::COPIES_INPUT),
        ];
        let range = job.range(count.keys());
        RangeParams { flags: flags.iter().filter(|(set, _)| *set).fold(range.flags, |all, it| all | it.1), ..range }
    }
}

fn extent(keys: u32, segments: u32) -> Extent {
    Extent { keys, longest: keys, runs: segments, segmented: true }
}

/// The split for segments that do not fit on chip.
struct Overflow {
    geometry: Geometry,
    /// `None` if all fit.
    extent: Option<Extent>,
    /// Where its records end in the work range.
    end_word: u32,
}

impl Overflow {
    fn new(builder: &Builder, job: &Job, bounds: Bounds, first_word: u32) -> Self {
        let geometry_of = |job| Geometry::new(&builder.policy, &builder.profile, job, false, false);
        let geometry = geometry_of(job);
        let extent = (job.capacity > geometry.on_chip()).then(|| extent(job.capacity, bounds.0.capacity()));
        // Scratch must not shrink as the capacity grows, and the smaller tiles of a smaller one have larger tables.
        let graded_job = Job { chunk_length: geometry.longest_graded(), ..*job };
        let graded = geometry_of(&graded_job);
        let words = |geometry, extent| Levels::most_words(geometry, extent, first_word);
        let end_word = extent.map_or(first_word, |extent| {
            words(&geometry, extent).max(words(&graded, extent.cut_to(graded.longest_graded())))
        });
        Self { geometry, extent, end_word }
    }
}
