//! The header of a .npy file.

use super::dtype::Dtype;
use anyhow::{Context, Result, anyhow, bail, ensure};
use py_literal::Value;
use std::io::Read;

const MAGIC: &[u8] = b"\x93NUMPY";
/// NumPy's own limit.
const MAX_HEADER_BYTES: usize = 10_000;
/// The parser's time multiplies with each level of brackets. This allows structures three deep.
const MAX_NESTING: u32 = 8;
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
        ensure!(length <= MAX_HEADER_BYTES, "its header claims {length} bytes, and the limit is {MAX_HEADER_BYTES}");
        // Before version 3 the text is Latin-1.
        let text = match version[0] {
            3 => String::from_utf8(next(length)?).context("its header is damaged")?,
            _ => next(length)?.into_iter().map(char::from).collect(),
        };
        Ok((Self::parse(text.trim())?, (MAGIC.len() + version.len() + length_bytes + length) as u64))
    }

    fn parse(text: &str) -> Result<Self> {
        ensure!(is_shallow(text), "its header has too many brackets: it is damaged, or nests structures too deeply");
        let header: Value = text.parse().map_err(|_| anyhow!("its header is damaged: it is not a Python literal"))?;
        let entry = |name: &str| {
            let mut entries = header.as_dict().into_iter().flatten();
            entries.find(|(key, _)| key.as_string().is_some_and(|key| key == name)).map(|(_, value)| value)
        };
        let damaged = |name| format!("its header is damaged: it has no valid '{name}'");
        Ok(Self {
            dtype: Dtype::new(entry("descr").with_context(|| damaged("descr"))?.clone())?,
            shape: entry("shape").and_then(parse_shape).with_context(|| damaged("shape"))?,
            is_fortran: entry("fortran_order").and_then(Value::as_boolean).with_context(|| damaged("fortran_order"))?,
        })
    }

    /// In version 1, which serves every type because the text escapes all that is not ASCII.
    pub fn header(&self) -> Result<Vec<u8>> {
        let shape = Value::Tuple(self.shape.iter().map(|&side| Value::Integer(side.into())).collect());
        let (descr, is_fortran) = (&self.dtype.descr, Value::Boolean(self.is_fortran));
        let text = format!("{{'descr': {descr}, 'fortran_order': {is_fortran}, 'shape': {shape}, }}");
        let start = MAGIC.len() + 4;
        let length = (start + text.len() + 1).next_multiple_of(DATA_ALIGNMENT) - start;
        let length_bytes = u16::try_from(length).context("an output's header is too long")?.to_le_bytes();
        Ok([MAGIC, &[1, 0], &length_bytes, format!("{text:0$}\n", length - 1).as_bytes()].concat())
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

pub(super) fn parse_shape(shape: &Value) -> Option<Vec<u64>> {
    shape.as_tuple().or(shape.as_list())?.iter().map(|side| side.as_integer()?.try_into().ok()).collect()
}

/// Brackets within quotes, as in a field's name, do not count. Only the outermost may be a brace.
fn is_shallow(text: &str) -> bool {
    let (mut depth, mut quote, mut letters) = (0u32, None, text.chars());
    while let Some(letter) = letters.next() {
        match (letter, quote) {
            ('\\', Some(_)) => _ = letters.next(),
            (_, Some(open)) => quote = quote.filter(|_| letter != open),
            ('\'' | '"', None) => quote = Some(letter),
            ('{', None) if depth > 0 => return false,
            ('{' | '[' | '(', None) if depth == MAX_NESTING => return false,
            ('{' | '[' | '(', None) => depth += 1,
            ('}' | ']' | ')', None) => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    true
}
