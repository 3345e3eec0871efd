//! `vksort sort` on good input. The arrays are tiny and of few kinds, since each run compiles its own pipelines.

use crate::folder::Folder;
use crate::npy::{Npy, u32s};

/// Returns the sorted keys and the indices.
#[track_caller]
pub fn argsort(keys: &Npy, options: &str) -> (Npy, Npy) {
    let folder = Folder::with(&[("in.npy", keys)]);
    folder.succeeds(&format!("sort in.npy -o out.npy --indices indices.npy {options}"));
    assert_eq!(&folder.read("in.npy"), keys);
    (folder.read("out.npy"), folder.read("indices.npy"))
}

#[test]
fn the_file_gives_the_key_type() {
    let indices = u32s(&[2, 1, 0]);
    let (big, huge) = (1 << 31, 1 << 63);
    for (keys, sorted) in [
        (u32s(&[big, 1, 0]), u32s(&[0, 1, big])),
        (Npy::new("<i4", &[1, -1, -2]), Npy::new("<i4", &[-2, -1, 1])),
        (Npy::new("<f4", &[1f32, -1.0, -2.0]), Npy::new("<f4", &[-2f32, -1.0, 1.0])),
        (Npy::new("<u8", &[huge, 1u64 << 32, 5]), Npy::new("<u8", &[5, 1 << 32, huge])),
        (Npy::new("<i8", &[1i64, -1, -2]), Npy::new("<i8", &[-2i64, -1, 1])),
        (Npy::new("<f8", &[1f64, -1.0, -2.0]), Npy::new("<f8", &[-2f64, -1.0, 1.0])),
        (Npy::new(">u4", &[256u32, 2, 1].map(u32::to_be)), Npy::new(">u4", &[1u32, 2, 256].map(u32::to_be))),
    ] {
        assert_eq!(argsort(&keys, ""), (sorted, indices.clone()));
    }
}

#[test]
fn every_format_version_and_the_input_as_output() {
    let folder = Folder::with(&[]);
    for version in 1..=3 {
        folder.write("keys.npy", &u32s(&[3, 1, 2]).to_bytes(version));
        folder.succeeds("sort keys.npy -o keys.npy");
        assert_eq!(folder.read("keys.npy"), u32s(&[1, 2, 3]));
        assert_eq!(folder.snapshot().len(), 1);
    }
}

#[test]
fn empty_arrays_keep_their_shape() {
    for shape in [&[0][..], &[0, 3], &[3, 0]] {
        let empty = u32s(&[]).shaped(shape);
        assert_eq!(argsort(&empty, "--validate"), (empty.clone(), empty));
    }
}

#[test]
fn descending_and_bit_ranges_are_stable() {
    assert_eq!(argsort(&u32s(&[0, 1, 0]), "--descending").1, u32s(&[1, 0, 2]));
    assert_eq!(
        argsort(&u32s(&[0x100, 1, 0x200, 0]), "--bits 0..8"),
        (u32s(&[0x100, 0x200, 0, 1]), u32s(&[0, 2, 3, 1]))
    );
}

#[test]
fn chunks_with_a_short_last_one() {
    let keys = u32s(&[9, 7, 8, 3, 2, 1, 5, 4]);
    assert_eq!(argsort(&keys, "--chunk 3"), (u32s(&[7, 8, 9, 1, 2, 3, 4, 5]), u32s(&[1, 2, 0, 2, 1, 0, 1, 0])));
    assert_eq!(argsort(&u32s(&[9, 7, 8]), "--chunk 4000000000").1, u32s(&[1, 2, 0]));
}

#[test]
fn chunks_by_falcors_rules() {
    let folder = Folder::with(&[("in.npy", &u32s(&[4, 3, 2, 1, 9, 8]))]);
    for options in ["", "--no-subgroups"] {
        let (_, log) =
            folder.succeeds(&format!("sort in.npy -o out.npy --chunk 4 --group-size 64 --validate {options}"));
        assert_eq!(folder.read("out.npy"), u32s(&[1, 2, 3, 4, 8, 9]));
        assert!(log.contains("validated: no faults; 6 keys"), "{log}");
    }
}

#[test]
fn the_last_axis_in_c_and_fortran_order() {
    let rows = |data| u32s(data).shaped(&[2, 1, 3]);
    assert_eq!(argsort(&rows(&[3, 1, 2, 6, 5, 4]), ""), (rows(&[1, 2, 3, 4, 5, 6]), rows(&[1, 2, 0, 2, 1, 0])));
    let columns = |data| rows(data).fortran();
    let sorted = (columns(&[1, 4, 2, 5, 3, 6]), columns(&[1, 2, 2, 1, 0, 0]));
    assert_eq!(argsort(&columns(&[3, 6, 1, 5, 2, 4]), ""), sorted);
    let top = |data| u32s(data).shaped(&[2, 1, 2]).fortran();
    assert_eq!(argsort(&columns(&[3, 6, 1, 5, 2, 4]), "--top-k 2"), (top(&[1, 4, 2, 5]), top(&[1, 2, 2, 1])));
}

