//! Turns what wgpu would report to its error handler into an error for the caller.

use super::wgpu::{self, ErrorFilter};
use std::pin::pin;
use std::task::{Context, Poll, Waker};
use vksort::{Error, Result};

/// Runs `create`, which makes objects on the device and records nothing. `refusal` words what wgpu objects to.
///
/// A browser answers only later, so there its errors go to the caller's own error scopes and handler.
pub(super) fn catch<T>(
    device: &wgpu::Device,
    is_in_browser: bool,
    refusal: impl FnOnce(wgpu::Error) -> Error,
    create: impl FnOnce() -> Result<T>,
) -> Result<T> {
    if is_in_browser {
        return create();
    }
    // A failed allocation makes later calls invalid, so its scope is the first to be read.
    let scopes = [ErrorFilter::Validation, ErrorFilter::Internal, ErrorFilter::OutOfMemory]
        .map(|filter| device.push_error_scope(filter));
    let created = create();
    let mut first = None;
    for scope in scopes.into_iter().rev() {
        if let Poll::Ready(error) = pin!(scope.pop()).poll(&mut Context::from_waker(Waker::noop())) {
            first = first.or(error);
        }
    }
    first.map_or(created, |error| Err(refusal(error)))
}

/// wgpu's message on one line.
pub(super) fn cause(error: &wgpu::Error) -> String {
    error.to_string().split_whitespace().collect::<Vec<_>>().join(" ")
}
