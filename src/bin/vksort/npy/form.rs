//! The header of a .npy file.
//!
//! `npyz::NpyHeader` cannot serve here. It reads no Latin-1, no field titles and few of the spellings that NumPy takes,
//! and it allocates whatever length a damaged header claims.

use super::dtype::Dtype;
use super::literal::Literal;
use anyhow::{Context, Result, bail, ensure};
use std::io::Read;

const MAGIC: &[u8] = b"\x93NUMPY";
/// The most that `numpy.load` takes.
const MAX_HEADER_LETTERS: usize = 10_000;
/// NumPy starts the data at a multiple of this.
const DATA_ALIGNMENT: usize = 64;

const OTHER_FORMAT: &str = "it is not a .npy or .npz file. Decompress it, or convert it in Python: load it with \
     numpy.loadtxt (text), numpy.fromfile (raw numbers) or its own library, then write it with numpy.save";

/// What a header says of an array.
#[derive(Clone)]
pub struct Form {
    pub dtype: Dtype,
    pub shape: Vec<u64>,
    pub is_fortran: bool,
}

impl Form {
    /// Reads the header and nothing more. Also returns its length.
    pub fn read(reader: &mut dyn Read) -> Result<(Self, u64)> {
        let mut start = Vec::new();
        reader.take(MAGIC.len() as u64).read_to_end(&mut start)?;
        ensure!(!start.is_empty(), "it is empty");
        ensure!(start == MAGIC, OTHER_FORMAT);
        let mut next = |count: usize| {
            let mut bytes = Vec::new();
            ensure!(reader.take(count as u64).read_to_end(&mut bytes)? == count, "it is truncated within its header");
            Ok(bytes)
        };
        let version = next(2)?;
        let length_bytes = match version[..] {
            [1, 0] => 2,
            [2 | 3, 0] => 4,
            _ => bail!("it has the format version {}.{}, and only 1.0 to 3.0 are known", version[0], version[1]),
        };
        let length = next(length_bytes)?.iter().rfold(0, |length, &byte| length << 8 | usize::from(byte));
        let too_long = || format!("its header claims {length} bytes, and the limit is {MAX_HEADER_LETTERS} characters");
        // The text is Latin-1, or in version 3 UTF-8, which has up to four bytes for a letter.
        let is_utf_8 = version[0] == 3;
        ensure!(length <= MAX_HEADER_LETTERS * if is_utf_8 { 4 } else { 1 }, too_long());
        let text = match is_utf_8 {
            true => String::from_utf8(next(length)?).context("its header is damaged")?,
            false => next(length)?.into_iter().map(char::from).collect(),
        };
        ensure!(text.chars().count() <= MAX_HEADER_LETTERS, too_long());
        Ok((Self::parse(&text)?, (MAGIC.len() + version.len() + length_bytes + length) as u64))
    }

    fn parse(text: &str) -> Result<Self> {
        let header = Literal::parse(text).context("its header is damaged: it is not a Python literal")?;
        let damaged = |name| format!("its header is damaged: it has no valid '{name}'");
        let is_fortran = header.get("fortran_order").and_then(Literal::as_bool);
        Ok(Self {
            dtype: Dtype::new(header.get("descr").with_context(|| damaged("descr"))?)?,
            shape: header.get("shape").and_then(Literal::as_shape).with_context(|| damaged("shape"))?,
            is_fortran: is_fortran.with_context(|| damaged("fortran_order"))?,
        })
    }

    /// As NumPy writes it: in version 1 if Latin-1 has all its letters, and otherwise in version 3.
    pub fn header(&self) -> Vec<u8> {
        let sides = self.shape.iter().map(u64::to_string).collect::<Vec<_>>().join(", ");
        let shape = if self.shape.len() == 1 { format!("({sides},)") } else { format!("({sides})") };
        let (descr, order) = (&self.dtype.descr, if self.is_fortran { "True" } else { "False" });
        let is_latin_1 = descr.chars().all(|letter| u8::try_from(letter).is_ok());
        let (version, length_bytes) = if is_latin_1 { (1, 2) } else { (3, 4) };

        let mut text = format!("{{'descr': {descr}, 'fortran_order': {order}, 'shape': {shape}, }}");
        let end = MAGIC.len() + 2 + length_bytes + if is_latin_1 { text.chars().count() } else { text.len() } + 1;
        text += &format!("{:1$}\n", "", end.next_multiple_of(DATA_ALIGNMENT) - end);
        if text.chars().count() > MAX_HEADER_LETTERS {
            // The input's header was within the limit, and with no space to spare this one is no longer.
            text = format!("{{'descr':{descr},'fortran_order':{order},'shape':{}}}\n", shape.replace(' ', ""));
        }
        let text: Vec<u8> = if is_latin_1 { text.chars().map(|letter| letter as u8).collect() } else { text.into() };
        [MAGIC, &[version, 0], &text.len().to_le_bytes()[..length_bytes], &text].concat()
    }

    pub fn element_count(&self) -> u64 {
        product(&self.shape)
    }

    pub fn data_bytes(&self) -> u64 {
        self.element_count().saturating_mul(self.dtype.bytes as u64)
    }
}

/// It saturates, since a damaged header may hold any numbers.
pub fn product(sides: &[u64]) -> u64 {
    sides.iter().fold(1, |count, &side| count.saturating_mul(side))
}