#[test]
fn any_axis() {
    let cube = |data| u32s(data).shaped(&[2, 3, 2]);
    let keys = cube(&[5, 0, 3, 4, 1, 2, 0, 9, 8, 1, 7, 2]);
    let first = (cube(&[0, 0, 3, 1, 1, 2, 5, 9, 8, 4, 7, 2]), cube(&[1, 0, 0, 1, 0, 0, 0, 1, 1, 0, 1, 1]));
    assert_eq!(argsort(&keys, "--axis 0"), first);
    let middle = (cube(&[1, 0, 3, 2, 5, 4, 0, 1, 7, 2, 8, 9]), cube(&[2, 0, 1, 2, 0, 1, 0, 1, 2, 2, 1, 0]));
    assert_eq!(argsort(&keys, "--axis -2"), middle);
    let top = |data| u32s(data).shaped(&[2, 1, 2]);
    assert_eq!(argsort(&keys, "--axis 1 --top-k 1"), (top(&[1, 0, 0, 1]), top(&[2, 0, 0, 1])));
    let columns = |data| u32s(data).shaped(&[3, 2]).fortran();
    assert_eq!(argsort(&columns(&[3, 1, 2, 6, 5, 4]), "--axis 0").0, columns(&[1, 2, 3, 4, 5, 6]));
}

#[test]
fn rows_and_chunks_past_the_binding_limit() {
    let keys: Vec<u32> = (0..1000).rev().collect();
    let sorted: Vec<u32> = keys.chunks(4).flat_map(|row| row.iter().rev().copied()).collect();
    let (tight, rows) = ("--tune max_binding_bytes=1024 --validate", |data| u32s(data).shaped(&[250, 4]));
    let indices = [3, 2, 1, 0].repeat(250);
    assert_eq!(argsort(&rows(&keys), tight), (rows(&sorted), rows(&indices)));
    let folder = Folder::with(&[("in.npy", &u32s(&keys))]);
    folder.succeeds(&format!("sort in.npy -o out.npy --chunk 4 --group-size 64 {tight}"));
    assert_eq!(folder.read("out.npy"), u32s(&sorted));
}

#[test]
fn top_k_of_an_array_and_of_chunks() {
    assert_eq!(argsort(&u32s(&[1, 1, 1, 5]), "--top-k 2 --descending --validate"), (u32s(&[5, 1]), u32s(&[3, 0])));
    assert_eq!(argsort(&u32s(&[1, 1, 1, 5]), "--top-k 0"), (u32s(&[]), u32s(&[])));
    let kept = (u32s(&[7, 8, 1, 2, 5]), u32s(&[1, 2, 2, 1, 0]));
    assert_eq!(argsort(&u32s(&[9, 7, 8, 3, 2, 1, 5]), "--chunk 3 --top-k 2"), kept);
}

/// Returns the sorted values.
#[track_caller]
fn carry(keys: &Npy, values: &Npy, options: &str) -> Npy {
    let folder = Folder::with(&[("keys.npy", keys), ("values.npy", values)]);
    folder.succeeds(&format!("sort keys.npy --values values.npy --values-out out.npy {options}"));
    folder.read("out.npy")
}

#[test]
fn values_of_any_size() {
    let keys = u32s(&[2, 0, 1]);
    for (dtype, bytes) in [("|u1", 1), ("|S3", 3), (">f4", 4), ("<f8", 8), ("<M8[ns]", 8), ("<c16", 16)] {
        let values = |order: [u8; 3]| {
            let data = order.map(|element| (0..bytes).map(|byte| element * 16 + byte).collect::<Vec<_>>());
            Npy::new(dtype, &data.concat()).shaped(&[3])
        };
        assert_eq!(carry(&keys, &values([0, 1, 2]), ""), values([1, 2, 0]));
    }
}

#[test]
fn structured_values_keep_their_fields() {
    // A title, padding, a field with a shape, and structures within structures.
    let fields = "[(('t', 'x[0]'), '|u1'), ('', '|V1'), ('p', [('q', [('r', '>u2', (2,))])])]";
    let values = |data: &[u8; 12]| Npy::new(fields, data).shaped(&[2]);
    assert_eq!(carry(&u32s(&[1, 0]), &values(b"abcdefABCDEF"), ""), values(b"ABCDEFabcdef"));

    let folder = Folder::with(&[("keys.npy", &u32s(&[1, 0]))]);
    for version in [1, 3] {
        folder.write("values.npy", &Npy::new("[('H\u{f6}he', '|u1')]", b"ab").to_bytes(version));
        folder.succeeds("sort keys.npy --values values.npy --values-out out.npy");
        assert_eq!(folder.read("out.npy"), Npy::new("[('H\u{f6}he', '|u1')]", b"ba"));
    }
}

