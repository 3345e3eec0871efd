//! The many ways in which `numpy.dtype` lets a string name a type. `npyz` knows only the one that `numpy.save` writes.

use npyz::{Endianness, TypeStr};

/// Each type's other names. Those that follow C's types have the sizes of 64-bit Linux and macOS.
const NAMES: &[(&str, &[&str])] = &[
    ("b1", &["?", "bool", "bool_"]),
    ("i1", &["b", "int8", "byte"]),
    ("u1", &["B", "uint8", "ubyte"]),
    ("i2", &["h", "int16", "short"]),
    ("u2", &["H", "uint16", "ushort"]),
    ("i4", &["i", "int32", "intc"]),
    ("u4", &["I", "uint32", "uintc"]),
    ("i8", &["l", "q", "n", "p", "int64", "long", "longlong", "intp", "int", "int_"]),
    ("u8", &["L", "Q", "N", "P", "uint64", "ulong", "ulonglong", "uintp", "uint"]),
    ("f2", &["e", "float16", "half"]),
    ("f4", &["f", "float32", "single"]),
    ("f8", &["d", "float64", "double", "float"]),
    ("f16", &["g", "float128", "longdouble"]),
    ("c8", &["F", "complex64", "csingle"]),
    ("c16", &["D", "complex128", "cdouble", "complex"]),
    ("c32", &["G", "complex256", "clongdouble"]),
    // A time's unit changes neither its size nor its order, so all are taken for seconds.
    ("M8[s]", &["M", "M8", "datetime64"]),
    ("m8[s]", &["m", "m8", "timedelta64"]),
    ("S0", &["S", "a", "bytes", "bytes_"]),
    ("S1", &["c"]),
    ("U0", &["U", "str", "str_", "unicode"]),
    ("V0", &["V", "void"]),
    ("V2", &[BFLOAT16]),
    ("O", &["O4", "O8", "T", "object", "object_"]),
];

/// NumPy knows this name once `ml_dtypes` is imported.
pub const BFLOAT16: &str = "bfloat16";

const BYTE_ORDERS: [char; 4] = ['<', '>', '=', '|'];

/// A type such as `<i4`, `int32` or `>M8[15m]`. Without `<` or `>`, the byte order is the machine's.
pub fn scalar(text: &str) -> Option<TypeStr> {
    let order = text.get(..1).filter(|first| ["<", ">"].contains(first)).unwrap_or(Endianness::of_machine().to_str());
    let name = text.strip_prefix(BYTE_ORDERS).unwrap_or(text);
    let (name, unit) = name.split_at(name.find('[').unwrap_or(name.len()));
    let standard = NAMES.iter().find(|(_, others)| others.contains(&name)).map_or(name, |(standard, _)| standard);
    let has_valid_unit = unit.is_empty() || unit.ends_with(']') && standard.ends_with(']');
    format!("{order}{standard}").parse().ok().filter(|_| has_valid_unit)
}

/// The fields of a type such as `i4, (2,3)f8`, each with the shape that stands before it.
pub fn fields(mut text: &str) -> Option<Vec<(TypeStr, Vec<u64>)>> {
    let mut fields = Vec::new();
    while !text.is_empty() {
        let (order, rest) = text.split_at(usize::from(text.starts_with(BYTE_ORDERS)));
        let (shape, rest) = rest.split_at(rest.find(|letter: char| !"0123456789(), ".contains(letter))?);
        let sides = shape.split(['(', ')', ',', ' ']).filter(|side| !side.is_empty()).map(|side| side.parse().ok());
        let (name, rest) = rest.split_once(',').unwrap_or((rest, ""));
        let order = if name.starts_with(BYTE_ORDERS) { "" } else { order };
        fields.push((scalar(&format!("{order}{}", name.trim_end()))?, sides.collect::<Option<_>>()?));
        text = rest.trim_start();
    }
    Some(fields)
}
