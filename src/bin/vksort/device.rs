//! The options that every command shares: which device, and how to use it.

use anyhow::{Context as _, Result, ensure};
use clap::Args;
use clap::builder::{PathBufValueParser, TypedValueParser};
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use vksort::headless::{Context, ContextOptions, DeviceChoice};
use vksort::{SubgroupChoice, Tuning, TuningProfile};

/// A thousand times what a profile needs.
const MOST_PROFILE_BYTES: u64 = 1 << 20;

#[derive(Args)]
#[command(next_help_heading = "Device")]
pub struct DeviceArgs {
    /// Part of a device's name, or its index in `vksort probe` [default: the fastest kind present]
    #[arg(long, global = true, value_name = "NAME|INDEX", value_parser = parse_device)]
    pub device: Option<DeviceChoice>,

    /// Use shared memory in place of subgroup operations
    #[arg(long, global = true)]
    no_subgroups: bool,

    /// Use the numbers that `vksort tune` stored in this file
    #[arg(long, global = true, value_name = "FILE", value_parser = PathBufValueParser::new().try_map(read_profile))]
    profile: Option<ProfileFile>,

    /// Change fields of the policy, or lower the device's limits. Repeat it for `bench` to compare; `default` changes nothing
    #[arg(long, global = true, value_name = "NAME=VALUE,...", value_parser = parse_variant)]
    pub tune: Vec<Variant>,
}

#[derive(Clone)]
struct ProfileFile {
    path: PathBuf,
    contents: TuningProfile,
}

/// One `--tune`.
#[derive(Clone, Default)]
pub struct Variant {
    pub label: String,
    pub tuning: Tuning,
}

impl DeviceArgs {
    /// Options for a command that runs with one tuning.
    pub fn options(&self) -> Result<ContextOptions> {
        ensure!(self.tune.len() <= 1, "only bench takes --tune more than once: join the settings with commas");
        Ok(self.untuned_options().with_tuning(self.first_tuning()))
    }

    /// Options for a device other than the selected one, which the profile is not for.
    pub fn options_for_other(&self, index: usize) -> ContextOptions {
        self.plain_options().with_tuning(self.first_tuning()).with_device(DeviceChoice::Index(index))
    }

    pub fn first_tuning(&self) -> Tuning {
        self.tune.first().cloned().unwrap_or_default().tuning
    }

    pub fn untuned_options(&self) -> ContextOptions {
        self.profile.iter().map(|file| file.contents.clone()).fold(self.plain_options(), ContextOptions::with_profile)
    }

    pub fn profile_path(&self) -> Option<&Path> {
        self.profile.as_ref().map(|file| file.path.as_path())
    }

    fn plain_options(&self) -> ContextOptions {
        let subgroups = if self.no_subgroups { SubgroupChoice::SharedMemory } else { SubgroupChoice::Auto };
        ContextOptions::default()
            .with_device(self.device.clone().unwrap_or(DeviceChoice::Best))
            .with_subgroups(subgroups)
    }
}

pub fn open(options: &ContextOptions) -> Result<Context> {
    Context::with_options(options).context("cannot open a Vulkan device")
}

pub fn is_gpu(context: &Context) -> bool {
    context.device_info().device_type() != vksort::ash::vk::PhysicalDeviceType::CPU
}

fn read_profile(path: PathBuf) -> Result<ProfileFile> {
    let mut contents = Vec::new();
    File::open(&path)?.take(MOST_PROFILE_BYTES + 1).read_to_end(&mut contents)?;
    ensure!(contents.len() as u64 <= MOST_PROFILE_BYTES, "this is not a profile: it is longer than a MiB");
    // This follows a byte order mark, such as that of the UTF-16 which `>` writes in Windows PowerShell.
    let (text, ..) = encoding_rs::UTF_8.decode(&contents);
    Ok(ProfileFile { path, contents: TuningProfile::parse(text.as_bytes())? })
}

fn parse_device(text: &str) -> Result<DeviceChoice> {
    ensure!(!text.is_empty(), "give a name or an index");
    Ok(text.parse().map_or_else(|_| DeviceChoice::Name(text.into()), DeviceChoice::Index))
}

fn parse_variant(text: &str) -> Result<Variant> {
    let mut tuning = Tuning::default();
    for setting in text.split(',').filter(|&setting| setting != "default") {
        let (name, value) = setting.split_once('=').with_context(|| format!("'{setting}' is not NAME=VALUE"))?;
        tuning.set(name, value.parse().with_context(|| format!("'{value}' is not a whole number"))?)?;
    }
    Ok(Variant { label: text.replace(',', " "), tuning })
}