#[test]
fn further_dimensions_move_with_their_key() {
    let bytes = |data: &[u8], shape: &[u64]| Npy::new("|u1", data).shaped(shape);
    let keys = u32s(&[2, 0, 1]);
    assert_eq!(carry(&keys, &bytes(b"aAbBcC", &[3, 2]), ""), bytes(b"bBcCaA", &[3, 2]));
    assert_eq!(carry(&keys, &bytes(b"abcABC", &[3, 2]).fortran(), "--top-k 2"), bytes(b"bcBC", &[2, 2]).fortran());
    assert_eq!(carry(&keys, &bytes(b"", &[3, 0]), ""), bytes(b"", &[3, 0]));
    let (keys, shape) = (u32s(&[1, 0, 0, 1]).shaped(&[2, 2]), [2, 2, 2]);
    assert_eq!(carry(&keys, &bytes(b"aAbBcCdD", &shape), "--axis -2"), bytes(b"cCbBaAdD", &shape));
}

#[test]
fn several_values_at_once() {
    let (names, weights) = (Npy::new("|S1", b"cab"), Npy::new("<f8", &[0.5, 1.5, 2.5]));
    let folder = Folder::with(&[("keys.npy", &u32s(&[2, 0, 1])), ("a.npy", &names), ("b.npy", &weights)]);
    folder.succeeds("sort keys.npy --values a.npy --values-out a.npy --values b.npy --values-out b.npy");
    assert_eq!(folder.read("a.npy"), Npy::new("|S1", b"abc"));
    assert_eq!(folder.read("b.npy"), Npy::new("<f8", &[1.5, 2.5, 0.5]));
}

#[test]
fn values_follow_rows_and_top_k_whatever_their_order() {
    let keys = u32s(&[3, 1, 2, 6, 5, 4]).shaped(&[2, 3]);
    let values = u32s(&[10, 13, 11, 14, 12, 15]).shaped(&[2, 3]).fortran();
    for options in ["--top-k 2", "--top-k 2 --indices indices.npy"] {
        assert_eq!(carry(&keys, &values, options), u32s(&[11, 15, 12, 14]).shaped(&[2, 2]).fortran());
    }
}

#[test]
fn gaps_on_request_leave_the_keys_outside_the_segments() {
    let (keys, values) = (u32s(&[9, 3, 1, 9, 2, 0, 7]), Npy::new("|u1", b"abcdefg"));
    for offsets in [Npy::new("|i1", &[1i8, 3, 3, 6]), Npy::new(">u8", &[1u64, 3, 3, 6].map(u64::to_be))] {
        let folder = Folder::with(&[("k.npy", &keys), ("v.npy", &values), ("offsets.npy", &offsets)]);
        let outputs = "-o k.npy --indices i.npy --values v.npy --values-out v.npy";
        folder.succeeds(&format!("sort k.npy --segments offsets.npy --allow-gaps {outputs}"));
        assert_eq!(folder.read("k.npy"), u32s(&[9, 1, 3, 0, 2, 9, 7]));
        assert_eq!(folder.read("i.npy"), u32s(&[0, 1, 0, 2, 1, 0, 0]));
        assert_eq!(folder.read("v.npy"), Npy::new("|u1", b"acbfedg"));
    }
}

/// With a k of 3, room for k entries of each segment would be more than all the keys.
#[test]
fn top_k_of_segments_has_no_padding() {
    let (keys, values) = (u32s(&[9, 3, 9, 2, 0, 7, 1]), Npy::new("|u1", b"abcdefg"));
    let folder = Folder::with(&[("k.npy", &keys), ("v.npy", &values), ("offsets.npy", &u32s(&[1, 2, 2, 6]))]);
    for (k, kept) in [(0, 0), (2, 3), (3, 4), (99, 5)] {
        let outputs = "-o out.npy --indices i.npy --values v.npy --values-out moved.npy";
        folder.succeeds(&format!("sort k.npy --segments offsets.npy --allow-gaps --top-k {k} {outputs}"));
        assert_eq!(folder.read("out.npy"), u32s(&[3, 0, 2, 7, 9][..kept]));
        assert_eq!(folder.read("i.npy"), u32s(&[0, 2, 1, 3, 0][..kept]));
        assert_eq!(folder.read("moved.npy"), Npy::new("|u1", &b"bedfc"[..kept]));
    }
}
