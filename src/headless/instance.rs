//! A Vulkan instance, and the messages of its validation layer.

use super::options::{ContextOptions, ValidationLayer};
use crate::capabilities::report::extension_names;
use crate::context::lock;
use crate::error::{Error, Result, failed};
use ash::{ext, khr, vk};
use std::ffi::{CStr, c_void};
use std::sync::{Arc, Mutex, OnceLock};

const VALIDATION_LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";
pub(super) const INSTALL_ADVICE: &str = "install your GPU's Vulkan driver, or for a software one on Debian or Ubuntu, \
                                         the packages libvulkan1 and mesa-vulkan-drivers";

type Messages = Mutex<Vec<String>>;

pub(super) struct Instance {
    pub entry: ash::Entry,
    pub raw: ash::Instance,
    pub api_version: u32,
    messenger: Option<(ext::debug_utils::Instance, vk::DebugUtilsMessengerEXT)>,
    messages: Arc<Messages>,
}

impl Instance {
    pub fn new(options: &ContextOptions) -> Result<Self> {
        let entry = options.entry.clone().map_or_else(system_loader, Ok)?;
        // SAFETY: the call has no preconditions.
        let newest = unsafe { entry.try_enumerate_instance_version() }.map_err(failed("vkEnumerateInstanceVersion"))?;
        let Some(newest) = newest.filter(|&version| version >= vk::API_VERSION_1_1) else {
            return Err(Error::NoDevice("the Vulkan loader has only version 1.0: update it to 1.1 or later".into()));
        };
        let api_version = if options.bare_device { vk::API_VERSION_1_1 } else { newest.min(vk::API_VERSION_1_3) };
        let raw = create(&entry, api_version, options.validation_layer)?;
        let mut instance = Self { entry, raw, api_version, messenger: None, messages: Arc::default() };
        if options.validation_layer != ValidationLayer::Off {
            instance.listen()?;
        }
        Ok(instance)
    }

    pub fn take_messages(&self) -> Vec<String> {
        std::mem::take(&mut lock(&self.messages))
    }

    fn listen(&mut self) -> Result<()> {
        use vk::{DebugUtilsMessageSeverityFlagsEXT as Severity, DebugUtilsMessageTypeFlagsEXT as Type};
        let functions = ext::debug_utils::Instance::new(&self.entry, &self.raw);
        let info = vk::DebugUtilsMessengerCreateInfoEXT::default()
            .message_severity(Severity::WARNING | Severity::ERROR)
            .message_type(Type::VALIDATION | Type::PERFORMANCE)
            .pfn_user_callback(Some(keep_message))
            .user_data(Arc::as_ptr(&self.messages).cast_mut().cast());
        // SAFETY: the extension comes with the layer, and `messages` outlives the messenger.
        let messenger = unsafe { functions.create_debug_utils_messenger(&info, None) };
        self.messenger = Some((functions, messenger.map_err(failed("vkCreateDebugUtilsMessengerEXT"))?));
        Ok(())
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: a device made from this instance owns it, so none is left.
        unsafe {
            if let Some((functions, messenger)) = &self.messenger {
                functions.destroy_debug_utils_messenger(*messenger, None);
            }
            self.raw.destroy_instance(None);
        }
    }
}

/// Loaded once and kept, because unloading it while a driver's threads wind down can crash.
fn system_loader() -> Result<ash::Entry> {
    static LOADER: OnceLock<Result<ash::Entry>> = OnceLock::new();
    let missing = |error| Error::NoDevice(format!("no Vulkan loader was found ({error}): {INSTALL_ADVICE}"));
    // SAFETY: the library is the system's Vulkan loader, and is never unloaded.
    LOADER.get_or_init(|| unsafe { ash::Entry::load() }.map_err(missing)).clone()
}

fn create(entry: &ash::Entry, api_version: u32, layer: ValidationLayer) -> Result<ash::Instance> {
    let application = vk::ApplicationInfo::default().engine_name(c"vksort").api_version(api_version);
    let mut info = vk::InstanceCreateInfo::default().application_info(&application);
    let mut extensions = Vec::new();
    // MoltenVK is hidden without this.
    if has_extension(entry, None, khr::portability_enumeration::NAME)? {
        extensions.push(khr::portability_enumeration::NAME.as_ptr());
        info.flags = vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR;
    }
    let checks: &[_] = match layer {
        ValidationLayer::Off => &[],
        ValidationLayer::Synchronization => &[vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION],
        ValidationLayer::GpuAssisted => &[vk::ValidationFeatureEnableEXT::GPU_ASSISTED],
    };
    let mut checks = vk::ValidationFeaturesEXT::default().enabled_validation_features(checks);
    // Newer layers ignore what shaders read and write unless they are told otherwise.
    let shader_accesses = [vk::LayerSettingEXT {
        value_count: 1,
        p_values: std::ptr::from_ref(&vk::TRUE).cast(),
        ..vk::LayerSettingEXT::default()
            .layer_name(VALIDATION_LAYER)
            .setting_name(c"syncval_shader_accesses_heuristic")
            .ty(vk::LayerSettingTypeEXT::BOOL32)
    }];
    let mut settings = vk::LayerSettingsCreateInfoEXT::default().settings(&shader_accesses);
    let layers = [VALIDATION_LAYER.as_ptr()];
    if layer != ValidationLayer::Off {
        extensions.extend([ext::debug_utils::NAME.as_ptr(), ext::validation_features::NAME.as_ptr()]);
        info = info.enabled_layer_names(&layers).push_next(&mut checks);
        if has_extension(entry, Some(VALIDATION_LAYER), ext::layer_settings::NAME)? {
            // The layer reads this without the extension, which older loaders would refuse to enable.
            info = info.push_next(&mut settings);
        }
    }
    // SAFETY: everything that `info` points to outlives the call.
    unsafe { entry.create_instance(&info.enabled_extension_names(&extensions), None) }
        .map_err(explained("vkCreateInstance"))
}

fn has_extension(entry: &ash::Entry, layer: Option<&CStr>, extension: &CStr) -> Result<bool> {
    // SAFETY: the call has no preconditions.
    let available = unsafe { entry.enumerate_instance_extension_properties(layer) };
    let available = available.map_err(explained("vkEnumerateInstanceExtensionProperties"))?;
    Ok(extension_names(&available).iter().any(|name| name.as_c_str() == extension))
}

/// As `failed`, with advice where something needs to be installed.
fn explained(call: &'static str) -> impl Fn(vk::Result) -> Error {
    move |result| match result {
        vk::Result::ERROR_INCOMPATIBLE_DRIVER => {
            Error::NoDevice(format!("no Vulkan driver was found: {INSTALL_ADVICE}"))
        }
        vk::Result::ERROR_LAYER_NOT_PRESENT => Error::Unsupported(
            "the Vulkan validation layer is missing: install the Vulkan SDK, or the package vulkan-validationlayers"
                .into(),
        ),
        _ => failed(call)(result),
    }
}

/// # Safety
/// `data` is valid, and `messages` points to live [`Messages`].
unsafe extern "system" fn keep_message(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    messages: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: Vulkan passes valid data, and the pointer that `listen` gave it.
    let (text, messages) = unsafe { ((*data).message_as_c_str(), &*messages.cast::<Messages>()) };
    lock(messages).push(text.unwrap_or_default().to_string_lossy().into_owned());
    vk::FALSE
}
