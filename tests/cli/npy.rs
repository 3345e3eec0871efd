//! .npy files made by hand, so that they can be odd or wrong in any way.

use bytemuck::Pod;

#[derive(Clone, Debug, PartialEq)]
pub struct Npy {
    pub dtype: String,
    pub shape: Vec<u64>,
    pub is_fortran: bool,
    pub data: Vec<u8>,
}

impl Npy {
    pub fn new<T: Pod>(dtype: &str, data: &[T]) -> Self {
        let shape = vec![data.len() as u64];
        Self { dtype: dtype.into(), shape, is_fortran: false, data: bytemuck::cast_slice(data).to_vec() }
    }

    pub fn shaped(self, shape: &[u64]) -> Self {
        Self { shape: shape.to_vec(), ..self }
    }

    pub fn fortran(self) -> Self {
        Self { is_fortran: true, ..self }
    }

    /// Takes versions 1 and 3, spelled as NumPy spells them.
    pub fn parse(bytes: &[u8]) -> Self {
        assert!(bytes.starts_with(b"\x93NUMPY\x01\x00") || bytes.starts_with(b"\x93NUMPY\x03\x00"));
        let (is_utf_8, length) = (bytes[6] == 3, usize::from(u16::from_le_bytes([bytes[8], bytes[9]])));
        let start = length + if is_utf_8 { 12 } else { 10 };
        let text = &bytes[start - length..start];
        let latin_1 = || text.iter().copied().map(char::from).collect();
        let text: String = if is_utf_8 { String::from_utf8(text.into()).unwrap() } else { latin_1() };
        let (dtype, rest) = text.strip_prefix("{'descr': ").unwrap().split_once(", 'fortran_order': ").unwrap();
        let (order, rest) = rest.split_once(", 'shape': (").unwrap();
        let sides = rest.strip_suffix('\n').unwrap().trim_end().strip_suffix("), }").unwrap();
        Self {
            dtype: dtype.trim_matches('\'').into(),
            shape: sides.split([',', ' ']).filter(|side| !side.is_empty()).map(|side| side.parse().unwrap()).collect(),
            is_fortran: order == "True",
            data: bytes[start..].to_vec(),
        }
    }

    pub fn to_bytes(&self, version: u8) -> Vec<u8> {
        let shape: String = self.shape.iter().map(|side| format!("{side}, ")).collect();
        let order = if self.is_fortran { "True" } else { "False" };
        let descr = if self.dtype.starts_with('[') { self.dtype.clone() } else { format!("'{}'", self.dtype) };
        let text = format!("{{'descr': {descr}, 'fortran_order': {order}, 'shape': ({shape}), }}");
        [header(version, &text), self.data.clone()].concat()
    }
}

pub fn u32s(data: &[u32]) -> Npy {
    Npy::new("<u4", data)
}

pub fn header(version: u8, text: &str) -> Vec<u8> {
    let latin_1 = || text.chars().map(|letter| letter as u8).collect();
    let text: Vec<u8> = if version < 3 { latin_1() } else { text.into() };
    let length = (text.len() as u32 + 1).to_le_bytes();
    [b"\x93NUMPY", &[version, 0][..], &length[..if version == 1 { 2 } else { 4 }], &text, b"\n"].concat()
}
