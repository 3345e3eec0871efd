//! Standard input and output, descriptors, pipes and devices, as a shell sets them up.
#![cfg(unix)]

use crate::folder::Folder;
use crate::npy::{Npy, u32s};
use std::fs;
use std::os::unix::fs::{FileTypeExt, symlink};
#[cfg(target_os = "linux")]
use std::process::Stdio;

fn folder() -> Folder {
    Folder::with(&[("keys.npy", &u32s(&[3, 1, 2])), ("out.npy", &u32s(&[42]))])
}

#[test]
fn a_dash_is_standard_input_and_output() {
    let folder = folder();
    for script in [
        "cat keys.npy | vksort sort - -o - | cat",
        "(printf skip; cat keys.npy) >late && (dd bs=4 count=1 of=/dev/null; vksort sort - -o -) <late",
        "vksort sort keys.npy --values - --values-out - <keys.npy",
    ] {
        assert_eq!(Npy::parse(&folder.script_succeeds(script)), u32s(&[1, 2, 3]), "{script}");
    }
    assert!(!folder.path("-").exists());
    folder.refuses("sort - --values - --values-out out.npy", &["only one input", "standard input"]);
    let twice = "vksort sort - --values /dev/stdin --values-out out.npy <keys.npy";
    folder.refuses_command(&mut folder.script(twice), &["only one input", "/dev/stdin"]);
    folder.refuses("sort keys.npy -o - --indices /dev/stdout", &["same file", "standard output"]);
    folder.refuses("sort - -o out.npy", &["cannot read standard input"]);
}

#[test]
fn a_descriptor_is_written_from_its_position() {
    let folder = folder();
    symlink("/dev/stdout", folder.path("link")).unwrap();
    let mut scripts = vec![
        "printf head >log; vksort sort keys.npy -o /dev/stdout >>log; printf tail >>log",
        "printf head >log; vksort sort keys.npy -o /dev/fd/7 7>>log; printf tail >>log",
        "(printf head; vksort sort keys.npy -o -; printf tail) >log",
        "(printf head; vksort sort keys.npy -o link; printf tail) >log",
    ];
    if cfg!(target_os = "linux") {
        scripts.push("exec 7>>log; : >log; printf head >&7; vksort sort keys.npy -o /proc/$$/fd/7; printf tail >&7");
    }
    for script in scripts {
        folder.script_succeeds(script);
        let log = fs::read(folder.path("log")).unwrap();
        let array = log.strip_prefix(b"head").and_then(|rest| rest.strip_suffix(b"tail"));
        assert_eq!(array.map(Npy::parse), Some(u32s(&[1, 2, 3])), "{script}");
    }
}

#[test]
fn named_pipes_and_devices_stay_what_they_are() {
    let folder = folder();
    let script = "mkfifo a b; (cat a >out.npy; cat b) & vksort sort keys.npy -o a --indices b; wait";
    assert_eq!(Npy::parse(&folder.script_succeeds(script)), u32s(&[1, 2, 0]));
    assert_eq!(folder.read("out.npy"), u32s(&[1, 2, 3]));
    assert!(folder.path("a").metadata().unwrap().file_type().is_fifo());
    folder.succeeds("sort keys.npy -o /dev/null --indices /dev/null");
}

/// Each array is more than a pipe holds, so its writer waits until it is read.
#[test]
fn one_program_fills_and_empties_named_pipes_in_any_order() {
    let (rising, falling): (Vec<u32>, Vec<u32>) = ((0..100_000).collect(), (0..100_000).map(|key| key ^ 1).collect());
    let offsets = u32s(&(0..=50_000).map(|segment| segment * 2).collect::<Vec<_>>());
    let folder = Folder::with(&[("k.npy", &u32s(&falling)), ("v.npy", &u32s(&rising)), ("s.npy", &offsets)]);
    folder.script_succeeds("mkfifo k v s a b");
    for (inputs, outputs) in [("k v s", "a b"), ("s v k", "b a")] {
        folder.script_succeeds(&format!(
            "timeout 300 \"$VKSORT\" sort k --values v --segments s -o a --values-out b &
             for pipe in {inputs}; do timeout 300 cp $pipe.npy $pipe; done
             for pipe in {outputs}; do timeout 300 cat $pipe >$pipe.npy; done; wait $!"
        ));
        assert!(folder.read("a.npy") == u32s(&rising) && folder.read("b.npy") == u32s(&falling), "{inputs}");
    }
    folder.refuses("sort k --values ./k --values-out out.npy", &["same pipe"]);
    // Nobody ever opens `k`.
    folder.refuses("sort k --values absent.npy --values-out out.npy", &["cannot read absent.npy"]);
}

