//! Defers signals while temporary files exist, so that they can be removed.

use signal_hook::{consts, flag};
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{fmt, io};

const SIGNALS: &[i32] = &[
    consts::SIGINT,
    consts::SIGTERM,
    #[cfg(unix)]
    consts::SIGHUP,
];

/// With any handler, a write past the file size limit fails like any other, and does not end the process.
pub fn survive_size_limit() -> io::Result<()> {
    #[cfg(unix)]
    flag::register(consts::SIGXFSZ, Arc::default())?;
    Ok(())
}

#[cfg(unix)]
fn is_ignored(signal: i32) -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and with no new action the call only fills in the present one.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    }
}

/// Windows drops an ignored Ctrl-C before any handler sees it.
#[cfg(not(unix))]
fn is_ignored(_signal: i32) -> bool {
    false
}

/// Holds the number of the last signal, or 0.
#[derive(Clone)]
pub struct Interrupts(Arc<AtomicUsize>);

impl Interrupts {
    /// From now on, signals no longer end the process. One that is ignored, as under `nohup`, stays ignored.
    pub fn defer() -> io::Result<Self> {
        let last = Arc::default();
        for &signal in SIGNALS.iter().filter(|&&signal| !is_ignored(signal)) {
            flag::register_usize(signal, Arc::clone(&last), signal as usize)?;
        }
        Ok(Self(last))
    }

    pub fn check(&self) -> Result<(), Interrupted> {
        match self.0.load(Ordering::Relaxed) {
            0 => Ok(()),
            signal => Err(Interrupted(signal as u8)),
        }
    }
}

#[derive(Debug)]
pub struct Interrupted(u8);

impl Interrupted {
    /// What a shell reports for a process that the signal ended.
    pub fn exit_code(&self) -> ExitCode {
        (128 + self.0).into()
    }
}

impl fmt::Display for Interrupted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "interrupted by signal {}", self.0)
    }
}

impl std::error::Error for Interrupted {}
