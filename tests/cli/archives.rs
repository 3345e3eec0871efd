//! Inputs in .npz files.

use crate::folder::Folder;
use crate::npy::u32s;
use std::io::{Cursor, Write};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

pub fn archive(method: CompressionMethod, members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in members {
        // NumPy always writes the 64-bit sizes.
        writer.start_file(*name, SimpleFileOptions::default().compression_method(method).large_file(true)).unwrap();
        writer.write_all(bytes).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

fn folder() -> Folder {
    let [keys, ids, offsets] = [&[3, 1, 2][..], &[30, 10, 20], &[0, 2, 3]].map(|data| u32s(data).to_bytes(1));
    let folder = Folder::with(&[]);
    folder.write("one.npz", &archive(CompressionMethod::Stored, &[("arr_0.npy", &keys)]));
    let members = [("keys.npy", &keys[..]), ("a:b.npy", &ids), ("offsets.npy", &offsets)];
    folder.write("many.npz", &archive(CompressionMethod::Deflated, &members));
    folder
}

#[test]
fn the_only_array_or_a_named_one() {
    let folder = folder();
    folder.succeeds("sort one.npz -o out.npy");
    assert_eq!(folder.read("out.npy"), u32s(&[1, 2, 3]));
    folder.succeeds("sort many.npz:keys --segments many.npz:offsets --values many.npz:a:b --values-out out.npy");
    assert_eq!(folder.read("out.npy"), u32s(&[10, 30, 20]));
}

#[cfg(unix)]
#[test]
fn through_a_pipe_or_beside_a_file_of_that_name() {
    let folder = folder();
    folder.script_succeeds("cat many.npz | vksort sort /dev/stdin:keys -o out.npy");
    assert_eq!(folder.read("out.npy"), u32s(&[1, 2, 3]));
    folder.write("many.npz:keys", &u32s(&[9, 8]).to_bytes(1));
    folder.succeeds("sort many.npz:keys -o out.npy");
    assert_eq!(folder.read("out.npy"), u32s(&[8, 9]));
}

#[test]
fn an_unclear_choice_lists_the_arrays() {
    let folder = folder();
    folder.refuses("sort many.npz -o out.npy", &["keys, a:b, offsets", "many.npz:keys"]);
    folder.refuses("sort many.npz:depths -o out.npy", &["no array 'depths'", "keys, a:b, offsets"]);
    folder.write("plain.npy", &u32s(&[1]).to_bytes(1));
    folder.refuses("sort plain.npy:keys -o out.npy", &["only a .npz", "plain.npy"]);
}

#[test]
fn an_archive_is_never_an_output() {
    let folder = folder();
    std::fs::hard_link(folder.path("many.npz"), folder.path("alias")).unwrap();
    folder.write("k.npy", &u32s(&[2, 1]).to_bytes(1));
    for output in ["many.npz", "many.npz:keys", "alias", "alias:a", "new.npz", "new.NPZ:a"] {
        for arguments in ["sort many.npz:keys -o", "sort k.npy -o", "sort k.npy --indices", "tune -o"] {
            folder.refuses(&format!("{arguments} {output}"), &[&format!("cannot write {output}"), "archive"]);
        }
    }
    #[cfg(target_os = "linux")]
    folder.refuses_command(&mut folder.script("vksort sort k.npy -o - 1<>alias"), &["standard output", "archive"]);
}

#[cfg(unix)]
#[test]
fn an_endless_archive_on_a_pipe_meets_a_limit() {
    let folder = folder();
    folder.refuses_command(&mut folder.script("vksort sort <(cat one.npz /dev/zero) -o out.npy"), &["limit", "1 GiB"]);
}

#[test]
fn damaged_and_foreign_archives() {
    let (folder, keys) = (folder(), u32s(&[3, 1, 2]).to_bytes(1));
    let stored = |name, bytes| archive(CompressionMethod::Stored, &[(name, bytes)]);
    let whole = stored("keys.npy", &keys);
    let mut flipped = whole.clone();
    flipped[whole.windows(keys.len()).position(|window| window == keys).unwrap() + keys.len() - 1] ^= 1;
    let twice = keys.repeat(2);
    for (bytes, cause) in [
        (whole[..whole.len() / 2].to_vec(), "truncated or damaged"),
        (flipped, "checksum"),
        (stored("keys.npy", &twice), "extra bytes"),
        (stored("data.pkl", &keys), "numpy.save"),
        (archive(CompressionMethod::Stored, &[]), "no .npy file"),
    ] {
        folder.write("bad.npz", &bytes);
        folder.refuses("sort bad.npz -o out.npy", &["bad.npz", cause]);
    }
}
