//! Named values that print as text or as JSON, so that the two always say the same.

use super::requirement::Feature;
use clap::ValueEnum;
use serde_json::Value;
use std::fmt;
use vksort::ash::vk;
use vksort::headless::{Context, DeviceInfo};
use vksort::workbench::{self, Origin};

#[derive(Default)]
pub struct Facts(Vec<(&'static str, Value)>);

impl Facts {
    pub fn add(&mut self, name: &'static str, value: impl Into<Value>) {
        self.0.push((name, value.into()));
    }

    pub fn of_device(info: &DeviceInfo, is_selected: bool) -> Self {
        let version = info.api_version();
        let parts = [vk::api_version_major, vk::api_version_minor, vk::api_version_patch];
        let mut facts = Self::default();
        facts.add("index", info.index());
        facts.add("name", info.name());
        facts.add("selected", is_selected);
        facts.add("type", format!("{:?}", info.device_type()).to_lowercase());
        facts.add("vulkan", parts.map(|part| part(version).to_string()).join("."));
        facts
    }

    pub fn add_capabilities(&mut self, context: &Context) {
        let (device, path) = (context.sorter().capabilities(), context.sorter().subgroup_path());
        let operations = (0..u32::BITS).map(|bit| vk::SubgroupFeatureFlags::from_raw(1 << bit));
        let operations = operations.filter(|&operation| device.subgroup_operations().contains(operation));
        let features = Feature::value_variants().iter().filter(|feature| feature.check(context).is_ok());
        self.add("vendor_and_device_id", format!("{:04x}:{:04x}", device.vendor_id(), device.device_id()));
        self.add("driver", Some(workbench::driver(device)).filter(|driver| !driver.is_empty()));
        self.add("driver_version", device.driver_version());
        self.add("subgroup_size", device.subgroup_size());
        self.add("subgroup_size_range", device.subgroup_size_range().map(<[u32; 2]>::from));
        self.add("probed_subgroup_size", context.probed_width().lanes());
        self.add("subgroup_operations", operations.map(|name| format!("{name:?}").to_lowercase()).collect::<Value>());
        self.add("float_atomic_add", device.supported_features().float_atomic_add);
        self.add("max_invocations", device.max_invocations());
        self.add("shared_bytes", device.shared_bytes());
        self.add("max_groups", device.max_groups());
        self.add("max_storage_buffers", device.max_storage_buffers());
        self.add("max_binding_bytes", device.max_binding_bytes());
        self.add("offset_alignment", device.offset_alignment());
        self.add("features", features.map(|feature| feature.name()).collect::<Value>());
        self.add("path", if path.is_native() { "subgroups" } else { "shared memory" });
        self.add("path_lanes", path.lanes());
        self.add("path_reason", path.reason());
        self.add_policy(workbench::origin(context.sorter()), device.name());
    }

    fn add_policy(&mut self, Origin { family, has_profile, measured_on, overridden, ignored }: Origin, device: &str) {
        let measured_on = if has_profile { Some(device) } else { measured_on };
        self.add("policy", if has_profile { "profile".into() } else { family });
        self.add("policy_measured", measured_on.is_some());
        if let Some(name) = measured_on {
            self.add("policy_measured_on", name);
        }
        if !overridden.is_empty() {
            self.add("policy_overridden", overridden);
        }
        if !ignored.is_empty() {
            self.add("profile_ignored", ignored);
        }
    }

    /// The heading above has the index and the name.
    fn shown(&self) -> impl Iterator<Item = (String, String)> {
        let shown = self.0.iter().filter(|(name, _)| !["index", "name"].contains(name));
        shown.map(|(name, value)| (name.replace('_', " "), text(value)))
    }

    pub fn to_markdown(&self) -> String {
        let rows = self.shown().map(|(name, value)| format!("| {name} | {} |\n", value.replace('|', "\\|")));
        format!("| Fact | Value |\n|---|---|\n{}", rows.collect::<String>())
    }

    pub fn to_json(&self) -> Value {
        self.0.iter().cloned().collect()
    }
}

impl fmt::Display for Facts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.shown().try_for_each(|(name, value)| writeln!(f, "  {name:22}{value}"))
    }
}

fn text(value: &Value) -> String {
    match value {
        Value::Null => "unknown".into(),
        Value::Bool(yes) => if *yes { "yes" } else { "no" }.into(),
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(text).collect::<Vec<_>>().join(", "),
        Value::Object(items) => {
            items.iter().map(|(name, value)| format!("{name} {}", text(value))).collect::<Vec<_>>().join(", ")
        }
        other => other.to_string(),
    }
}
