//! The type of an array's elements.

use anyhow::{Context, Result, anyhow, bail, ensure};
use npyz::{Endianness, TypeChar, TypeStr};
use py_literal::Value;
use std::fmt;

#[derive(Clone)]
pub struct Dtype {
    /// As the header gave it. Outputs repeat it, so that field names, titles and time units all survive.
    pub descr: Value,
    pub bytes: usize,
    /// `None` for a structured type.
    scalar: Option<TypeStr>,
}

impl Dtype {
    pub fn new(descr: Value) -> Result<Self> {
        let (scalar, bytes) = match &descr {
            Value::String(text) => {
                let scalar = parse_scalar(text)?;
                ensure!(!scalar.uses_pickled_array(), "it holds Python objects: convert them with astype");
                (Some(scalar.clone()), scalar.num_bytes().unwrap_or(usize::MAX))
            }
            Value::List(fields) => {
                let add = |sum: usize, field| anyhow::Ok(sum.saturating_add(field_bytes(field)?));
                (None, fields.iter().try_fold(0, add)?)
            }
            _ => bail!("its header is damaged: 'descr' is not a type"),
        };
        Ok(Self { descr, bytes, scalar })
    }

    pub fn uint16() -> Result<Self> {
        Self::new(Value::String("<u2".into()))
    }

    pub fn uint32() -> Result<Self> {
        Self::new(Value::String("<u4".into()))
    }

    /// `None` for a structured type.
    pub fn kind(&self) -> Option<TypeChar> {
        self.scalar.as_ref().map(TypeStr::type_char)
    }

    /// Converts numbers between the file's byte order and the machine's.
    pub fn swap_bytes(&self, numbers: &mut [u8]) {
        if self.bytes > 1 && self.scalar.as_ref().is_some_and(|scalar| scalar.endianness() != Endianness::of_machine())
        {
            numbers.chunks_exact_mut(self.bytes).for_each(<[u8]>::reverse);
        }
    }
}

fn parse_scalar(text: &str) -> Result<TypeStr> {
    // A time's unit changes neither its size nor its order, and npyz knows neither `[15m]` nor a missing one.
    let without_unit = text.split('[').next().unwrap_or(text);
    let is_time = matches!(without_unit.get(1..), Some("M8" | "m8"));
    let scalar = if is_time { format!("{without_unit}[s]").parse() } else { text.parse() };
    scalar.map_err(|_| anyhow!("its header is damaged: '{text:.40}' is not a type"))
}

/// A field has a name, a type and perhaps a shape. Padding is a field with an empty name.
fn field_bytes(field: &Value) -> Result<usize> {
    let (descr, shape) = match field.as_tuple().map(Vec::as_slice) {
        Some([_, descr]) => (descr, Some(Vec::new())),
        Some([_, descr, shape]) => (descr, super::form::parse_shape(shape)),
        _ => (field, None),
    };
    let count = super::form::product(&shape.context("its header is damaged: a field is not (name, type, shape)")?);
    Ok(Dtype::new(descr.clone())?.bytes.saturating_mul(count.try_into().unwrap_or(usize::MAX)))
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
            Some(_) => return write!(f, "the type {}", self.descr),
            None => return f.write_str("a structured type"),
        };
        write!(f, "{family}{}", self.bytes * 8)
    }
}
