//! What an output's path stands for.

use crate::descriptor::{self, Access, folder_of, link_chain};
use crate::identity::Identity;
use crate::npy::names_archive;
use anyhow::{Context, Result, ensure};
use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

pub struct Target {
    /// What messages call it.
    pub name: String,
    pub place: Place,
    /// `None` for a file that does not exist yet, and for a device such as `/dev/null`, which outputs may share.
    pub identity: Option<Identity>,
}

pub enum Place {
    /// Written from its position, whatever it leads to.
    Descriptor(File),
    /// A named pipe or a device. Opening a pipe waits for its reader, so that is left until there is data.
    Special(PathBuf),
    /// A regular file, present or not, by its absolute path with all links resolved.
    File(PathBuf),
}

impl Target {
    pub fn new(path: &Path) -> Result<Self> {
        let name = descriptor::name(path, Access::Write);
        ensure!(
            !names_archive(if descriptor::is_dash(path) { Path::new("/dev/stdout") } else { path }),
            "cannot write {name}: an output is never a .npz archive or a part of one. Give each array a .npy file"
        );
        let place = Place::of(path).with_context(|| format!("cannot write {name}"))?;
        let identity = match &place {
            Place::Descriptor(file) => Identity::of_file(file),
            Place::Special(path) | Place::File(path) => Identity::of_path(path),
        };
        Ok(Self { name, place, identity })
    }

    pub fn collides_with(&self, other: &Self) -> bool {
        matches!((&self.place, &other.place), (Place::File(own), Place::File(other)) if own == other)
            || self.identity.is_some() && self.identity == other.identity
    }
}

impl Place {
    /// A rename would replace a link, a device or a protected file without a word, so each is dealt with here.
    fn of(path: &Path) -> Result<Self> {
        if let Some(file) = descriptor::open(path, Access::Write)? {
            return Ok(Self::Descriptor(file));
        }
        let file = match fs::metadata(path) {
            Ok(metadata) => {
                ensure!(!metadata.is_dir(), "it is a folder");
                if !metadata.is_file() {
                    return Ok(Self::Special(path.into()));
                }
                ensure!(!metadata.permissions().readonly(), "it is read-only");
                File::options().write(true).open(path)?;
                path.canonicalize()?
            }
            Err(error) if error.kind() != ErrorKind::NotFound => return Err(error.into()),
            Err(_) => {
                let path = link_chain(path).last().unwrap_or_default();
                let is_folder = path.as_os_str().to_string_lossy().ends_with(std::path::is_separator);
                let name = path.file_name().filter(|_| !is_folder).context("it names no file")?;
                folder_of(&path).canonicalize().context("its folder cannot be opened")?.join(name)
            }
        };
        tempfile::tempfile_in(folder_of(&file)).context("its folder is not writable")?;
        Ok(Self::File(file))
    }
}
