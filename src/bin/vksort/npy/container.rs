//! Where the bytes of a .npy file come from: a file, a pipe, or a member of a .npz archive.

use crate::descriptor::{self, Access};
use crate::identity::Identity;
use anyhow::{Context, Result, bail, ensure};
use npyz::npz::array_name_from_file_name;
use std::fs::File;
use std::io::{self, Cursor, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use zip::ZipArchive;

/// How an archive starts: with a member, or with its end if it has none.
const ZIP_MAGIC: [&[u8]; 2] = [b"PK\x03\x04", b"PK\x05\x06"];
/// An archive lists its members at its end, so one that comes through a pipe has to be held in memory.
const MAX_PIPED_ARCHIVE_GIB: u64 = 1;

/// What an input's path stands for. Finding that out never waits, as opening a named pipe does.
pub struct Location {
    path: PathBuf,
    array: Option<String>,
    inherited: Option<File>,
    pub identity: Option<Identity>,
    /// A pipe or a device, which can be read only once.
    pub is_stream: bool,
}

impl Location {
    pub fn of(path: &Path) -> Result<Self> {
        let (path, array) = split_array_name(path);
        let inherited = descriptor::open(path, Access::Read)?;
        let (metadata, identity) = match &inherited {
            Some(file) => (file.metadata(), Identity::of_file(file)),
            None => (path.metadata(), Identity::of_path(path)),
        };
        let is_stream = metadata.is_ok_and(|metadata| !metadata.is_file() && !metadata.is_dir());
        Ok(Self { path: path.into(), array: array.map(Into::into), inherited, identity, is_stream })
    }

    /// Whether reading one would take bytes from the other.
    pub fn shares_position_with(&self, other: &Self) -> bool {
        let are_descriptors = self.inherited.is_some() && other.inherited.is_some();
        self.identity.is_some() && self.identity == other.identity && (self.is_stream || are_descriptors)
    }
}

pub trait Seekable: Read + Seek + Send {}

impl<T: Read + Seek + Send> Seekable for T {}

pub enum Container {
    Plain(Box<dyn Read + Send>),
    Archive { archive: ZipArchive<Box<dyn Seekable>>, member: String },
}

pub struct Opened {
    pub container: Container,
    /// The size of the .npy file, unless that comes through a pipe.
    pub size: Option<u64>,
    /// Whether the array is all that a regular file holds.
    pub is_whole_file: bool,
}

impl Container {
    pub fn open(location: &mut Location) -> Result<Opened> {
        let (path, array) = (&location.path, location.array.as_deref());
        let mut file = location.inherited.take().map_or_else(|| File::open(path), Ok)?;
        let metadata = file.metadata()?;
        let size = if metadata.is_file() { Some(metadata.len().saturating_sub(file.stream_position()?)) } else { None };
        let start = first_bytes(&mut file)?;
        if !ZIP_MAGIC.contains(&&start[..]) {
            ensure!(array.is_none(), "only a .npz file has named arrays, and {} is none", path.display());
            let container = Self::Plain(Box::new(Cursor::new(start).chain(file)));
            return Ok(Opened { container, size, is_whole_file: size == Some(metadata.len()) });
        }
        let reader: Box<dyn Seekable> = if size.is_some() { Box::new(file) } else { Box::new(buffer(start, file)?) };
        let mut archive = ZipArchive::new(reader).context("it is a truncated or damaged .npz file")?;
        let members = archive.file_names().map(|name| Ok(name?.into_owned())).collect::<Result<Vec<_>>>()?;
        let member = choose(&members, array, path)?.to_owned();
        let size = Some(archive.by_name(&member)?.size());
        Ok(Opened { container: Self::Archive { archive, member }, size, is_whole_file: false })
    }

    /// Goes on reading after the first `read_so_far` bytes.
    pub fn resume(&mut self, read_so_far: u64) -> Result<Box<dyn Read + '_>> {
        match self {
            Self::Plain(reader) => Ok(Box::new(reader)),
            Self::Archive { archive, member } => {
                let mut reader = archive.by_name(member)?;
                io::copy(&mut reader.by_ref().take(read_so_far), &mut io::sink())?;
                Ok(Box::new(reader))
            }
        }
    }
}

/// Reads the rest of an archive from a pipe.
fn buffer(mut bytes: Vec<u8>, pipe: File) -> Result<Cursor<Vec<u8>>> {
    let limit = MAX_PIPED_ARCHIVE_GIB << 30;
    pipe.take(limit).read_to_end(&mut bytes)?;
    ensure!(
        bytes.len() as u64 <= limit,
        "the limit for a .npz file on a pipe is {MAX_PIPED_ARCHIVE_GIB} GiB: save it as a file, or pipe a .npy file"
    );
    Ok(Cursor::new(bytes))
}

/// Whether a path stands for an archive or an array in one, by its name or by its contents.
pub fn names_archive(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    let is_new_member = name.contains(".npz:") && !path.exists();
    let (path, _) = split_array_name(path);
    is_new_member
        || path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("npz"))
        || path.is_file() && starts_as_archive(path).unwrap_or(false)
}

/// It restores the position, because on macOS a name such as `/dev/stdout` shares that with the descriptor.
fn starts_as_archive(path: &Path) -> io::Result<bool> {
    let mut file = File::open(path)?;
    let position = file.stream_position()?;
    let start = file.rewind().and_then(|()| first_bytes(&mut file));
    file.seek(SeekFrom::Start(position))?;
    Ok(ZIP_MAGIC.contains(&&start?[..]))
}

fn first_bytes(file: &mut File) -> io::Result<Vec<u8>> {
    let mut start = Vec::new();
    file.take(ZIP_MAGIC[0].len() as u64).read_to_end(&mut start)?;
    Ok(start)
}

/// Splits `FILE:NAME`. Either part may hold colons too, so the longest part that exists is the file.
fn split_array_name(path: &Path) -> (&Path, Option<&str>) {
    let text = path.to_str().filter(|_| !path.exists()).unwrap_or_default();
    let mut splits = text.rmatch_indices(':').map(|(colon, _)| (Path::new(&text[..colon]), Some(&text[colon + 1..])));
    splits.find(|(file, _)| file.exists() && !file.is_dir()).unwrap_or((path, None))
}

fn choose<'a>(members: &'a [String], wanted: Option<&str>, path: &Path) -> Result<&'a str> {
    let arrays: Vec<_> =
        members.iter().filter_map(|member| Some((array_name_from_file_name(member)?, member.as_str()))).collect();
    let names = || arrays.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(", ");
    match (wanted, &arrays[..]) {
        (_, []) => bail!("it is an archive with no .npy file: load it in Python, and write an array with numpy.save"),
        (None, [(_, member)]) => Ok(member),
        (None, [(first, _), ..]) => {
            let file = if descriptor::is_dash(path) { Path::new("FILE") } else { path }.display();
            bail!("it holds the arrays {}: name one, as in {file}:{first}", names())
        }
        (Some(wanted), _) => {
            let found = arrays.iter().find(|&&(name, member)| name == wanted || member == wanted);
            found.map(|(_, member)| *member).with_context(|| format!("it has no array '{wanted}', only {}", names()))
        }
    }
}
