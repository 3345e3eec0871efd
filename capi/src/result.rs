//! Result codes and messages, and the guard that keeps panics out of C.

use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};
use vksort::{Error, Result, ash::vk};

/// `VKSORT_SUCCESS`, or a negative error. Later versions may add errors.
pub type VksortResult = i32;
/// The call did what was asked.
pub const VKSORT_SUCCESS: VksortResult = 0;
/// An argument is missing or out of range, or options contradict each other.
pub const VKSORT_ERROR_INVALID_ARGUMENT: VksortResult = -1;
/// The request is past a limit of the device, of the library or of the prepared sort.
pub const VKSORT_ERROR_LIMIT_EXCEEDED: VksortResult = -2;
/// The device, or the way it was created, cannot do what was asked.
pub const VKSORT_ERROR_UNSUPPORTED: VksortResult = -3;
/// A Vulkan call ran out of host or device memory.
pub const VKSORT_ERROR_OUT_OF_MEMORY: VksortResult = -4;
/// A Vulkan call reported that the device is lost.
pub const VKSORT_ERROR_DEVICE_LOST: VksortResult = -5;
/// A Vulkan call failed in another way.
pub const VKSORT_ERROR_VULKAN: VksortResult = -6;
/// A bug in vksort. Discard the command buffer, if the call took one.
pub const VKSORT_ERROR_INTERNAL: VksortResult = -7;

thread_local! {
    static MESSAGE: RefCell<CString> = RefCell::default();
}

/// The cause of this thread's last error, in UTF-8. Never NULL. Valid until the thread's next error, or its end.
#[unsafe(no_mangle)]
pub extern "C" fn vksort_error_message() -> *const c_char {
    MESSAGE.try_with(|message| message.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

/// Runs the body of a C function, and turns its error or panic into a code and a message.
pub fn guard(body: impl FnOnce() -> Result<()>) -> VksortResult {
    let (code, text) = match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => return VKSORT_SUCCESS,
        Ok(Err(error)) => (code_of(&error), error.to_string()),
        Err(panic) => {
            let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            (VKSORT_ERROR_INTERNAL, format!("a bug in vksort: {}", cause.unwrap_or("a panic")))
        }
    };
    // This fails only while the thread ends, when the code alone has to do.
    let _ = MESSAGE.try_with(|message| message.replace(c_string(&text)));
    code
}

fn code_of(error: &Error) -> VksortResult {
    match error {
        Error::InvalidArgument(_) => VKSORT_ERROR_INVALID_ARGUMENT,
        Error::LimitExceeded { .. } => VKSORT_ERROR_LIMIT_EXCEEDED,
        Error::Unsupported(_) => VKSORT_ERROR_UNSUPPORTED,
        Error::Vulkan { result, .. } => match *result {
            vk::Result::ERROR_OUT_OF_HOST_MEMORY | vk::Result::ERROR_OUT_OF_DEVICE_MEMORY => VKSORT_ERROR_OUT_OF_MEMORY,
            vk::Result::ERROR_DEVICE_LOST => VKSORT_ERROR_DEVICE_LOST,
            _ => VKSORT_ERROR_VULKAN,
        },
        _ => VKSORT_ERROR_INTERNAL,
    }
}

pub fn invalid(cause: impl Into<String>) -> Error {
    Error::InvalidArgument(cause.into())
}

/// The error for a field that holds none of its constants.
pub fn unknown(field: &str, value: u32) -> Error {
    invalid(format!("{field} is {value}, which this version of vksort does not know"))
}

/// What the constant in a field stands for.
pub fn choose<T: Copy>(field: &str, value: u32, choices: &[(u32, T)]) -> Result<T> {
    choices.iter().find(|choice| choice.0 == value).map(|choice| choice.1).ok_or_else(|| unknown(field, value))
}

pub fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', " ")).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn message() -> String {
        // SAFETY: the pointer is to this thread's live message.
        unsafe { std::ffi::CStr::from_ptr(vksort_error_message()) }.to_string_lossy().into_owned()
    }

    #[test]
    fn a_panic_becomes_a_code_and_a_message() {
        assert_eq!(guard(|| panic!("literal")), VKSORT_ERROR_INTERNAL);
        assert_eq!(message(), "a bug in vksort: literal");
        assert_eq!(guard(|| std::panic::panic_any(String::from("a\0b"))), VKSORT_ERROR_INTERNAL);
        assert_eq!(message(), "a bug in vksort: a b");
    }

    #[test]
    fn each_thread_keeps_its_last_error() {
        assert_eq!(guard(|| Err(invalid("first"))), VKSORT_ERROR_INVALID_ARGUMENT);
        assert_eq!(guard(|| Ok(())), VKSORT_SUCCESS);
        assert_eq!(std::thread::spawn(message).join().unwrap(), "");
        assert_eq!(message(), "first");
    }
}
