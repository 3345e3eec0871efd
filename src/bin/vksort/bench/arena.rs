//! The buffers that all cases share. They only grow, and keep an input for as long as cases ask for it.

use super::case::Case;
use super::check::Outcome;
use super::input::{Bounds, Input};
use super::mapped::Mapped;
use anyhow::Result;
use rayon::prelude::*;
use vksort::ash::vk;
use vksort::headless::{Buffer, Context};
use vksort::{BufferRange, Buffers, CountSource, Destination, Layout, Payload, Segments, SortDesc};

/// Fills what a sort must write, so that an earlier result cannot pass for its own.
const POISON: u32 = 0xDEAD_BEEF;

/// A GPU buffer, of which the present case uses the first words.
#[derive(Default)]
struct Slot {
    buffer: Option<Buffer<u32>>,
    words: usize,
}

impl Slot {
    /// Returns whether the contents were lost.
    fn resize(&mut self, context: &Context, words: usize) -> Result<bool> {
        let grows = self.buffer.as_ref().is_none_or(|buffer| buffer.len() < words);
        if grows {
            *self = Self::default();
            self.buffer = Some(context.buffer(words.max(1))?);
        }
        self.words = words;
        Ok(grows)
    }

    fn handle(&self) -> vk::Buffer {
        self.buffer.as_ref().map_or(vk::Buffer::null(), Buffer::handle)
    }

    fn range(&self) -> BufferRange {
        BufferRange::new(self.handle(), 0, self.words as u64 * 4)
    }
}

pub struct Arena<'a> {
    context: &'a Context,
    /// What `host_input` and `pristine_keys` hold.
    input: Option<Input>,
    /// What `host_offsets` and `offsets` were drawn from, and for how many keys.
    segments: Option<(Bounds, u32)>,
    desc: SortDesc,
    key_count: usize,
    host_input: Mapped<'a>,
    host_offsets: Vec<u32>,
    host_keys: Mapped<'a>,
    host_values: Mapped<'a>,
    pristine_keys: Slot,
    /// 0, 1, 2, ...
    pristine_values: Slot,
    keys: Slot,
    keys_out: Slot,
    /// Values or indices.
    values: Slot,
    offsets: Option<Buffer<u32>>,
    count: Option<Buffer<u32>>,
    scratch: Slot,
}

impl<'a> Arena<'a> {
    pub fn new(context: &'a Context) -> Self {
        Self {
            context,
            input: None,
            segments: None,
            desc: SortDesc::new(0, vksort::KeyType::U32),
            key_count: 0,
            host_input: Mapped::empty(context),
            host_offsets: Vec::new(),
            host_keys: Mapped::empty(context),
            host_values: Mapped::empty(context),
            pristine_keys: Slot::default(),
            pristine_values: Slot::default(),
            keys: Slot::default(),
            keys_out: Slot::default(),
            values: Slot::default(),
            offsets: None,
            count: None,
            scratch: Slot::default(),
        }
    }

    /// Puts a case's input on the GPU, and returns its complete description.
    pub fn load(&mut self, case: &Case) -> Result<SortDesc> {
        self.desc = case.desc;
        self.key_count = case.keys as usize;
        self.load_keys(case.input())?;
        if case.desc.payload() == Payload::Values32 {
            self.load_values()?;
        }
        if let Some(bounds) = &case.segments {
            self.load_offsets(bounds, case.keys)?;
            self.desc = case.desc.with_layout(Layout::Segments(Segments::offsets(self.host_offsets.len() as u32 - 1)));
        }
        self.count = match case.desc.count_source() {
            CountSource::Gpu => Some(self.context.upload(&[case.keys])?),
            _ => None,
        };
        let (input, outputs) = (case.input(), self.desc.output_len() as usize);
        self.keys.resize(self.context, input.words_for(self.desc.capacity() as usize))?;
        self.keys_out.resize(self.context, if self.has_keys_out() { input.words_for(outputs) } else { 0 })?;
        let has_values = matches!(case.desc.payload(), Payload::Values32 | Payload::Indices);
        self.values.resize(self.context, if has_values { outputs } else { 0 })?;
        Ok(self.desc)
    }

    fn load_keys(&mut self, input: Input) -> Result<()> {
        if self.input.take().as_ref() != Some(&input) {
            let words = input.words();
            self.pristine_keys.resize(self.context, words)?;
            self.host_input.reserve(words)?;
            input.fill(&mut self.host_input.words_mut()[..words]);
            self.transfer(self.host_input.handle(), self.pristine_keys.handle(), words)?;
        }
        self.input = Some(input);
        Ok(())
    }

    fn load_values(&mut self) -> Result<()> {
        self.host_values.reserve(self.key_count)?;
        if self.pristine_values.resize(self.context, self.key_count)? {
            let values = &mut self.host_values.words_mut()[..self.key_count];
            values.par_iter_mut().enumerate().for_each(|(position, value)| *value = position as u32);
            self.transfer(self.host_values.handle(), self.pristine_values.handle(), self.key_count)?;
        }
        Ok(())
    }

