//! How a context is to be created.

use crate::{SubgroupChoice, Tuning, TuningProfile};
use std::fmt;

/// Which device a context takes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum DeviceChoice {
    /// A discrete GPU, then an integrated or virtual one, and a software driver if that is all there is.
    #[default]
    Best,
    /// This position in [`devices`](super::devices).
    Index(usize),
    /// The best device whose name contains this text, in any case.
    Name(String),
}

/// Whether to run under `VK_LAYER_KHRONOS_validation`. Asking for it where it is not installed is an error.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ValidationLayer {
    /// No layer.
    #[default]
    Off,
    /// The usual checks, and those of synchronization.
    Synchronization,
    /// The usual checks, and bounds checks inside the shaders. Descriptors are then never pushed.
    GpuAssisted,
}

/// The options of [`Context::with_options`](super::Context::with_options).
#[derive(Clone, Default)]
#[must_use]
pub struct ContextOptions {
    pub(super) device: DeviceChoice,
    pub(super) subgroups: SubgroupChoice,
    pub(super) tuning: Tuning,
    pub(super) profile: Option<TuningProfile>,
    pub(crate) pipeline_statistics: bool,
    pub(super) validation_layer: ValidationLayer,
    pub(super) bare_device: bool,
    pub(super) compute_queue: bool,
    pub(super) entry: Option<ash::Entry>,
}

impl ContextOptions {
    /// Picks the device.
    pub fn with_device(self, device: DeviceChoice) -> Self {
        Self { device, ..self }
    }

    /// Forces native subgroup operations, or shared memory.
    pub fn with_subgroups(self, subgroups: SubgroupChoice) -> Self {
        Self { subgroups, ..self }
    }

    /// Overrides limits and algorithm choices, for tests and measurements.
    pub fn with_tuning(self, tuning: Tuning) -> Self {
        Self { tuning, ..self }
    }

    /// Takes the numbers that `vksort tune` measured on this model of device.
    pub fn with_profile(self, profile: TuningProfile) -> Self {
        Self { profile: Some(profile), ..self }
    }

    /// Turns on the validation layer. [`Context::take_messages`](super::Context::take_messages) gives its findings.
    pub fn with_validation_layer(self, validation_layer: ValidationLayer) -> Self {
        Self { validation_layer, ..self }
    }

    /// Creates a Vulkan 1.1 device with nothing optional enabled.
    pub fn with_bare_device(self, bare_device: bool) -> Self {
        Self { bare_device, ..self }
    }

    /// Prefers a queue family without graphics. On NVIDIA GPUs some sorts run faster there.
    pub fn with_compute_queue(self, compute_queue: bool) -> Self {
        Self { compute_queue, ..self }
    }

    /// Uses this loader instead of the system's.
    pub fn with_entry(self, entry: ash::Entry) -> Self {
        Self { entry: Some(entry), ..self }
    }
}

impl fmt::Debug for ContextOptions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ContextOptions")
            .field("device", &self.device)
            .field("subgroups", &self.subgroups)
            .field("tuning", &self.tuning)
            .field("profile", &self.profile)
            .field("validation_layer", &self.validation_layer)
            .field("bare_device", &self.bare_device)
            .field("compute_queue", &self.compute_queue)
            .finish_non_exhaustive()
    }
}
