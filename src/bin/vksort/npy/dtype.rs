//! The type of an array's elements.

use super::form::product;
use super::literal::Literal;
use super::spelling;
use anyhow::{Context, Result, bail, ensure};
use npyz::{Endianness, TypeChar, TypeStr};
use std::fmt;

#[derive(Clone)]
pub struct Dtype {
    /// As the header spelled it. Outputs repeat it, so that field names, titles and time units all survive.
    pub descr: String,
    pub bytes: usize,
    /// `None` for a structured type.
    scalar: Option<TypeStr>,
}

impl Dtype {
    /// Follows `numpy.lib.format.descr_to_dtype`.
    pub fn new(descr: &Literal) -> Result<Self> {
        let dtype = match (descr.as_string(), descr.as_sequence()) {
            (Some(text), _) => Self::named(&text)?,
            (_, Some([base, shape])) if descr.is_tuple() => Self::new(base)?.shaped(shape)?,
            (_, Some(fields)) if !descr.is_tuple() => Self::structure(fields.iter().map(Self::of_field))?,
            _ => bail!("its header is damaged: {:.40} is not a type", descr.source),
        };
        Ok(Self { descr: descr.source.into(), ..dtype })
    }

    pub fn uint16() -> Result<Self> {
        Self::named("<u2")
    }

    pub fn uint32() -> Result<Self> {
        Self::named("<u4")
    }

    fn named(text: &str) -> Result<Self> {
        let fields = spelling::fields(text).filter(|fields| !fields.is_empty());
        let fields = fields.with_context(|| format!("its header is damaged: '{text:.40}' is not a type"))?;
        let of_part = |(scalar, shape): &(TypeStr, Vec<u64>)| Ok(Self::of_scalar(scalar.clone())?.repeated(shape));
        let dtype = match &fields[..] {
            [only] if !text.trim_end().ends_with(',') => of_part(only)?,
            _ => Self::structure(fields.iter().map(of_part))?,
        };
        Ok(Self { descr: format!("'{text}'"), ..dtype })
    }

    fn of_scalar(scalar: TypeStr) -> Result<Self> {
        ensure!(!scalar.uses_pickled_array(), "it holds Python objects: convert them with astype");
        Ok(Self { descr: String::new(), bytes: scalar.num_bytes().unwrap_or(usize::MAX), scalar: Some(scalar) })
    }

    /// A field has a name, a type and perhaps a shape. Padding is a field with an empty name.
    fn of_field(field: &Literal) -> Result<Self> {
        match field.as_sequence() {
            Some([_, descr]) => Self::new(descr),
            Some([_, descr, shape]) => Self::new(descr)?.shaped(shape),
            _ => bail!("its header is damaged: a field is not (name, type, shape)"),
        }
    }

    fn structure(mut fields: impl Iterator<Item = Result<Self>>) -> Result<Self> {
        let bytes = fields.try_fold(0, |sum: usize, field| anyhow::Ok(sum.saturating_add(field?.bytes)))?;
        Ok(Self { descr: String::new(), bytes, scalar: None })
    }

    /// What follows a type is its shape, or another type of the same size that gives names to its parts.
    fn shaped(self, shape: &Literal) -> Result<Self> {
        match shape.as_count().map(|count| vec![count]).or_else(|| shape.as_shape()) {
            Some(shape) => Ok(self.repeated(&shape)),
            None if Self::new(shape)?.bytes == self.bytes => Ok(self),
            None => bail!("its header is damaged: {:.40} is not a shape", shape.source),
        }
    }

    /// For a string without a length, the count is that length: `('U', 3)` is `U3`.
    fn repeated(self, shape: &[u64]) -> Self {
        let bytes = match (self.kind(), self.bytes, shape) {
            (_, _, []) => return self,
            (Some(TypeChar::UnicodeStr), 0, _) => 4,
            (Some(_), 0, _) => 1,
            (_, bytes, _) => bytes,
        };
        let count = product(shape).try_into().unwrap_or(usize::MAX);
        Self { bytes: bytes.saturating_mul(count), scalar: self.scalar.filter(|_| count == 1), ..self }
    }

    /// `None` for a structured type.
    pub fn kind(&self) -> Option<TypeChar> {
        self.scalar.as_ref().map(TypeStr::type_char)
    }

    /// Whether the header says so. `numpy.save` does not: it writes bfloat16 as two raw bytes.
    pub fn is_bfloat16(&self) -> bool {
        (self.kind(), self.bytes) == (Some(TypeChar::RawData), 2) && self.descr.contains(spelling::BFLOAT16)
    }

    /// Converts numbers between the file's byte order and the machine's.
    pub fn swap_bytes(&self, numbers: &mut [u8]) {
        if self.bytes > 1 && self.scalar.as_ref().is_some_and(|scalar| scalar.endianness() != Endianness::of_machine())
        {
            numbers.chunks_exact_mut(self.bytes).for_each(<[u8]>::reverse);
        }
    }
}

impl fmt::Display for Dtype {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let family = match self.kind() {
            Some(TypeChar::Uint) => "uint",
            Some(TypeChar::Int) => "int",
            Some(TypeChar::Float) => "float",
            Some(TypeChar::Complex) => "complex",
            Some(TypeChar::DateTime) => "datetime",
            Some(TypeChar::TimeDelta) => "timedelta",
            Some(TypeChar::Bool) => return f.write_str("bool"),
            Some(_) => return write!(f, "the type {:.40}", self.descr),
            None => return f.write_str("a structured type"),
        };
        write!(f, "{family}{}", self.bytes * 8)
    }
}