    fn load_offsets(&mut self, bounds: &Bounds, keys: u32) -> Result<()> {
        let wanted = Some((bounds.clone(), keys));
        if self.segments.take() != wanted {
            self.host_offsets = bounds.offsets(keys);
            self.offsets = Some(self.context.upload(&self.host_offsets)?);
        }
        self.segments = wanted;
        Ok(())
    }

    fn is_in_place(&self) -> bool {
        self.desc.destination() == Destination::InPlace
    }

    fn has_keys_out(&self) -> bool {
        self.desc.destination() == Destination::Output
    }

    /// The buffer of the keys, and the one that they are sorted into.
    pub fn key_buffers(&self) -> [vk::Buffer; 2] {
        [self.keys.handle(), if self.is_in_place() { &self.keys } else { &self.keys_out }.handle()]
    }

    /// The buffer of the keys, and that of their values or indices.
    pub fn pair_buffers(&self) -> [vk::Buffer; 2] {
        [self.keys.handle(), self.values.handle()]
    }

    pub fn key_range(&self) -> BufferRange {
        self.keys.range()
    }

    /// The ranges for the loaded case.
    pub fn buffers(&mut self, scratch_bytes: u64) -> Result<Buffers> {
        let mut buffers = Buffers::new(self.keys.range());
        if scratch_bytes > 0 {
            self.scratch.resize(self.context, scratch_bytes.div_ceil(4) as usize)?;
            buffers = buffers.with_scratch(self.scratch.range());
        }
        if self.has_keys_out() {
            buffers = buffers.with_keys_out(self.keys_out.range());
        }
        if let (Layout::Segments(_), Some(offsets)) = (self.desc.layout(), &self.offsets) {
            buffers = buffers.with_segment_offsets(offsets.range());
        }
        if let Some(count) = &self.count {
            buffers = buffers.with_count(count.range());
        }
        Ok(match self.desc.payload() {
            Payload::Values32 => buffers.with_values(self.values.range()),
            Payload::Indices => buffers.with_indices(self.values.range()),
            _ => buffers,
        })
    }

    /// Records copies of the unsorted input, and with `poison`, fills of the outputs.
    ///
    /// # Safety
    /// `commands` is recording, and completes before the next `load`. The caller places barriers on both sides.
    pub unsafe fn record_restore(&self, commands: vk::CommandBuffer, poison: bool) {
        let restores_values = self.desc.payload() == Payload::Values32;
        let outputs = [Some(&self.keys_out), (!restores_values).then_some(&self.values)];
        // SAFETY: `load` sized every buffer, and no two of these commands touch the same one.
        unsafe {
            for slot in outputs.into_iter().flatten().filter(|slot| poison && slot.words > 0) {
                self.context.device().cmd_fill_buffer(commands, slot.handle(), 0, slot.words as u64 * 4, POISON);
            }
            if restores_values {
                self.record_copy(commands, self.pristine_values.handle(), self.values.handle(), self.key_count);
            }
            self.record_copy(commands, self.pristine_keys.handle(), self.keys.handle(), self.pristine_keys.words);
        }
    }

    /// Fetches the result of the last run.
    pub fn download(&mut self) -> Result<Outcome<'_>> {
        let input_words = self.pristine_keys.words;
        let key_words = if self.is_in_place() { input_words } else { self.keys_out.words };
        let value_words = if self.is_in_place() { self.values.words.min(self.key_count) } else { self.values.words };
        self.host_keys.reserve(key_words)?;
        self.host_values.reserve(value_words)?;
        if key_words > 0 {
            self.transfer(self.key_buffers()[1], self.host_keys.handle(), key_words)?;
        }
        if value_words > 0 {
            self.transfer(self.values.handle(), self.host_values.handle(), value_words)?;
        }
        Ok(Outcome {
            key_count: self.key_count,
            input: &self.host_input.words()[..input_words],
            offsets: &self.host_offsets,
            keys: &self.host_keys.words()[..key_words],
            values: &self.host_values.words()[..value_words],
        })
    }

    fn transfer(&self, from: vk::Buffer, to: vk::Buffer, words: usize) -> Result<()> {
        // SAFETY: callers pass live buffers of at least that size, and `submit` waits between full barriers.
        unsafe {
            Ok(self.context.submit(|commands| {
                self.record_copy(commands, from, to, words);
                Ok(())
            })?)
        }
    }

    /// # Safety
    /// `commands` is recording, `words` is not 0, and both buffers hold that many.
    unsafe fn record_copy(&self, commands: vk::CommandBuffer, from: vk::Buffer, to: vk::Buffer, words: usize) {
        let region = vk::BufferCopy::default().size(words as u64 * 4);
        // SAFETY: the caller's obligations.
        unsafe { self.context.device().cmd_copy_buffer(commands, from, to, &[region]) }
    }
}
