//! What the programs share. Each reports to the element `report` of its page, and at its end sets `data-verdict` there.

pub mod stopwatch;

use anyhow::Result;
use wgpu::util::DeviceExt;
use wgpu::{Buffer, BufferUsages, Device, Queue};

/// A policy to take in place of the one for software drivers, which SwiftShader would get.
#[derive(Clone, Copy)]
pub enum Family {
    /// What a browser gets on a GPU.
    Generic = 0,
    /// A GPU's algorithms, on tiles so small that a few thousand keys reach every boundary.
    Tiny = 7,
}

impl Family {
    /// The tuning that selects it.
    pub fn tuning(self) -> Result<vksort::Tuning> {
        Ok(vksort::Tuning::default().set("family", self as u32)?.clone())
    }
}

/// Starts a program. A panic fails it too.
pub fn run(program: impl Future<Output = Result<()>> + 'static) {
    std::panic::set_hook(Box::new(|panic| {
        console_error_panic_hook::hook(panic);
        fail(&panic.to_string());
    }));
    wasm_bindgen_futures::spawn_local(async {
        match program.await {
            Ok(()) => conclude("passed"),
            Err(cause) => fail(&format!("{cause:#}")),
        }
    });
}

/// Adds a line to the report.
pub fn say(line: &str) {
    web_sys::console::log_1(&line.into());
    report().append_with_str_2(line, "\n").expect("an element takes text");
}

/// The page's query string, without its question mark.
pub fn query() -> String {
    window().location().search().unwrap_or_default().trim_start_matches('?').into()
}

/// The page's window.
pub fn window() -> web_sys::Window {
    web_sys::window().expect("this runs in a page")
}

/// A device with no features, at WebGPU's default limits.
pub async fn default_device() -> Result<(Device, Queue)> {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
    Ok(instance.request_adapter(&Default::default()).await?.request_device(&Default::default()).await?)
}

/// A storage buffer that holds the words.
pub fn upload(device: &Device, words: &[u32]) -> Buffer {
    let (contents, usage) = (bytemuck::cast_slice(words), BufferUsages::STORAGE | BufferUsages::COPY_SRC);
    device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage })
}

/// The buffer's words, once all submitted work is done.
pub async fn download(device: &Device, queue: &Queue, buffer: &Buffer) -> Result<Vec<u32>> {
    let (size, usage) = (buffer.size(), BufferUsages::MAP_READ | BufferUsages::COPY_DST);
    let copy = device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false });
    let mut encoder = device.create_command_encoder(&Default::default());
    encoder.copy_buffer_to_buffer(buffer, 0, &copy, 0, size);
    queue.submit([encoder.finish()]);
    let (sender, mapped) = futures_channel::oneshot::channel();
    copy.map_async(wgpu::MapMode::Read, .., |result| _ = sender.send(result));
    mapped.await??;
    Ok(bytemuck::pod_collect_to_vec(&copy.get_mapped_range(..)?))
}

fn report() -> web_sys::Element {
    window().document().and_then(|page| page.get_element_by_id("report")).expect("index.html has a report")
}

fn fail(cause: &str) {
    say(cause);
    conclude("failed");
}

fn conclude(verdict: &str) {
    report().set_attribute("data-verdict", verdict).expect("the name is valid");
}
