//! Each bad input gets a message that names the cause, and every file stays as it was.

use crate::folder::Folder;
use crate::npy::{Npy, header, u32s};
use std::fs::File;

/// With `keys.npy`, and an `out.npy` that must survive.
fn folder() -> Folder {
    Folder::with(&[("keys.npy", &u32s(&[3, 1, 2, 0])), ("out.npy", &u32s(&[42]))])
}

#[track_caller]
fn refuses_file(bytes: &[u8], words: &[&str]) {
    let folder = folder();
    folder.write("bad.npy", bytes);
    let output = folder.refuses("sort bad.npy -o out.npy", &[words, &["bad.npy"]].concat());
    assert!(output.stderr.len() < 400, "the message has {} bytes", output.stderr.len());
}

#[test]
fn no_such_file_or_no_npy_file() {
    folder().refuses("sort absent.npy -o out.npy", &["cannot read absent.npy"]);
    folder().refuses("sort . -o out.npy", &["cannot read ."]);
    refuses_file(b"", &["empty"]);
    for other_format in [&b"3,1,2\n"[..], b"\x89HDF\r\n\x1a\n", b"\x1f\x8b"] {
        refuses_file(other_format, &["not a .npy or .npz file", "numpy.loadtxt", "numpy.save"]);
    }
}

#[test]
fn truncated_at_any_byte() {
    let whole = u32s(&[3, 1, 2]).to_bytes(1);
    (6..whole.len()).for_each(|length| refuses_file(&whole[..length], &["truncated"]));
}

#[test]
fn headers_that_promise_terabytes() {
    for shape in [&[1 << 40][..], &[1 << 30, 1 << 30], &[1 << 32, 1 << 32], &[u64::MAX >> 1; 3]] {
        refuses_file(&u32s(&[1]).shaped(shape).to_bytes(1), &["truncated", &shape[0].to_string(), "4 bytes follow"]);
    }
    refuses_file(b"\x93NUMPY\x02\x00\xff\xff\xff\xff{", &["4294967295 bytes", "limit is 10000"]);
}

#[test]
fn damaged_headers() {
    let with = |descr, shape| format!("{{'descr': {descr}, 'fortran_order': False, 'shape': {shape}}}");
    let texts = [with("'<u4'", "(-1,)"), with("'<u4'", "(1.5,)"), with("'<u4'", "(1,"), with("'<x4'", "(1,)")];
    for text in texts.into_iter().chain(["{}".into(), "-".repeat(9000), "\u{e9}".into()]) {
        refuses_file(&[header(1, &text), vec![0; 4]].concat(), &["damaged"]);
    }
    for nested in ["(".repeat(9000), "[".repeat(150) + &"1,".repeat(4900)] {
        refuses_file(&header(1, &nested), &["damaged"]);
    }
    refuses_file(&header(3, &" ".repeat(10_000)), &["limit is 10000"]);
    refuses_file(&u32s(&[1]).to_bytes(9), &["version"]);
    for fields in ["[1]", "[('a',)]", "[('a', '<u4', -1)]", "[('a', 4)]"] {
        refuses_file(&Npy::new(fields, &[0u32]).to_bytes(1), &["damaged"]);
    }
}

#[test]
fn arrays_that_cannot_be_sorted() {
    refuses_file(&Npy::new("<c8", &[0u64]).to_bytes(1), &["complex64", "astype"]);
    refuses_file(&Npy::new("<f16", &[0u128]).to_bytes(1), &["float128", "astype"]);
    refuses_file(&Npy::new("<U1", &[0u32]).to_bytes(1), &["<U1", "astype"]);
    refuses_file(&Npy::new("<V1", &[0u8]).to_bytes(1), &["raw bytes", "ml_dtypes"]);
    refuses_file(&Npy::new("[('a', '<u4')]", &[0u32]).to_bytes(1), &["structured", "--values"]);
    refuses_file(&Npy::new("[('a', '|O')]", &[0u64]).to_bytes(1), &["Python objects"]);
    refuses_file(&Npy::new("|O", &[0u64]).to_bytes(1), &["Python objects"]);
    refuses_file(&u32s(&[1]).shaped(&[]).to_bytes(1), &["scalar"]);
}

/// The file is sparse.
#[test]
fn more_keys_than_the_library_takes() {
    let (folder, keys) = (folder(), u64::from(vksort::MAX_CAPACITY) + 1);
    let header = u32s(&[]).shaped(&[keys]).to_bytes(1);
    folder.write("huge.npy", &header);
    File::options().write(true).open(folder.path("huge.npy")).unwrap().set_len(keys * 4 + header.len() as u64).unwrap();
    folder.refuses("sort huge.npy -o out.npy", &["1073741825 elements", "limit is 1073741824"]);
}

/// A pipe has no size to compare the header with.
#[cfg(unix)]
#[test]
fn promises_through_a_pipe() {
    use std::io::Write;
    for (keys, words) in [
        (1000, &["truncated", "4000 bytes"][..]),
        (1 << 40, &["1099511627776 elements", "limit"]),
        // No data follows, so this message shows that the device's limits come before any reading.
        (1 << 30, &["1073741824 keys", "maxStorageBufferRange"]),
    ] {
        let (folder, (reader, mut writer)) = (folder(), std::io::pipe().unwrap());
        writer.write_all(&u32s(&[1]).shaped(&[keys]).to_bytes(1)).unwrap();
        drop(writer);
        folder.refuses_command(folder.command("sort /dev/stdin -o out.npy").stdin(reader), words);
    }
}

