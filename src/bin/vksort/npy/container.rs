//! Where the bytes of a .npy file come from: a file, a pipe, or a member of a .npz archive.

use crate::descriptor::{self, Access};
use anyhow::{Context, Result, bail, ensure};
use npyz::npz::array_name_from_file_name;
use std::fs::File;
use std::io::{self, Chain, Cursor, Read, Seek};
use std::path::Path;
use zip::ZipArchive;

/// How an archive starts: with a member, or with its end if it has none.
const ZIP_MAGIC: [&[u8]; 2] = [b"PK\x03\x04", b"PK\x05\x06"];

pub trait Seekable: Read + Seek {}

impl<T: Read + Seek> Seekable for T {}

pub enum Container {
    Plain(Chain<Cursor<Vec<u8>>, File>),
    Archive { archive: ZipArchive<Box<dyn Seekable>>, member: String },
}

impl Container {
    /// Also returns the size of the .npy file, unless that is a pipe.
    pub fn open(path: &Path) -> Result<(Self, Option<u64>)> {
        let (path, array) = split_array_name(path);
        let mut file = descriptor::open(path, Access::Read)?.map_or_else(|| File::open(path), Ok)?;
        let metadata = file.metadata()?;
        let size = if metadata.is_file() { Some(metadata.len().saturating_sub(file.stream_position()?)) } else { None };
        let mut start = first_bytes(&mut file)?;
        if !ZIP_MAGIC.contains(&&start[..]) {
            ensure!(array.is_none(), "only a .npz file has named arrays, and {} is none", path.display());
            return Ok((Self::Plain(Cursor::new(start).chain(file)), size));
        }
        // An archive lists its members at its end, which a pipe cannot seek to.
        let reader: Box<dyn Seekable> = match size {
            Some(_) => Box::new(file),
            None => Box::new(file.read_to_end(&mut start).map(|_| Cursor::new(start))?),
        };
        let mut archive = ZipArchive::new(reader).context("it is a truncated or damaged .npz file")?;
        let members = archive.file_names().map(|name| Ok(name?.into_owned())).collect::<Result<Vec<_>>>()?;
        let member = choose(&members, array, path)?.to_owned();
        let size = archive.by_name(&member)?.size();
        Ok((Self::Archive { archive, member }, Some(size)))
    }

    pub fn is_archive(&self) -> bool {
        matches!(self, Self::Archive { .. })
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

/// Whether a path stands for an archive or an array in one, by its name or by its contents.
pub fn names_archive(path: &Path) -> bool {
    let (path, _) = split_array_name(path);
    let start = || first_bytes(&mut File::open(path)?);
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("npz"))
        || path.is_file() && start().is_ok_and(|start| ZIP_MAGIC.contains(&&start[..]))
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
