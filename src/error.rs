//! The library's one error type.

use ash::vk;
use std::fmt;

/// A result whose error is vksort's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed. A call that fails has recorded nothing.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// An argument is out of range, or options contradict each other.
    InvalidArgument(String),
    /// The request is past a limit of the device or of the library.
    #[non_exhaustive]
    LimitExceeded {
        /// What was too large.
        what: &'static str,
        /// The name of the limit.
        limit_name: &'static str,
        /// The amount needed.
        needed: u64,
        /// The most allowed.
        limit: u64,
        /// The largest capacity at which the same sort or step is within every limit, if that would mend it.
        fitting_capacity: Option<u32>,
    },
    /// The device, or the way it was created, cannot do what was asked.
    Unsupported(String),
    /// No Vulkan loader, driver or matching device was found. The text says what to do.
    NoDevice(String),
    /// A Vulkan call failed.
    #[non_exhaustive]
    Vulkan {
        /// The name of the call.
        call: &'static str,
        /// What it returned.
        result: vk::Result,
    },
    /// The headless memory allocator failed. A lack of device memory is [`Vulkan`](Self::Vulkan) instead.
    Allocator(String),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::InvalidArgument(cause) | Self::Unsupported(cause) | Self::NoDevice(cause) => f.write_str(cause),
            Self::Vulkan { call, result } => write!(f, "{call} failed with {result:?}: {result}"),
            Self::Allocator(cause) => write!(f, "allocating GPU memory failed: {cause}"),
            Self::LimitExceeded { what, limit_name, needed, limit, fitting_capacity } => {
                write!(f, "{what}: {needed} needed, but {limit_name} is {limit}")?;
                fitting_capacity.map_or(Ok(()), |capacity| write!(f, "; a capacity of {capacity} fits"))
            }
        }
    }
}

impl std::error::Error for Error {}

/// Refuses `needed` if it is past `limit`.
pub fn check_limit(what: &'static str, needed: u64, limit_name: &'static str, limit: u64) -> Result<()> {
    if needed > limit {
        return Err(Error::LimitExceeded { what, limit_name, needed, limit, fitting_capacity: None });
    }
    Ok(())
}

/// For `map_err`: names the Vulkan call that failed.
pub(crate) fn failed(call: &'static str) -> impl Fn(vk::Result) -> Error {
    move |result| Error::Vulkan { call, result }
}

pub(crate) fn invalid<T>(cause: impl Into<String>) -> Result<T> {
    Err(Error::InvalidArgument(cause.into()))
}