#[test]
fn a_run_longer_than_the_device_binds() {
    let folder = Folder::with(&[("keys.npy", &u32s(&[0; 600])), ("offsets.npy", &u32s(&[0, 1, 600]))]);
    for (options, keys) in [("", 600), ("--chunk 300", 300), ("--segments offsets.npy", 599)] {
        let arguments = format!("sort keys.npy -o keys.npy {options} --tune max_binding_bytes=1024");
        folder.refuses(&arguments, &["keys.npy", &format!("{keys} keys"), "at most", "maxStorageBufferRange"]);
    }
    folder.refuses("sort keys.npy -o keys.npy --tune max_binding_bytes=1024", &["at most 256 fit"]);
}

#[test]
fn values_of_another_shape() {
    let folder = folder();
    for shape in [&[3][..], &[2, 2]] {
        folder.write("values.npy", &u32s(&vec![0; shape.iter().product::<u64>() as usize]).shaped(shape).to_bytes(1));
        let arguments = "sort keys.npy -o out.npy --values values.npy --values-out values.npy";
        folder.refuses(arguments, &["values.npy", &format!("{shape:?}"), "[4]"]);
    }
}

#[test]
fn bad_offsets() {
    let folder = folder();
    for (offsets, words) in [
        (u32s(&[0, 3, 2, 4]), &["position 2", "decreases"][..]),
        (u32s(&[0, 5]), &["position 1", "past the end"]),
        (Npy::new("<u8", &[0, 1u64 << 32]), &["position 1", "4294967296"]),
        (Npy::new("<i2", &[-1i16, 4]), &["position 0", "negative"]),
        (Npy::new("<f4", &[0f32, 4.0]), &["float32", "integers"]),
        (u32s(&[0, 4]).shaped(&[1, 2]), &["one dimension"]),
        (u32s(&[]), &["empty"]),
    ] {
        folder.write("offsets.npy", &offsets.to_bytes(1));
        folder.refuses("sort keys.npy -o out.npy --segments offsets.npy", &[words, &["offsets.npy"]].concat());
    }
}

#[test]
fn offsets_of_another_convention_are_refused_with_the_likely_cause() {
    let folder = Folder::with(&[("keys.npy", &u32s(&[5, 4, 3, 2, 1, 0]))]);
    for (offsets, words) in [
        (&[3, 6][..], &["from 3 to 6", "ends, put a 0 in front", "--allow-gaps"][..]),
        (&[0, 3], &["from 0 to 3", "starts, append 6", "--allow-gaps"]),
        (&[3, 3], &["lengths", "cumulative sum"]),
        (&[4, 2], &["decreases", "lengths"]),
        (&[1, 4, 7], &["past the end", "subtract 1"]),
        (&[0, 0, 0, 1, 1, 1], &["each key's segment"]),
        (&[0], &["leave out"]),
    ] {
        folder.write("offsets.npy", &u32s(offsets).to_bytes(1));
        for options in ["-o keys.npy --validate", "-o top.npy --top-k 1"] {
            folder.refuses(&format!("sort keys.npy --segments offsets.npy {options}"), words);
        }
    }
}

#[test]
fn options_that_do_not_fit() {
    let folder = folder();
    folder.write("rows.npy", &Npy::new("<f4", &[0f32; 4]).shaped(&[2, 2]).to_bytes(1));
    folder.write("floats.npy", &Npy::new("<f4", &[0f32; 4]).to_bytes(1));
    folder.write("halves.npy", &Npy::new("<f2", &[0u16]).to_bytes(1));
    folder.write("days.npy", &Npy::new("<M8[D]", &[0i64]).to_bytes(1));
    for (arguments, words) in [
        ("keys.npy --chunk 0", &["--chunk"][..]),
        ("keys.npy --chunk 3 --group-size 256", &["power of two", "not 3"]),
        ("keys.npy --chunk 512 --group-size 256", &["256", "not 512"]),
        ("keys.npy --chunk 2 --group-size 2048", &["1024", "not 2048"]),
        ("keys.npy --chunk 2 --group-size 2 --descending", &["--group-size", "--descending"]),
        ("floats.npy --chunk 2 --group-size 2", &["uint32", "float32"]),
        ("keys.npy --bits 8", &["0..16"]),
        ("keys.npy --bits 0..33", &["0..33", "32"]),
        ("floats.npy --bits 1..32 --float-order numpy", &["NumPy", "1..32"]),
        ("floats.npy --bits 1..32 --float-order pytorch", &["PyTorch", "1..32"]),
        ("keys.npy --allow-gaps", &["--segments"]),
        ("halves.npy --bits 0..17", &["0..17", "0..16", "float16"]),
        ("halves.npy --bits 1..16 --float-order numpy", &["NumPy", "1..16"]),
        ("halves.npy --chunk 2 --group-size 2", &["uint32", "float16"]),
        ("days.npy --bits 0..8", &["NaT", "int64"]),
        ("rows.npy --axis 2", &["--axis 2", "-2 to 1"]),
        ("rows.npy --axis -3", &["--axis -3", "[2, 2]"]),
        ("keys.npy --values keys.npy --values keys.npy --values-out a.npy", &["--values-out", "2 and 1"]),
        ("keys.npy --top-k 5", &["--top-k 5", "4 keys"]),
        ("rows.npy --top-k 3", &["--top-k 3", "2 keys"]),
        ("rows.npy --chunk 2", &["one dimension", "[2, 2]"]),
        ("keys.npy --values keys.npy", &["--values-out"]),
        ("keys.npy --tune tile=1", &["no tuning is called tile"]),
        ("keys.npy --device no-such-card", &["no-such-card", "choose one of 0:"]),
    ] {
        folder.refuses(&format!("sort -o out.npy {arguments}"), words);
    }
    folder.refuses("sort keys.npy", &["--output"]);
}
