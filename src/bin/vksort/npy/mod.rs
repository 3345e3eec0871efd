//! The .npy format. Nothing that a header says is trusted.

mod offsets;

use crate::descriptor::{self, Access};
use anyhow::{Context, Result, anyhow, bail, ensure};
use bytemuck::Pod;
use npyz::{DType, Endianness, NpyHeader, TypeChar, TypeStr, WriteOptions, WriterBuilder};
use std::fs::File;
use std::io::{Chain, Cursor, Read, Seek};
use std::path::Path;
use vksort::{KeyType, MAX_CAPACITY};

/// NumPy's own limit.
const MAX_HEADER_BYTES: usize = 10_000;
/// Magic, version and the header's length, which version 1 gives in two bytes less.
const PREAMBLE_BYTES: usize = 12;

/// What a header says of an array.
#[derive(Clone)]
pub struct Form {
    pub dtype: TypeStr,
    pub shape: Vec<u64>,
    pub order: npyz::Order,
}

impl Form {
    pub fn header(&self) -> std::io::Result<Vec<u8>> {
        let options = WriteOptions::new_header_only().dtype(DType::Plain(self.dtype.clone()));
        options.shape(&self.shape).order(self.order).writer(Vec::new()).write_header_only()
    }

    pub fn element_count(&self) -> u64 {
        self.shape.iter().fold(1, |count, &side| count.saturating_mul(side))
    }

    pub fn element_bytes(&self) -> usize {
        self.dtype.num_bytes().unwrap_or(usize::MAX)
    }

    /// Converts between the file's byte order and the machine's.
    pub fn swap_bytes(&self, bytes: &mut [u8]) {
        if self.dtype.endianness() != Endianness::of_machine() {
            bytes.chunks_exact_mut(self.element_bytes()).for_each(<[u8]>::reverse);
        }
    }
}

/// An array whose header has been checked and whose data is still unread.
pub struct Source {
    /// What messages call it.
    pub name: String,
    pub form: Form,
    /// The number of elements.
    pub len: u32,
    data: Chain<Cursor<Vec<u8>>, File>,
}

impl Source {
    pub fn open(path: &Path) -> Result<Self> {
        let name = descriptor::name(path, Access::Read);
        Self::open_checked(path, &name).with_context(|| format!("cannot read {name}"))
    }

    fn open_checked(path: &Path, name: &str) -> Result<Self> {
        let mut file = descriptor::open(path, Access::Read)?.map_or_else(|| File::open(path), Ok)?;
        let metadata = file.metadata()?;
        let size = if metadata.is_file() { Some(metadata.len().saturating_sub(file.stream_position()?)) } else { None };
        let mut start = Vec::new();
        file.by_ref().take((PREAMBLE_BYTES + MAX_HEADER_BYTES) as u64).read_to_end(&mut start)?;
        check_header_is_small(&start)?;
        let mut start = Cursor::new(start);
        let header = NpyHeader::from_reader(&mut start).map_err(|error| {
            // The parser's further lines repeat the whole header.
            let cause: String = error.to_string().chars().take_while(|&letter| letter != '\n').take(200).collect();
            anyhow!("its header is damaged: {cause}")
        })?;
        let DType::Plain(dtype) = header.dtype() else { bail!("{STRUCTURED}") };
        ensure!(!dtype.uses_pickled_array(), "it holds Python objects, not numbers");
        ensure!(dtype.num_bytes() != Some(0), "its elements have a size of 0");
        let form = Form { dtype, shape: header.shape().to_vec(), order: header.order() };

        let len = form.element_count();
        let promised = len.saturating_mul(form.element_bytes() as u64);
        if let Some(present) = size.map(|size| size.saturating_sub(start.position())) {
            ensure!(
                promised <= present,
                "it is truncated: its header promises an array of shape {:?} and type {}, but {present} bytes follow",
                form.shape,
                form.dtype,
            );
            ensure!(promised == present, "{} {EXTRA_BYTES}", present - promised);
        }
        ensure!(len <= MAX_CAPACITY.into(), "it has {len} elements, and the limit is {MAX_CAPACITY}");
        ensure!(isize::try_from(promised).is_ok(), "its header promises more bytes than any memory holds");
        Ok(Self { name: name.into(), form, len: len as u32, data: start.chain(file) })
    }

