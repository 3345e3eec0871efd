//! One file's change, in steps that can be undone.

use super::attributes;
use super::interrupt::Interrupts;
use crate::descriptor::folder_of;
use anyhow::{Context, Result};
use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::path::Path;
use tempfile::{Builder, NamedTempFile, TempPath};

/// An interrupt is noticed between two writes of this size.
const BLOCK_BYTES: usize = 4 << 20;
const TEMPORARY_PREFIX: &str = ".vksort-";

/// A header and its data.
pub type Contents<'a> = [&'a [u8]; 2];

pub struct Staged<'a> {
    path: &'a Path,
    method: Method<'a>,
    is_changed: bool,
}

enum Method<'a> {
    /// The new contents wait in a temporary file. `old` is set if there is a file to come back to.
    Rename { new: TempPath, old: Option<TempPath> },
    /// For a file that a rename cannot replace, such as one with hard links.
    /// A copy of it is kept until all outputs are written.
    Overwrite { file: File, new: Contents<'a>, old: NamedTempFile },
}

impl<'a> Staged<'a> {
    /// Changes nothing at `path` yet.
    pub fn new(path: &'a Path, contents: Contents<'a>, interrupts: &Interrupts) -> Result<Self> {
        let present = path.is_file().then(|| File::options().read(true).write(true).open(path)).transpose()?;
        let temporary = match present {
            // Nobody else may read it before it has the old file's permissions.
            Some(_) => private_file(path)?,
            None => temporary(path, |name| File::create_new(name))?,
        };
        let method = match present {
            Some(mut file) if !attributes::hand_over(&file, temporary.as_file()) => {
                let mut old = private_file(path)?;
                io::copy(&mut file, old.as_file_mut())?;
                old.as_file().sync_all()?;
                Method::Overwrite { file, new: contents, old }
            }
            _ => {
                fill(temporary.as_file(), contents, interrupts)?;
                Method::Rename { new: temporary.into_temp_path(), old: None }
            }
        };
        interrupts.check()?;
        Ok(Self { path, method, is_changed: false })
    }

    /// Nothing can fail after the last rename, so that one needs no way back.
    pub fn commit(&mut self, is_last: bool, interrupts: &Interrupts) -> Result<()> {
        match &mut self.method {
            Method::Rename { new, old } => {
                if !is_last && self.path.try_exists()? {
                    *old = Some(back_up(self.path)?);
                }
                fs::rename(&new, self.path)?;
                new.disable_cleanup(true);
                self.is_changed = true;
                Ok(())
            }
            Method::Overwrite { file, new, .. } => {
                self.is_changed = true;
                fill(file, *new, interrupts)
            }
        }
    }

    pub fn undo(self) -> Result<()> {
        let name = self.path.display();
        let (restored, mut old) = match self.method {
            _ if !self.is_changed => return Ok(()),
            Method::Rename { old: None, .. } => {
                return fs::remove_file(self.path).with_context(|| format!("{name} is new and cannot be removed"));
            }
            Method::Rename { old: Some(old), .. } => (fs::rename(&old, self.path), old),
            Method::Overwrite { file, old, .. } => (restore(&file, old.as_file()), old.into_temp_path()),
        };
        old.disable_cleanup(restored.is_err());
        restored.with_context(|| format!("{name} is changed, and its old contents are in {}", old.display()))
    }
}

fn fill(mut file: &File, contents: Contents, interrupts: &Interrupts) -> Result<()> {
    file.rewind()?;
    for block in contents.iter().flat_map(|part| part.chunks(BLOCK_BYTES)) {
        file.write_all(block)?;
        interrupts.check()?;
    }
    Ok(finish(file)?)
}

fn restore(mut file: &File, mut old: &File) -> io::Result<()> {
    file.rewind()?;
    old.rewind()?;
    io::copy(&mut old, &mut file)?;
    finish(file)
}

/// The file is cut only now, so that after a failed write it still has the disk blocks for its old contents.
fn finish(mut file: &File) -> io::Result<()> {
    let length = file.stream_position()?;
    file.set_len(length)?;
    file.sync_all()
}

fn private_file(beside: &Path) -> io::Result<NamedTempFile> {
    Builder::new().prefix(TEMPORARY_PREFIX).tempfile_in(folder_of(beside))
}

fn temporary<T>(beside: &Path, make: impl FnMut(&Path) -> io::Result<T>) -> io::Result<NamedTempFile<T>> {
    Builder::new().prefix(TEMPORARY_PREFIX).make_in(folder_of(beside), make)
}

/// Keeps the present contents under a second name, or as a copy where the file system has no links.
fn back_up(path: &Path) -> io::Result<TempPath> {
    if let Ok(link) = temporary(path, |name| fs::hard_link(path, name)) {
        return Ok(link.into_temp_path());
    }
    let copy = private_file(path)?.into_temp_path();
    fs::copy(path, &copy)?;
    Ok(copy)
}
