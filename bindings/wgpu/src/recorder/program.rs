//! A plan with its pipelines: the one implementation of prepare, bind and record, for sorts and steps alike.

use super::buffers::Slices;
use super::errors::{catch, cause};
use super::pipelines::{Key, Pipeline};
use super::recording::Recording;
use super::sorter::Shared;
use super::wgpu;
use crate::variant::Variant;
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use vksort::replay::{Checked, Pass, Role, Slice, Work};
use vksort::{Count, Error, Result};

pub(super) struct Program {
    pub sorter: Arc<Shared>,
    pub work: Work,
    pub passes: Vec<(Pass, Arc<Pipeline>)>,
    pub copy: Arc<Pipeline>,
}

impl Program {
    /// The pipeline of each pass, and last the one that copies.
    pub fn keys(passes: &[Pass]) -> Vec<Key> {
        passes.iter().map(|pass| Key::Kernel(Variant::of(pass))).chain([Key::Copy]).collect()
    }

    pub fn prepare(sorter: &Arc<Shared>, work: Work) -> Result<Arc<Self>> {
        let passes = work.passes();
        let pipelines = sorter.pipelines.compile(&Self::keys(&passes))?;
        let copy = pipelines[passes.len()].clone();
        Ok(Arc::new(Self { sorter: sorter.clone(), work, passes: passes.into_iter().zip(pipelines).collect(), copy }))
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.passes.iter().map(|(pass, _)| pass.kernel.name())).finish()
    }
}

/// Where one of the caller's slices starts.
#[derive(Debug)]
pub(super) struct Place {
    pub role: Role,
    pub buffer: wgpu::Buffer,
    /// The same for the slices of one buffer.
    pub buffer_number: u32,
    pub offset: u64,
}

/// A program with slices that suit it.
pub(super) struct Attachment {
    program: Arc<Program>,
    places: Vec<Place>,
    checked: Checked,
}

impl Attachment {
    pub fn new(program: &Arc<Program>, slices: &Slices<'_>) -> Result<Self> {
        let (mut places, mut numbered) = (Vec::<Place>::new(), Vec::new());
        for (role, slice) in slices.iter() {
            let (buffer, offset) = (slice.buffer(), slice.offset());
            if !buffer.usage().contains(wgpu::BufferUsages::STORAGE) {
                return Err(Error::InvalidArgument(format!("the {} buffer lacks STORAGE usage", role.name())));
            }
            let number = places.iter().position(|place| place.buffer == *buffer).unwrap_or(places.len()) as u32;
            places.push(Place { role, buffer: buffer.clone(), buffer_number: number, offset });
            numbered.push(Slice { role, buffer: number, offset, size: slice.size(), buffer_size: buffer.size() });
        }
        Ok(Self { checked: program.work.check(numbered)?, program: program.clone(), places })
    }

    pub fn record(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        count: Count,
        timestamps: Option<wgpu::ComputePassTimestampWrites<'_>>,
    ) -> Result<()> {
        let Program { sorter, work, .. } = &*self.program;
        let listing = work.list(&self.checked, count, sorter.next_seed.fetch_add(1, Ordering::Relaxed))?;
        let recording = {
            // A buffer that wgpu failed to create must not stay in the sorter's scratch.
            let mut scratch = sorter.scratch();
            let mut grown = scratch.clone();
            let create = || Recording::new(&self.program, &self.places, &listing, &mut grown);
            let recording = catch(&sorter.device, sorter.is_in_browser, refusal, create)?;
            *scratch = grown;
            recording
        };
        recording.encode(encoder, timestamps);
        Ok(())
    }
}

fn refusal(error: wgpu::Error) -> Error {
    match error {
        wgpu::Error::OutOfMemory { .. } => Error::Allocator("the device has no memory left for scratch".into()),
        _ => Error::InvalidArgument(format!("wgpu refused a buffer: {}", cause(&error))),
    }
}

impl fmt::Debug for Attachment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(&self.places).finish()
    }
}
