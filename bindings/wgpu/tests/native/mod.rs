//! The tests that run outside a browser, on the first Vulkan device.

mod errors;
mod frames;
mod full_size;
mod sorts;

use crate::api::{self, wgpu};
use crate::cases::{self, Gpu};
use pollster::block_on;
use std::sync::{LazyLock, Mutex};
use vksort::Tuning;
use vksort::oracle::case::Case;

static INSTANCE: LazyLock<wgpu::Instance> = LazyLock::new(|| {
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
    descriptor.backends = wgpu::Backends::VULKAN;
    // Older validation layers reject the WGSL source that the flag DEBUG embeds in shaders. The flag VALIDATION would
    // load the layer for every test, where `tools/check-crates.sh` does so for a few.
    descriptor.flags.remove(wgpu::InstanceFlags::DEBUG | wgpu::InstanceFlags::VALIDATION);
    wgpu::Instance::new(descriptor)
});

fn adapter() -> wgpu::Adapter {
    // Some loaders cannot list their devices on two threads at once.
    static LISTING: Mutex<()> = Mutex::new(());
    let _alone = LISTING.lock();
    let options =
        wgpu::RequestAdapterOptions { power_preference: wgpu::PowerPreference::HighPerformance, ..Default::default() };
    block_on(INSTANCE.request_adapter(&options)).expect("a Vulkan device")
}

fn device(required_features: wgpu::Features, required_limits: wgpu::Limits) -> (wgpu::Device, wgpu::Queue) {
    let descriptor = wgpu::DeviceDescriptor { required_features, required_limits, ..Default::default() };
    block_on(adapter().request_device(&descriptor)).unwrap()
}

#[derive(Clone, Copy, Debug)]
enum Setup {
    /// WebGPU's default limits, and no features.
    Default,
    /// The same, with the shaders and the run-time checks of a browser.
    Browser,
    /// What `recommend` asks for.
    Recommended,
}

fn gpu(setup: Setup, settings: &[(&str, u32)]) -> Gpu {
    let mut tuning = Tuning::default();
    settings.iter().for_each(|&(name, value)| _ = tuning.set(name, value).unwrap());
    let wanted = api::recommend(&adapter());
    let (device, queue) = match setup {
        Setup::Recommended => device(wanted.features, wanted.limits),
        _ => device(wgpu::Features::empty(), wgpu::Limits::default()),
    };
    let sorter = match setup {
        Setup::Browser => api::Sorter::like_a_browser(&device, &tuning),
        _ => api::Sorter::with_tuning(&device, &tuning),
    };
    Gpu { sorter: sorter.unwrap(), device, queue }
}

/// Shared by the tests that count neither pipelines nor scratch, so that each kernel is compiled once.
static PLAIN: LazyLock<Gpu> = LazyLock::new(|| gpu(Setup::Default, &[]));

#[track_caller]
fn expect_right(outcome: impl Future<Output = anyhow::Result<()>>) {
    block_on(outcome).unwrap_or_else(|error| panic!("{error:?}"));
}

#[track_caller]
fn check_all(gpu: &Gpu, cases: impl IntoIterator<Item = Case>) {
    for case in cases {
        expect_right(cases::check(gpu, &case));
    }
}
