//! Tells whether two names or descriptors lead to the same file or pipe.

use std::fs::File;
use std::path::Path;

/// The device and the inode. `same_file` would open the file to find them, which for a named pipe waits.
#[cfg(unix)]
#[derive(PartialEq)]
pub struct Identity(u64, u64);

#[cfg(unix)]
impl Identity {
    pub fn of_path(path: &Path) -> Option<Self> {
        Self::of(path.metadata().ok()?)
    }

    pub fn of_file(file: &File) -> Option<Self> {
        Self::of(file.metadata().ok()?)
    }

    /// A device such as `/dev/null` has none, since any number of inputs and outputs may share it.
    fn of(metadata: std::fs::Metadata) -> Option<Self> {
        use std::os::unix::fs::{FileTypeExt, MetadataExt};
        (!metadata.file_type().is_char_device()).then(|| Self(metadata.dev(), metadata.ino()))
    }
}

/// Only regular files have one here.
#[cfg(windows)]
#[derive(PartialEq)]
pub struct Identity(same_file::Handle);

#[cfg(windows)]
impl Identity {
    pub fn of_path(path: &Path) -> Option<Self> {
        path.is_file().then(|| Self::of_file(&File::open(path).ok()?))?
    }

    pub fn of_file(file: &File) -> Option<Self> {
        let is_regular = file.metadata().ok()?.is_file();
        same_file::Handle::from_file(file.try_clone().ok()?).ok().filter(|_| is_regular).map(Self)
    }
}
