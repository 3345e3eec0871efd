//! The version of the header, and that of the library.

/// The version of this header. `vksort_version` gives that of the library.
pub const VKSORT_VERSION_MAJOR: u32 = 0;
pub const VKSORT_VERSION_MINOR: u32 = 1;
pub const VKSORT_VERSION_PATCH: u32 = 0;
/// The same as one number, for `#if`: 1.2.3 is 1002003.
pub const VKSORT_VERSION: u32 = VKSORT_VERSION_MAJOR * 1_000_000 + VKSORT_VERSION_MINOR * 1000 + VKSORT_VERSION_PATCH;

/// The library's version, as "major.minor.patch".
#[unsafe(no_mangle)]
pub extern "C" fn vksort_version() -> *const std::ffi::c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}
