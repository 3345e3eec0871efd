//! Headers that `numpy.save` does not write, but `numpy.load` takes. Each size and order here is what NumPy 2.4 gives.

use crate::folder::Folder;
use crate::npy::{Npy, header, u32s};
use std::fs;

fn file(version: u8, descr: &str, data: &[u8]) -> Vec<u8> {
    [&header(version, &format!("{{'descr': {descr}, 'fortran_order': False, 'shape': (2,)}}")), data].concat()
}

#[test]
fn any_python_literal() {
    let folder = Folder::with(&[]);
    for text in [
        "{'descr': '<u4', 'fortran_order': False, 'shape': (3L,), }",
        "{u'descr': u'<u4', u'fortran_order': False, u'shape': (3,)}",
        " {\"shape\":(0x3,),\r\n\t# it's [\n'''descr''':r'<' \\\n'\\x754','fortran_order':(False)}",
        "{'descr': '>u4', 'descr': '<u4', 'fortran_order': False, 'shape': ((+3),)}",
    ] {
        folder.write("in.npy", &[header(1, text), u32s(&[256, 1, 2]).data].concat());
        folder.succeeds("sort in.npy --indices out.npy");
        assert_eq!(folder.read("out.npy"), u32s(&[1, 2, 0]), "{text}");
    }
}

#[test]
fn any_name_of_a_type_of_keys() {
    let (folder, numbers) = (Folder::with(&[]), bytemuck::bytes_of(&[1i32, -256]));
    let signed = ["'=i4'", "'i4'", "'|i4'", "'int32'", "'i'", "('<i4', ())", "'1i4'"];
    let cases = signed.map(|descr| (descr, numbers, [1, 0])).into_iter();
    for (descr, data, order) in cases.chain([("'<I'", numbers, [0, 1]), ("'?'", &[1, 0], [1, 0])]) {
        folder.write("in.npy", &file(1, descr, data));
        folder.succeeds("sort in.npy --indices out.npy");
        assert_eq!(folder.read("out.npy"), u32s(&order), "{descr}");
    }
}

/// All go through one sort, as values.
#[test]
fn any_type_of_values_keeps_its_spelling_and_its_size() {
    let deep = format!("{}'<i2'{}", "[('a', ".repeat(60), ")]".repeat(60));
    let chinese: Vec<_> = (0..500).map(|field| format!("('温度测量{field}', 'B')")).collect();
    let chinese = format!("[{}]", chinese.join(","));
    let types = [
        ("[('a', ('<i4', (2,)), (3L,))]", 24),
        ("[['a', 'h', 2], ('b', 'U', 3), ((1.5, 'c'), 'double')]", 24),
        ("[('a', ('<i4', [('low', '<i2'), ('high', '<i2')]))]", 4),
        ("'i4, (2,3)>f8,S3'", 55),
        ("'>datetime64[15m]'", 8),
        ("'3S'", 3),
        (&deep, 2),
        (&chinese, 500),
    ];
    let (folder, mut arguments) = (Folder::with(&[("keys.npy", &u32s(&[1, 0]))]), "sort keys.npy".to_owned());
    for (number, (descr, bytes)) in types.into_iter().enumerate() {
        let data = [vec![1; bytes], vec![2; bytes]].concat();
        folder.write(&number.to_string(), &file(if descr.is_ascii() { 1 } else { 3 }, descr, &data));
        arguments += &format!(" --values {number} --values-out {number}");
    }
    folder.succeeds(&arguments);
    for (number, (descr, bytes)) in types.into_iter().enumerate() {
        let sorted = Npy::new(descr.trim_matches('\''), &[vec![2u8; bytes], vec![1; bytes]].concat()).shaped(&[2]);
        assert!(folder.read(&number.to_string()) == sorted, "{descr:.60}");
        let file_bytes = folder.path(&number.to_string()).metadata().unwrap().len() as usize;
        assert_eq!((file_bytes - 2 * bytes) % 64, 0, "NumPy aligns the data");
    }
}

#[test]
fn a_header_at_the_limit_gives_an_output_within_it() {
    let text = |name: &str| format!("{{'descr':[('{name}','B')],'fortran_order':False,'shape':(2,)}}");
    let header = header(1, &text(&"x".repeat(9999 - text("").len())));
    let folder = Folder::with(&[("keys.npy", &u32s(&[1, 0]))]);
    folder.write("values.npy", &[&header[..], b"ab"].concat());
    folder.succeeds("sort keys.npy --values values.npy --values-out values.npy");
    assert!(fs::read(folder.path("values.npy")).unwrap() == [&header[..], b"ba"].concat());
}
