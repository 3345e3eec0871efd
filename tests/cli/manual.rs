//! The examples of `vksort sort` in `docs/cli.md`, as a shell runs them.
#![cfg(unix)]

use crate::archives::archive;
use crate::folder::Folder;
use crate::npy::{Npy, u32s};

#[test]
fn the_examples_of_sort() {
    let (numbers, depths) = (u32s(&[3, 1, 2, 0]), Npy::new("<f4", &[0.5f32, 2.0, -1.0, 1.0]));
    let triples = Npy::new("|u1", b"dddbbbcccaaa").shaped(&[4, 3]);
    let folder = Folder::with(&[
        ("keys.npy", &numbers),
        ("depths.npy", &depths),
        ("table.npy", &numbers.clone().shaped(&[2, 2])),
        ("cells.npy", &numbers),
        ("ids.npy", &u32s(&[13, 11, 12, 10])),
        ("xyz.npy", &triples),
        ("logits.npy", &Npy::new("<f4", &Vec::from_iter((0..50u8).map(f32::from)))),
        ("scores.npy", &Npy::new("<V2", &[0x3F80u16, 0x7FC0, 0x4000])),
        ("columns.npy", &numbers),
        ("row_offsets.npy", &u32s(&[0, 2, 4])),
    ]);
    let members = [("depth.npy", &depths.to_bytes(1)[..]), ("colour.npy", &triples.to_bytes(1))];
    folder.write("scene.npz", &archive(zip::CompressionMethod::Deflated, &members));

    let (_, examples) = include_str!("../../docs/cli.md").split_once("## sort\n\n```sh\n").unwrap();
    folder.script_succeeds(&format!(
        "gzip -k keys.npy\n{}\ngzip -df sorted.npy.gz",
        examples.split_once("```").unwrap().0
    ));
    for (name, right) in [
        ("sorted.npy", u32s(&[0, 1, 2, 3])),
        ("columns_sorted.npy", u32s(&[2, 0, 3, 1]).shaped(&[2, 2])),
        ("ids.npy", u32s(&[10, 11, 12, 13])),
        ("colour.npy", Npy::new("|u1", b"cccdddaaabbb").shaped(&[4, 3])),
        ("tokens.npy", u32s(&Vec::from_iter((10..50).rev()))),
        ("order.npy", u32s(&[1, 2, 0])),
    ] {
        assert_eq!(folder.read(name), right, "{name}");
    }
}