    pub fn key_type(&self) -> Result<KeyType> {
        Ok(match (self.form.dtype.type_char(), self.form.element_bytes()) {
            (TypeChar::Uint, 4) => KeyType::U32,
            (TypeChar::Int, 4) => KeyType::I32,
            (TypeChar::Float, 4) => KeyType::F32,
            (TypeChar::Uint, 8) => KeyType::U64,
            (TypeChar::Int, 8) => KeyType::I64,
            (TypeChar::Float, 8) => KeyType::F64,
            _ => bail!(
                "{} holds {}, but keys must be uint32, int32, float32, uint64, int64 or float64: convert with astype",
                self.name,
                self.type_name(),
            ),
        })
    }

    pub fn type_name(&self) -> String {
        let bits = self.form.element_bytes().saturating_mul(8);
        match self.form.dtype.type_char() {
            TypeChar::Uint => format!("uint{bits}"),
            TypeChar::Int => format!("int{bits}"),
            TypeChar::Float => format!("float{bits}"),
            _ => format!("the type '{}'", self.form.dtype),
        }
    }

    /// As `read_into`. `T`'s size divides an element's.
    pub fn read<T: Pod>(&mut self) -> Result<Vec<T>> {
        let mut data = zeroed(u64::from(self.len) * (self.form.element_bytes() / size_of::<T>()) as u64)?;
        self.read_into(bytemuck::cast_slice_mut(&mut data))?;
        Ok(data)
    }

    /// Reads all the data, in the file's element order and the machine's byte order.
    pub fn read_into(&mut self, bytes: &mut [u8]) -> Result<()> {
        let path = &self.name;
        match self.data.read_exact(bytes) {
            Err(error) if error.kind() == std::io::ErrorKind::UnexpectedEof => {
                bail!("cannot read {path}: it is truncated: its header promises {} bytes of data", bytes.len())
            }
            result => result.with_context(|| format!("cannot read {path}"))?,
        }
        self.expect_end().with_context(|| format!("cannot read {}", self.name))?;
        self.form.swap_bytes(bytes);
        Ok(())
    }

    /// A pipe shows its length only now, and may never end.
    fn expect_end(&mut self) -> Result<()> {
        const MOST_COUNTED: u64 = 1 << 20;
        match std::io::copy(&mut self.data.by_ref().take(MOST_COUNTED), &mut std::io::sink())? {
            0 => Ok(()),
            MOST_COUNTED => bail!("at least {MOST_COUNTED} {EXTRA_BYTES}"),
            extra => bail!("{extra} {EXTRA_BYTES}"),
        }
    }
}

/// Like `vec![0; len]`, but lack of memory is an error. Pages cost nothing until they are written.
pub fn zeroed<T: Pod>(len: u64) -> Result<Vec<T>> {
    let data = usize::try_from(len).ok().and_then(|len| bytemuck::try_zeroed_vec(len).ok());
    data.with_context(|| format!("out of host memory: {} more bytes are needed", len * size_of::<T>() as u64))
}

const EXTRA_BYTES: &str = "extra bytes follow the array, and a sort would drop them: save each array to its own file";
const STRUCTURED: &str = "it is a structured array: save one field as an array of its own";

/// The parser allocates whatever length a header states, so that is checked first.
fn check_header_is_small(start: &[u8]) -> Result<()> {
    let Some(rest) = start.strip_prefix(b"\x93NUMPY") else { bail!("it is not a .npy file") };
    let (length, text) = match *rest {
        [1, _, a, b, ref text @ ..] => (u16::from_le_bytes([a, b]).into(), text),
        [_, _, a, b, c, d, ref text @ ..] => (u32::from_le_bytes([a, b, c, d]) as usize, text),
        _ => bail!("it is truncated within its header"),
    };
    ensure!(length <= MAX_HEADER_BYTES, "its header claims {length} bytes, and the limit is {MAX_HEADER_BYTES}");
    let text = text.get(..length).context("it is truncated within its header")?;
    ensure!(!text.windows(2).any(|pair| pair == b"[("), STRUCTURED);
    // The parser's time multiplies with each level of nesting, and a plain array needs no bracket twice.
    let is_flat = b"{([".iter().all(|bracket| text.iter().filter(|&byte| byte == bracket).count() <= 1);
    ensure!(is_flat, "its header is damaged: it has too many brackets");
    Ok(())
}
