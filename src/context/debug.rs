//! Object names and command labels for debuggers. Without `VK_EXT_debug_utils` they do nothing.

use super::owned::{Object, Owned};
use crate::error::{Result, failed};
use ash::{ext, vk};
use std::ffi::{CStr, CString};
use std::fmt::Display;

#[derive(Clone)]
pub(crate) struct DebugUtils(pub Option<ext::debug_utils::Device>);

impl DebugUtils {
    /// Names a new object, which no other thread can see yet.
    pub fn name<T: Object>(&self, object: Owned<T>, name: impl Display) -> Result<Owned<T>> {
        if let Some(functions) = &self.0 {
            let name = CString::new(format!("vksort {name}")).unwrap_or_default();
            let info = vk::DebugUtilsObjectNameInfoEXT::default().object_handle(object.handle()).object_name(&name);
            // SAFETY: the extension is enabled, and owning the object excludes other access to it.
            unsafe { functions.set_debug_utils_object_name(&info) }.map_err(failed("vkSetDebugUtilsObjectNameEXT"))?;
        }
        Ok(object)
    }

    /// # Safety
    /// `commands` is recording, and a matching `end_label` follows in it.
    pub unsafe fn begin_label(&self, commands: vk::CommandBuffer, name: &CStr) {
        if let Some(functions) = &self.0 {
            let label = vk::DebugUtilsLabelEXT::default().label_name(name);
            // SAFETY: the extension is enabled, and the rest is the caller's obligation.
            unsafe { functions.cmd_begin_debug_utils_label(commands, &label) }
        }
    }

    /// # Safety
    /// `commands` is recording, and has an open label.
    pub unsafe fn end_label(&self, commands: vk::CommandBuffer) {
        if let Some(functions) = &self.0 {
            // SAFETY: the extension is enabled, and the rest is the caller's obligation.
            unsafe { functions.cmd_end_debug_utils_label(commands) }
        }
    }
}