#[test]
fn descriptors_that_cannot_take_an_output() {
    let folder = folder();
    for (script, cause) in [
        // The program itself has the keys open under this number.
        ("vksort sort keys.npy -o /dev/fd/3 3>&-", "descriptor 3 is not open"),
        ("vksort sort keys.npy -o /dev/fd/99", "descriptor 99 is not open"),
        ("vksort sort keys.npy -o /dev/stdin <out.npy", "not open for writing"),
        ("vksort sort keys.npy -o - --indices out.npy >>out.npy", "same file"),
    ] {
        folder.refuses_command(&mut folder.script(script), &[cause]);
    }
}

#[test]
fn extra_bytes_after_any_input() {
    let folder = Folder::with(&[("keys.npy", &u32s(&[3, 1, 2])), ("good.npy", &u32s(&[0, 1, 3]))]);
    let array = u32s(&[0, 1, 3]).to_bytes(1);
    folder.write("two.npy", &array.repeat(2));
    let extra = format!("{} extra bytes", array.len());
    for options in ["IN -o two.npy", "keys.npy --values IN --values-out two.npy", "keys.npy --segments IN -o keys.npy"]
    {
        folder.refuses(&format!("sort {}", options.replace("IN", "two.npy")), &["two.npy", &extra]);
        let piped = format!("cat two.npy | vksort sort {}", options.replace("IN", "-"));
        folder.refuses_command(&mut folder.script(&piped), &["standard input", &extra]);
    }
    let endless = "vksort sort <(cat good.npy /dev/zero) -o keys.npy";
    folder.refuses_command(&mut folder.script(endless), &["at least", "extra bytes"]);
}

/// A pipe whose reader has left.
#[cfg(target_os = "linux")]
fn closed() -> Stdio {
    std::io::pipe().unwrap().1.into()
}

#[cfg(target_os = "linux")]
fn full() -> Stdio {
    fs::File::options().write(true).open("/dev/full").unwrap().into()
}

#[cfg(target_os = "linux")]
#[test]
fn standard_error_that_takes_nothing_changes_no_status() {
    let folder = folder();
    for (arguments, status) in [
        ("sort absent.npy -o out.npy", 1),
        ("sort --no-such-option", 2),
        ("sort keys.npy -o out.npy --validate", 0),
        ("probe --self-test --sorts 1 --seed 7 --max-keys 8 --tune family=7", 0),
    ] {
        for stream in [closed, full] {
            let output = folder.command(arguments).stderr(stream()).output().unwrap();
            assert_eq!(output.status.code(), Some(status), "{arguments}");
        }
    }
    assert_eq!(folder.read("out.npy"), u32s(&[1, 2, 3]));
}

#[cfg(target_os = "linux")]
#[test]
fn standard_output_that_takes_nothing_is_a_failure() {
    let folder = folder();
    for arguments in ["--help", "completions bash", "probe", "bench --list", "sort keys.npy -o - --indices out.npy"] {
        folder.refuses_command(folder.command(arguments).stdout(full()), &["No space left"]);
        let output = folder.command(arguments).stdout(closed()).output().unwrap();
        assert_eq!((output.status.code(), output.stderr), (Some(141), Vec::new()), "{arguments}");
    }
    assert_eq!(folder.read("out.npy"), u32s(&[42]));
}
