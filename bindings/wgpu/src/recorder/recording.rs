//! From a list of dispatches to bind groups, and then to a compute pass. All that can fail comes before the pass.

use super::device::{VECTOR_BYTES, binding_limit};
use super::pipelines::Pipeline;
use super::program::{Place, Program};
use super::scratch::{Purpose, Scratch};
use super::{copy, wgpu};
use crate::staging::{Access, resolve_conflicts};
use crate::wgsl::{PUSH_BINDING, Storage};
use std::num::NonZeroU64;
use vksort::replay::{self, Grid, Listing, PUSH_WORDS, Part, Role, Source, check_limit, first_word};
use vksort::{Error, Result};

const PUSH_BYTES: u64 = 4 * PUSH_WORDS as u64;
const ARGUMENT_BYTES: u64 = 12;

/// Some bytes of a buffer, and the binding that holds them.
#[derive(Clone)]
struct Window {
    buffer: wgpu::Buffer,
    /// Where the binding starts.
    offset: u64,
    /// From there to the bytes.
    lead_in: u64,
    bytes: u64,
}

impl Window {
    fn new(buffer: wgpu::Buffer, start: u64, bytes: u64, limits: &wgpu::Limits) -> Self {
        let lead_in = start % VECTOR_BYTES.max(limits.min_storage_buffer_offset_alignment.into());
        Self { buffer, offset: start - lead_in, lead_in, bytes }
    }

    /// Kernels reach 16-bit keys by whole words.
    fn binding_bytes(&self) -> u64 {
        (self.lead_in + self.bytes).next_multiple_of(4)
    }

    /// A kernel touches only whole elements of its binding, so it leaves a shorter one alone.
    fn serves(&self, storage: &Storage) -> bool {
        self.bytes > 0 && self.binding_bytes() >= storage.element_bytes.into()
    }
}

enum Launch {
    Direct([u32; 3]),
    Indirect(wgpu::Buffer, u64),
}

struct Command<'a> {
    pipeline: &'a Pipeline,
    /// One for each of the pipeline's storage bindings.
    windows: Vec<Window>,
    push: [u32; PUSH_WORDS],
    launch: Launch,
}

pub(super) struct Recording<'a>(Vec<(Command<'a>, wgpu::BindGroup)>);

impl<'a> Recording<'a> {
    pub fn new(program: &'a Program, places: &[Place], listing: &Listing, scratch: &mut Scratch) -> Result<Self> {
        let mut lister = Lister { program, places, listing, scratch, staged: Vec::new(), commands: Vec::new() };
        lister.list()?;
        let groups = bind_groups(program, &lister.commands)?;
        Ok(Self(lister.commands.into_iter().zip(groups).collect()))
    }

    pub fn encode(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        timestamp_writes: Option<wgpu::ComputePassTimestampWrites<'_>>,
    ) {
        let mut pass =
            encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: Some("vksort"), timestamp_writes });
        for (command, group) in &self.0 {
            pass.set_pipeline(&command.pipeline.pipeline);
            pass.set_bind_group(0, group, &[]);
            match &command.launch {
                &Launch::Direct([x, y, z]) => pass.dispatch_workgroups(x, y, z),
                Launch::Indirect(buffer, offset) => pass.dispatch_workgroups_indirect(buffer, *offset),
            }
        }
    }
}

/// Turns a plan's dispatches into commands, with the copies that wgpu's rules on bindings call for.
struct Lister<'a, 'b> {
    program: &'a Program,
    places: &'b [Place],
    listing: &'b Listing,
    scratch: &'b mut Scratch,
    /// The slices for which kernels get a copy in scratch.
    staged: Vec<Role>,
    commands: Vec<Command<'a>>,
}

