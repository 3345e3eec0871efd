//! An output may replace an input only with that input's own whole sorted form.

use crate::folder::Folder;
use crate::npy::u32s;
use std::fs;

fn folder() -> Folder {
    let [k, a, b, offsets] = [&[3, 1, 2][..], &[30, 10, 20], &[6, 4, 5], &[0, 1, 3]].map(u32s);
    Folder::with(&[("k.npy", &k), ("a.npy", &a), ("b.npy", &b), ("s.npy", &offsets)])
}

#[test]
fn anything_else_is_refused() {
    let folder = folder();
    fs::hard_link(folder.path("k.npy"), folder.path("hard.npy")).unwrap();
    folder.write("p", crate::profiles::version_1().as_bytes());
    for (options, words) in [
        ("--indices k.npy", &["input k.npy", "the indices"][..]),
        ("--indices hard.npy", &["cannot write hard.npy", "input k.npy"]),
        ("--top-k 2 -o k.npy", &["input k.npy", "--top-k"]),
        ("--chunk 2 --top-k 1 -o k.npy", &["input k.npy", "--top-k"]),
        ("--segments s.npy --top-k 1 -o k.npy", &["input k.npy", "--top-k"]),
        ("--top-k 2 --values a.npy --values-out a.npy", &["input a.npy", "--top-k"]),
        ("--segments s.npy -o s.npy", &["input s.npy", "sorted form of k.npy"]),
        ("--values a.npy --values-out k.npy", &["input k.npy", "sorted form of a.npy"]),
        ("--values a.npy --values b.npy --values-out b.npy --values-out a.npy", &["input b.npy", "form of a.npy"]),
        ("--profile p -o p", &["--profile"]),
    ] {
        folder.refuses(&format!("sort k.npy {options}"), words);
    }
}

#[cfg(unix)]
#[test]
fn a_file_is_the_same_behind_a_link_or_a_descriptor() {
    let folder = folder();
    folder.script_succeeds("ln -s k.npy link; (printf skip; cat k.npy) >late");
    for (script, cause) in [
        ("vksort sort link --indices k.npy", "the indices"),
        ("vksort sort k.npy --indices link", "the indices"),
        ("vksort sort - --indices k.npy <k.npy", "the indices"),
        ("vksort sort k.npy --indices - 1<>k.npy", "the indices"),
        ("vksort sort k.npy -o - >>k.npy", "leads to the input"),
        ("(dd bs=4 count=1 of=/dev/null; vksort sort - -o late) <late", "only the array at its end"),
    ] {
        folder.refuses_command(&mut folder.script(script), &[cause]);
    }
}

#[test]
fn a_top_k_that_keeps_every_key_is_whole() {
    let folder = folder();
    folder.succeeds("sort k.npy --top-k 3 -o k.npy --values a.npy --values-out a.npy");
    assert_eq!([folder.read("k.npy"), folder.read("a.npy")], [u32s(&[1, 2, 3]), u32s(&[10, 20, 30])]);
}
