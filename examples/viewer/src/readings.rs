//! Brings the sort's time and the count of splats in view back to the CPU, without ever waiting for them.

use crate::resources::buffer;
use anyhow::Result;
use bytemuck::{Pod, Zeroable};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;
use web_time::Instant;
use wgpu::{Buffer, BufferUsages};

/// Browsers round timestamps, so one frame's time says little.
const WEIGHT_OF_NEW_TIME: f64 = 0.1;
const LONGEST_USUAL_DELAY: Duration = Duration::from_millis(100);
const TICKS_BYTES: u64 = size_of::<[u64; 2]>() as u64;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Download {
    ticks: [u64; 2],
    count_in_view: u32,
    padding: u32,
}

struct Timer {
    queries: wgpu::QuerySet,
    ticks: Buffer,
}

struct Request {
    mapped: Receiver<Result<(), wgpu::BufferAsyncError>>,
    is_timed: bool,
    made_at: Instant,
}

pub struct Readings {
    pub count_in_view: Option<u32>,
    /// A moving average.
    pub sort_milliseconds: Option<f64>,
    timer: Option<Timer>,
    download: Buffer,
    request: Option<Request>,
}

impl Readings {
    pub fn new(device: &wgpu::Device) -> Self {
        let queries = wgpu::QuerySetDescriptor { label: Some("sort"), ty: wgpu::QueryType::Timestamp, count: 2 };
        let timer = device.features().contains(wgpu::Features::TIMESTAMP_QUERY).then(|| Timer {
            queries: device.create_query_set(&queries),
            ticks: buffer(device, "ticks", TICKS_BYTES, BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC),
        });
        let usage = BufferUsages::MAP_READ | BufferUsages::COPY_DST;
        let download = buffer(device, "readings", size_of::<Download>() as u64, usage);
        Self { count_in_view: None, sort_milliseconds: None, timer, download, request: None }
    }

    /// `None` on a device without timestamp queries.
    pub fn timestamp_writes(&self) -> Option<wgpu::ComputePassTimestampWrites<'_>> {
        self.timer.as_ref().map(|timer| wgpu::ComputePassTimestampWrites {
            query_set: &timer.queries,
            beginning_of_pass_write_index: Some(0),
            end_of_pass_write_index: Some(1),
        })
    }

    /// Asks for this frame's readings, unless an earlier frame's are still on their way.
    pub fn request(&mut self, encoder: &mut wgpu::CommandEncoder, count: wgpu::BufferSlice, has_sorted: bool) {
        if self.request.is_some() {
            return;
        }
        let timer = self.timer.as_ref().filter(|_| has_sorted);
        if let Some(timer) = timer {
            encoder.resolve_query_set(&timer.queries, 0..2, &timer.ticks, 0);
            encoder.copy_buffer_to_buffer(&timer.ticks, 0, &self.download, 0, TICKS_BYTES);
        }
        encoder.copy_buffer_to_buffer(count.buffer(), count.offset(), &self.download, TICKS_BYTES, 4);
        let (sender, mapped) = channel();
        encoder.map_buffer_on_submit(&self.download, wgpu::MapMode::Read, .., move |result| _ = sender.send(result));
        self.request = Some(Request { mapped, is_timed: timer.is_some(), made_at: Instant::now() });
    }

    pub fn are_overdue(&self) -> bool {
        self.request.as_ref().is_some_and(|request| request.made_at.elapsed() > LONGEST_USUAL_DELAY)
    }

    /// Takes the readings that have arrived.
    pub fn collect(&mut self, queue: &wgpu::Queue) -> Result<()> {
        let Some(request) = &self.request else { return Ok(()) };
        let Ok(mapped) = request.mapped.try_recv() else { return Ok(()) };
        mapped?;
        let download: Download = bytemuck::pod_read_unaligned(&self.download.get_mapped_range(..)?);
        self.download.unmap();
        self.count_in_view = Some(download.count_in_view);
        // A GPU's clock may start again between two timestamps.
        if let Some(ticks) = download.ticks[1].checked_sub(download.ticks[0]).filter(|_| request.is_timed) {
            let time = ticks as f64 * f64::from(queue.get_timestamp_period()) / 1e6;
            let average = self.sort_milliseconds.get_or_insert(time);
            *average += WEIGHT_OF_NEW_TIME * (time - *average);
        }
        self.request = None;
        Ok(())
    }
}