impl Lister<'_, '_> {
    fn list(&mut self) -> Result<()> {
        let (name, limit) = binding_limit(&self.program.sorter.limits);
        for (role, window) in self.places.iter().filter_map(|place| Some((place.role, self.given(place.role)?))) {
            // The plan has checked each size, but the bytes before an unaligned slice count too.
            check_limit(role.name(), window.binding_bytes(), name, limit)?;
        }
        for dispatch in &self.listing.dispatches {
            resolve_conflicts(&self.accesses(dispatch), &mut self.staged);
        }
        let staged = self.staged.clone();
        let pairs: Vec<_> = staged.into_iter().filter_map(|it| Some((it, self.given(it)?, self.stage(it)?))).collect();
        // An output is copied in too, since a sort may leave some of its entries as they are.
        pairs.iter().for_each(|(_, given, stage)| self.copy(given, stage));
        self.listing.dispatches.iter().for_each(|dispatch| self.dispatch(dispatch));
        let written = pairs.iter().filter(|(role, ..)| self.program.work.writes(*role));
        written.for_each(|(_, given, stage)| self.copy(stage, given));
        Ok(())
    }

    fn accesses(&self, dispatch: &replay::Dispatch) -> Vec<Access> {
        let (pass, pipeline) = &self.program.passes[dispatch.pass];
        let access = |storage: &Storage| {
            let Source::Range(role) = pass.sources[storage.binding as usize]? else { return None };
            let window = self.given(role).filter(|window| window.serves(storage))?;
            let bytes = window.offset..window.offset + window.binding_bytes();
            Some(Access { role, buffer: self.place(role)?.buffer_number, bytes, is_writable: storage.is_writable })
        };
        pipeline.storage.iter().filter_map(access).collect()
    }

    fn dispatch(&mut self, dispatch: &replay::Dispatch) {
        let (pass, pipeline) = &self.program.passes[dispatch.pass];
        let (mut push, mut windows, mut written) = (dispatch.push, Vec::new(), Vec::new());
        for storage in &pipeline.storage {
            let source = pass.sources[storage.binding as usize];
            let window = source.and_then(|source| self.locate(source)).filter(|window| window.serves(storage));
            let window = window.unwrap_or_else(|| self.own(Purpose::StandIn(storage.binding), 0, VECTOR_BYTES, 0));
            // Every binding that was merged into this one has its own first word.
            let merged = push.iter_mut().zip(pass.sources).filter(|(_, other)| *other == source);
            merged.for_each(|(word, _)| *word += first_word(window.lead_in));
            written.extend(source.filter(|_| storage.is_writable));
            windows.push(window);
        }
        let launch = match dispatch.grid {
            Grid::Direct(groups) => Launch::Direct(groups),
            Grid::Indirect(part, word) => self.arguments(part, word, written.contains(&Source::Scratch(part))),
        };
        self.commands.push(Command { pipeline, windows, push, launch });
    }

    /// A dispatch cannot write the buffer that holds its arguments, so it then gets a copy of them.
    fn arguments(&mut self, part: Part, word: u32, is_written: bool) -> Launch {
        let buffer = self.locate(Source::Scratch(part)).expect("the list has reserved it").buffer;
        let offset = 4 * u64::from(word);
        if !is_written {
            return Launch::Indirect(buffer, offset);
        }
        let copy = self.own(Purpose::Arguments, 0, ARGUMENT_BYTES, 0);
        self.copy(&Window::new(buffer, offset, ARGUMENT_BYTES, &self.program.sorter.limits), &copy);
        Launch::Indirect(copy.buffer, 0)
    }

    fn copy(&mut self, from: &Window, to: &Window) {
        let (push, groups) = copy::request([from.lead_in, to.lead_in], from.bytes);
        let (pipeline, windows) = (&*self.program.copy, vec![from.clone(), to.clone()]);
        self.commands.push(Command { pipeline, windows, push, launch: Launch::Direct(groups) });
    }

    /// Where kernels find a source, unless it is empty.
    fn locate(&mut self, source: Source) -> Option<Window> {
        match source {
            Source::Range(role) if self.staged.contains(&role) => self.stage(role),
            Source::Range(role) => self.given(role),
            Source::Scratch(part) => {
                let (bytes, most) = (self.listing.bytes(source), self.program.work.most_bytes(source));
                (bytes > 0).then(|| self.own(Purpose::Part(part), 0, bytes.next_multiple_of(VECTOR_BYTES), most))
            }
        }
    }

