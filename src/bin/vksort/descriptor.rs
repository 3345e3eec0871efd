//! Names that stand for a descriptor of this process: `-`, `/dev/stdout`, `/dev/fd/3` and links to them.
//!
//! Opening such a name again would lose the descriptor's position and its append mode, so it is duplicated instead.

use anyhow::{Result, ensure};
use std::fs::{self, File};
use std::io::IsTerminal;
use std::path::{Path, PathBuf};

/// Linux follows no more than this.
const MAX_LINKS: usize = 40;

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Read,
    Write,
}

pub fn is_dash(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// What messages call the path.
pub fn name(path: &Path, access: Access) -> String {
    match access {
        Access::Read if is_dash(path) => "standard input".into(),
        Access::Write if is_dash(path) => "standard output".into(),
        _ => path.display().to_string(),
    }
}

/// `None` if the path names no descriptor.
pub fn open(path: &Path, access: Access) -> Result<Option<File>> {
    let file = if is_dash(path) { Some(system::standard(access)?) } else { system::named(path, access)? };
    ensure!(!file.as_ref().is_some_and(File::is_terminal), "it is a terminal: name a file, or redirect it");
    Ok(file)
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The path, and then what each symbolic link in turn points to.
pub fn link_chain(path: &Path) -> impl Iterator<Item = PathBuf> {
    let follow = |link: &PathBuf| Some(folder_of(link).join(fs::read_link(link).ok()?));
    std::iter::successors(Some(path.to_owned()), follow).take(MAX_LINKS + 1)
}

#[cfg(unix)]
mod system {
    use super::*;
    use std::os::fd::{BorrowedFd, RawFd};

    pub fn standard(access: Access) -> Result<File> {
        duplicate(if access == Access::Read { libc::STDIN_FILENO } else { libc::STDOUT_FILENO }, access)
    }

    pub fn named(path: &Path, access: Access) -> Result<Option<File>> {
        let own_tables = ["/dev/fd", "/proc/self/fd", "/proc/thread-self/fd"].map(|table| fs::canonicalize(table).ok());
        for step in link_chain(path) {
            let number = step.file_name().and_then(|name| name.to_str()?.parse().ok());
            let Some((number, table)) = number.zip(folder_of(&step).canonicalize().ok()) else { continue };
            if own_tables.iter().flatten().any(|own| *own == table) {
                return duplicate(number, access).map(Some);
            }
            // Another process's descriptor cannot be shared. Appending keeps what that process has written.
            if access == Access::Write && table.starts_with("/proc") && table.ends_with("fd") {
                return Ok(Some(File::options().append(true).open(step)?));
            }
        }
        Ok(None)
    }

    fn duplicate(number: RawFd, access: Access) -> Result<File> {
        // SAFETY: these commands only read flags, and return -1 for a number that is not open.
        let [flags, status] = [libc::F_GETFD, libc::F_GETFL].map(|command| unsafe { libc::fcntl(number, command) });
        // Whatever this program opens is closed on exec, so the caller cannot have meant such a descriptor.
        ensure!(flags != -1 && flags & libc::FD_CLOEXEC == 0, "descriptor {number} is not open");
        let (wrong_mode, purpose) = match access {
            Access::Read => (libc::O_WRONLY, "reading"),
            Access::Write => (libc::O_RDONLY, "writing"),
        };
        ensure!(status & libc::O_ACCMODE != wrong_mode, "descriptor {number} is not open for {purpose}");
        // SAFETY: the descriptor is open and inherited, and this program never closes those.
        Ok(unsafe { BorrowedFd::borrow_raw(number) }.try_clone_to_owned()?.into())
    }
}

#[cfg(windows)]
mod system {
    use super::*;
    use std::io;
    use std::os::windows::io::AsHandle;

    pub fn standard(access: Access) -> Result<File> {
        let handle = match access {
            Access::Read => io::stdin().as_handle().try_clone_to_owned(),
            Access::Write => io::stdout().as_handle().try_clone_to_owned(),
        };
        Ok(handle?.into())
    }

    /// A pipe or a device has a name such as `\\.\pipe\keys`, which `NUL` also resolves to.
    pub fn named(path: &Path, access: Access) -> Result<Option<File>> {
        use std::path::{Component, Prefix};
        let is_device = matches!(
            std::path::absolute(path)?.components().next(),
            Some(Component::Prefix(prefix)) if matches!(prefix.kind(), Prefix::DeviceNS(_))
        );
        Ok((is_device && access == Access::Write).then(|| File::options().write(true).open(path)).transpose()?)
    }
}
