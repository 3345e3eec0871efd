//! The .npy and .npz formats. Nothing that a header says is trusted.

mod container;
mod dtype;
mod form;
mod literal;
mod offsets;
mod spelling;

pub use container::names_archive;
pub use dtype::Dtype;
pub use form::{Form, product};
pub use offsets::Gaps;

use crate::descriptor::{self, Access};
use crate::identity::Identity;
use crate::threads::concurrently;
use anyhow::{Context, Result, bail, ensure};
use bytemuck::Pod;
use container::{Container, Location, Opened};
use npyz::TypeChar;
use std::io::{self, Cursor, Read};
use std::path::Path;
use vksort::{KeyType, MAX_CAPACITY};

const EXTRA_BYTES: &str = "extra bytes follow the array, and a sort would drop them: save each array to its own file";
/// A pipe may never end.
const MOST_EXTRA_BYTES_COUNTED: u64 = 1 << 20;

/// An array whose header has been checked and whose data is still unread.
pub struct Source {
    /// What messages call it.
    pub name: String,
    pub form: Form,
    /// The number of elements, unless it was opened as values and has more than this can hold.
    pub len: u32,
    /// The regular file that holds it, if there is one.
    pub file: Option<Identity>,
    /// Whether that file holds nothing else.
    pub is_whole_file: bool,
    container: Container,
    header_bytes: u64,
}

/// The library limits the number of keys and offsets. Values can have many elements for each key.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    KeysOrOffsets,
    Values,
}

impl Source {
    pub fn open(path: &Path) -> Result<Self> {
        Ok(Self::open_all(&[(path, Role::KeysOrOffsets)])?.remove(0))
    }

    /// One program may fill several pipes, in any order, and wait for each to be emptied. So if there are several, they
    /// are all read at once and to their ends.
    pub fn open_all(inputs: &[(&Path, Role)]) -> Result<Vec<Self>> {
        let mut found = Vec::<(String, Location, Role)>::new();
        for &(path, role) in inputs {
            let name = descriptor::name(path, Access::Read);
            let location = Location::of(path).with_context(|| format!("cannot read {name}"))?;
            if let Some((twin, ..)) = found.iter().find(|(_, other, _)| other.shares_position_with(&location)) {
                bail!("{twin} and {name} are the same pipe or descriptor, which can hold only one input");
            }
            found.push((name, location, role));
        }
        let has_several_streams = found.iter().filter(|(_, location, _)| location.is_stream).count() > 1;
        concurrently(found.into_iter().map(|(name, location, role)| {
            move || {
                let (drains, failure) = (has_several_streams && location.is_stream, format!("cannot read {name}"));
                let source = Self::open_at(name, location, role).context(failure)?;
                if drains { source.in_memory() } else { Ok(source) }
            }
        }))
    }

    fn open_at(name: String, mut location: Location, role: Role) -> Result<Self> {
        let Opened { mut container, size, is_whole_file } = Container::open(&mut location)?;
        let (form, header_bytes) = Form::read(&mut container.resume(0)?)?;
        let most_elements = if role == Role::Values { u64::MAX } else { MAX_CAPACITY.into() };
        check_size(&form, size.map(|size| size.saturating_sub(header_bytes)), most_elements)?;
        let len = form.element_count().try_into().unwrap_or(u32::MAX);
        let file = location.identity.filter(|_| !location.is_stream);
        Ok(Self { name, form, len, file, is_whole_file, container, header_bytes })
    }

    fn in_memory(mut self) -> Result<Self> {
        let mut data = zeroed(self.form.data_bytes())?;
        self.read_into(&mut data)?;
        Ok(Self { container: Container::Plain(Box::new(Cursor::new(data))), ..self })
    }

    /// For the types that the library sorts as they are.
    pub fn key_type(&self) -> Result<KeyType> {
        Ok(match (self.form.dtype.kind(), self.form.dtype.bytes) {
            _ if self.form.dtype.is_bfloat16() => KeyType::Bf16,
            (Some(TypeChar::Uint), 2) => KeyType::U16,
            (Some(TypeChar::Int), 2) => KeyType::I16,
            (Some(TypeChar::Float), 2) => KeyType::F16,
            (Some(TypeChar::Uint), 4) => KeyType::U32,
            (Some(TypeChar::Int), 4) => KeyType::I32,
            (Some(TypeChar::Float), 4) => KeyType::F32,
            (Some(TypeChar::Uint), 8) => KeyType::U64,
            (Some(TypeChar::Int), 8) => KeyType::I64,
            (Some(TypeChar::Float), 8) => KeyType::F64,
            _ => bail!("{} holds {}, not integers or floats of 16, 32 or 64 bits", self.name, self.form.dtype),
        })
    }

    /// Reads numbers, in the file's element order and the machine's byte order. `T`'s size divides an element's.
    pub fn read<T: Pod>(&mut self) -> Result<Vec<T>> {
        let mut data = zeroed(self.form.data_bytes() / size_of::<T>() as u64)?;
        self.read_into(bytemuck::cast_slice_mut(&mut data))?;
        self.form.dtype.swap_bytes(bytemuck::cast_slice_mut(&mut data));
        Ok(data)
    }

    /// Reads all the data as it is stored.
    pub fn read_into(&mut self, bytes: &mut [u8]) -> Result<()> {
        let read = self.container.resume(self.header_bytes).and_then(|mut reader| read_all(&mut reader, bytes));
        read.with_context(|| format!("cannot read {}", self.name))
    }
}

fn check_size(form: &Form, present: Option<u64>, most_elements: u64) -> Result<()> {
    let (len, promised) = (form.element_count(), form.data_bytes());
    if let Some(present) = present {
        ensure!(
            promised <= present,
            "it is truncated: its header promises the shape {:?} of {}, but {present} bytes follow",
            form.shape,
            form.dtype,
        );
        ensure!(promised == present, "{} {EXTRA_BYTES}", present - promised);
    }
    ensure!(len <= most_elements, "it has {len} elements, and the limit is {most_elements}");
    ensure!(isize::try_from(promised).is_ok(), "its header promises more bytes than any memory holds");
    Ok(())
}

/// Only at the end does a pipe show its length, and an archive compare its checksum.
fn read_all(reader: &mut dyn Read, bytes: &mut [u8]) -> Result<()> {
    match reader.read_exact(bytes) {
        Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
            bail!("it is truncated: its header promises {} bytes of data", bytes.len())
        }
        result => result?,
    }
    match io::copy(&mut reader.take(MOST_EXTRA_BYTES_COUNTED), &mut io::sink())? {
        0 => Ok(()),
        MOST_EXTRA_BYTES_COUNTED => bail!("at least {MOST_EXTRA_BYTES_COUNTED} {EXTRA_BYTES}"),
        extra => bail!("{extra} {EXTRA_BYTES}"),
    }
}

/// Like `vec![0; len]`, but lack of memory is an error. Pages cost nothing until they are written.
pub fn zeroed<T: Pod>(len: u64) -> Result<Vec<T>> {
    let data = usize::try_from(len).ok().and_then(|len| bytemuck::try_zeroed_vec(len).ok());
    data.with_context(|| format!("out of host memory: {} more bytes are needed", len * size_of::<T>() as u64))
}