    fn place(&self, role: Role) -> Option<&Place> {
        self.places.iter().find(|place| place.role == role)
    }

    /// What this recording uses of a caller's slice, unless that is nothing.
    fn given(&self, role: Role) -> Option<Window> {
        let (place, bytes) = (self.place(role)?, self.listing.bytes(Source::Range(role)));
        (bytes > 0).then(|| Window::new(place.buffer.clone(), place.offset, bytes, &self.program.sorter.limits))
    }

    /// The place for a copy of a slice. It starts as far into a vector, so that kernels find the same alignment.
    fn stage(&mut self, role: Role) -> Option<Window> {
        let (given, most) = (self.given(role)?, self.program.work.most_bytes(Source::Range(role)) + VECTOR_BYTES);
        Some(self.own(Purpose::Staged(role), given.lead_in % VECTOR_BYTES, given.bytes, most))
    }

    fn own(&mut self, purpose: Purpose, lead_in: u64, bytes: u64, most: u64) -> Window {
        let sorter = &self.program.sorter;
        let most = most.min(binding_limit(&sorter.limits).1);
        Window {
            buffer: self.scratch.buffer(&sorter.device, purpose, lead_in + bytes, most),
            offset: 0,
            lead_in,
            bytes,
        }
    }
}

/// The push constants go into a new buffer, so that recordings need no queue, and may be submitted in any order.
fn bind_groups(program: &Program, commands: &[Command<'_>]) -> Result<Vec<wgpu::BindGroup>> {
    if commands.is_empty() {
        return Ok(Vec::new());
    }
    let device = &program.sorter.device;
    let stride = PUSH_BYTES.max(program.sorter.limits.min_uniform_buffer_offset_alignment.into());
    let mut words = vec![0; commands.len() * stride as usize / 4];
    for (block, command) in words.chunks_mut(stride as usize / 4).zip(commands) {
        block[..PUSH_WORDS].copy_from_slice(&command.push);
    }
    let uniforms = filled_buffer(device, bytemuck::cast_slice(&words), wgpu::BufferUsages::UNIFORM)?;
    let group = |(command, number): (&Command<'_>, u64)| {
        let entry = |binding, buffer, offset, bytes| wgpu::BindGroupEntry {
            binding,
            resource: wgpu::BindingResource::Buffer(wgpu::BufferBinding {
                buffer,
                offset,
                size: NonZeroU64::new(bytes),
            }),
        };
        let storage = command.pipeline.storage.iter().zip(&command.windows);
        let entries =
            storage.map(|(it, window)| entry(it.binding, &window.buffer, window.offset, window.binding_bytes()));
        let entries: Vec<_> = entries.chain([entry(PUSH_BINDING, &uniforms, number * stride, PUSH_BYTES)]).collect();
        let layout = &command.pipeline.layout;
        device.create_bind_group(&wgpu::BindGroupDescriptor { label: Some("vksort"), layout, entries: &entries })
    };
    Ok(commands.iter().zip(0..).map(group).collect())
}

/// As wgpu's `create_buffer_init`, which would panic on a device that is lost. `bytes` are whole words.
pub(super) fn filled_buffer(device: &wgpu::Device, bytes: &[u8], usage: wgpu::BufferUsages) -> Result<wgpu::Buffer> {
    let size = bytes.len() as u64;
    let buffer =
        device.create_buffer(&wgpu::BufferDescriptor { label: Some("vksort"), size, usage, mapped_at_creation: true });
    let lost = |cause| Error::NoDevice(format!("the device is lost, or out of memory: {cause}"));
    buffer.get_mapped_range_mut(..).map_err(lost)?.copy_from_slice(bytes);
    buffer.unmap();
    Ok(buffer)
}
