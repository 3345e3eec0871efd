//! Lists the physical devices and picks one.

use super::instance::{INSTALL_ADVICE, Instance};
use super::options::{ContextOptions, DeviceChoice};
use crate::capabilities::report::device_name;
use crate::error::{Error, Result, failed};
use ash::vk;

/// A device that a [`Context`](super::Context) could be created on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DeviceInfo {
    index: usize,
    name: String,
    device_type: vk::PhysicalDeviceType,
    api_version: u32,
}

impl DeviceInfo {
    /// The number for [`DeviceChoice::Index`].
    pub fn index(&self) -> usize {
        self.index
    }

    /// The device's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Discrete, integrated, CPU and so on.
    pub fn device_type(&self) -> vk::PhysicalDeviceType {
        self.device_type
    }

    /// The newest Vulkan version that the device supports.
    pub fn api_version(&self) -> u32 {
        self.api_version
    }

    /// Lower is better.
    fn rank(&self) -> (bool, usize) {
        use vk::PhysicalDeviceType as Type;
        let order = [Type::DISCRETE_GPU, Type::INTEGRATED_GPU, Type::VIRTUAL_GPU, Type::OTHER];
        let position = order.iter().position(|&kind| kind == self.device_type);
        (self.api_version < vk::API_VERSION_1_1, position.unwrap_or(order.len()))
    }
}

/// Lists the Vulkan devices. If there is none, the error says what to install.
pub fn devices() -> Result<Vec<DeviceInfo>> {
    Ok(list(&Instance::new(&ContextOptions::default())?)?.into_iter().map(|(_, info)| info).collect())
}

pub(super) fn select(instance: &Instance, choice: &DeviceChoice) -> Result<(vk::PhysicalDevice, DeviceInfo)> {
    let all = list(instance)?;
    let matches = |info: &DeviceInfo| match choice {
        DeviceChoice::Best => true,
        DeviceChoice::Index(index) => info.index == *index,
        DeviceChoice::Name(name) => info.name.to_lowercase().contains(&name.to_lowercase()),
    };
    all.iter().filter(|(_, info)| matches(info)).min_by_key(|(_, info)| info.rank()).cloned().ok_or_else(|| {
        let wanted = match choice {
            DeviceChoice::Index(index) => format!("has the index {index}"),
            DeviceChoice::Name(name) => format!("has \"{name}\" in its name"),
            DeviceChoice::Best => "is usable".into(),
        };
        let known: Vec<_> = all.iter().map(|(_, info)| format!("{}: {}", info.index, info.name)).collect();
        Error::NoDevice(format!("no Vulkan device {wanted}; choose one of {}", known.join("; ")))
    })
}

fn list(instance: &Instance) -> Result<Vec<(vk::PhysicalDevice, DeviceInfo)>> {
    // SAFETY: the instance is alive.
    let handles = match unsafe { instance.raw.enumerate_physical_devices() } {
        // What the loader returns when drivers are installed and none of them finds hardware.
        Err(vk::Result::ERROR_INITIALIZATION_FAILED) => Vec::new(),
        handles => handles.map_err(failed("vkEnumeratePhysicalDevices"))?,
    };
    if handles.is_empty() {
        return Err(Error::NoDevice(format!("no Vulkan device was found: {INSTALL_ADVICE}")));
    }
    let describe = |(index, handle)| {
        // SAFETY: the handle came from this instance.
        let properties = unsafe { instance.raw.get_physical_device_properties(handle) };
        let vk::PhysicalDeviceProperties { device_type, api_version, .. } = properties;
        (handle, DeviceInfo { index, name: device_name(&properties), device_type, api_version })
    };
    Ok(handles.into_iter().enumerate().map(describe).collect())
}
