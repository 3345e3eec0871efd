//! Outputs appear whole or not at all.
#![cfg(unix)]

use crate::folder::{Folder, text};
use crate::npy::{Npy, u32s};
use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};
use std::process::{Child, Command, Stdio};

fn folder() -> Folder {
    Folder::with(&[("keys.npy", &u32s(&[3, 1, 2])), ("out.npy", &u32s(&[42]))])
}

#[test]
fn two_outputs_with_one_name() {
    let folder = folder();
    symlink("out.npy", folder.path("link.npy")).unwrap();
    symlink("new.npy", folder.path("dangling.npy")).unwrap();
    fs::hard_link(folder.path("out.npy"), folder.path("hard.npy")).unwrap();
    for [first, second] in [["out", "out"], ["out", "hard"], ["new", "./new"], ["out", "link"], ["dangling", "new"]] {
        folder.refuses(&format!("sort keys.npy -o {first}.npy --indices {second}.npy"), &["same file"]);
    }
}

#[test]
fn places_that_cannot_be_written() {
    let folder = folder();
    fs::create_dir(folder.path("folder")).unwrap();
    symlink("loop.npy", folder.path("loop.npy")).unwrap();
    fs::set_permissions(folder.path("out.npy"), Permissions::from_mode(0o444)).unwrap();
    for (path, cause) in [
        ("absent/out.npy", "folder"),
        ("folder", "is a folder"),
        ("absent/", "names no file"),
        ("loop.npy", "symbolic link"),
        ("out.npy", "read-only"),
    ] {
        folder
            .refuses(&format!("sort keys.npy -o keys.npy --indices {path}"), &[&format!("cannot write {path}"), cause]);
    }
}

#[test]
fn links_and_permissions_survive() {
    let folder = folder();
    symlink("out.npy", folder.path("link.npy")).unwrap();
    fs::set_permissions(folder.path("out.npy"), Permissions::from_mode(0o640)).unwrap();
    folder.succeeds("sort keys.npy -o link.npy");
    assert!(folder.path("link.npy").is_symlink());
    assert_eq!(folder.read("out.npy"), u32s(&[1, 2, 3]));
    assert_eq!(folder.path("out.npy").metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

/// Only root can give a file away. For anybody else, the test keeps the owner that the file has.
#[test]
fn owner_group_and_extended_attributes_survive() {
    let folder = folder();
    let path = folder.path("keys.npy");
    if path.metadata().unwrap().uid() == 0 {
        chown(&path, Some(1234), Some(5678)).unwrap();
    }
    fs::set_permissions(&path, Permissions::from_mode(0o600)).unwrap();
    xattr::set(&path, "user.origin", b"survey").unwrap();
    let attributes = || path.metadata().map(|metadata| (metadata.uid(), metadata.gid(), metadata.mode())).unwrap();
    let before = attributes();
    folder.succeeds("sort keys.npy -o keys.npy");
    assert_eq!((folder.read("keys.npy"), attributes()), (u32s(&[1, 2, 3]), before));
    assert_eq!(xattr::get(&path, "user.origin").unwrap().unwrap(), b"survey");
}

#[test]
fn every_hard_link_gets_the_new_contents() {
    let folder = folder();
    fs::hard_link(folder.path("out.npy"), folder.path("link.npy")).unwrap();
    for old_bytes in [1, 1000] {
        folder.write("out.npy", &vec![7; old_bytes]);
        folder.succeeds("sort keys.npy -o out.npy");
        assert_eq!(folder.read("link.npy"), u32s(&[1, 2, 3]));
        assert_eq!((folder.path("out.npy").metadata().unwrap().nlink(), folder.snapshot().len()), (2, 3));
    }
}

/// A limit on file size stands in for a full disk. The keys, of 16 MiB, fit within it and the values do not.
#[test]
fn no_room_for_the_second_output() {
    let (keys, values) = (vec![0u32; 4 << 20], vec![0u64; 4 << 20]);
    let folder = folder();
    folder.write("keys.npy", &u32s(&keys).to_bytes(1));
    folder.write("values.npy", &Npy::new("<u8", &values).to_bytes(1));
    let sort = "vksort sort keys.npy -o out.npy --chunk 1 --values values.npy --values-out";
    let mut command = folder.script(&format!("ulimit -f 24576; {sort} values.npy"));
    folder.refuses_command(&mut command, &["cannot write", "values.npy", "no file was changed", "too large"]);

    // A file with two names is overwritten, so it has to be restored.
    folder.write("linked.npy", b"precious");
    fs::hard_link(folder.path("linked.npy"), folder.path("link.npy")).unwrap();
    let output = folder.script(&format!("ulimit -f 24576; {sort} linked.npy")).output().unwrap();
    assert!(text(&output.stderr).contains("no file was changed: File too large"), "{}", text(&output.stderr));
    assert_eq!((output.status.code(), folder.snapshot().len()), (Some(1), 5));
    assert_eq!(fs::read(folder.path("link.npy")).unwrap(), b"precious");
    assert_eq!(folder.read("out.npy"), u32s(&[42]));
}

fn signal(child: &Child, signal: i32) {
    // SAFETY: the child has not been waited for, so the id is still its own.
    assert_eq!(unsafe { libc::kill(child.id() as i32, signal) }, 0);
}

/// Starts a long write, and stops the process in the middle of it. `None` if it was too quick to catch.
fn stopped_while_writing(folder: &Folder, mut sort: Command, bytes: u64) -> Option<Child> {
    let is_writing = || {
        let mut entries = folder.path("").read_dir().unwrap().flatten();
        entries.any(|entry| {
            entry.file_name().to_string_lossy().starts_with(".vksort-")
                && entry.metadata().is_ok_and(|metadata| metadata.len() < bytes / 2)
        })
    };
    let mut child = sort.stderr(Stdio::piped()).spawn().unwrap();
    while !is_writing() {
        if let Some(status) = child.try_wait().unwrap() {
            assert!(status.success(), "{}", text(&child.wait_with_output().unwrap().stderr));
            return None;
        }
        std::thread::sleep(std::time::Duration::from_micros(200));
    }
    signal(&child, libc::SIGSTOP);
    if is_writing() {
        return Some(child);
    }
    signal(&child, libc::SIGCONT);
    assert!(child.wait().unwrap().success());
    None
}

const BYTES: u64 = 96 << 20;
const LONG_WRITE: &str = "sort keys.npy -o out.npy --chunk 1";

#[test]
fn an_ignored_signal_stays_ignored() {
    let folder = folder();
    folder.write("keys.npy", &u32s(&vec![0; BYTES as usize / 4]).to_bytes(1));
    let attempt = |_| {
        folder.write("out.npy", b"old");
        stopped_while_writing(&folder, folder.script(&format!("trap '' HUP INT; exec \"$VKSORT\" {LONG_WRITE}")), BYTES)
    };
    let child = (0..20).find_map(attempt).expect("no write was slow enough to interrupt");
    [libc::SIGHUP, libc::SIGINT, libc::SIGCONT].into_iter().for_each(|number| signal(&child, number));
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{}: {}", output.status, text(&output.stderr));
    assert_eq!(folder.read("out.npy").data.len() as u64, BYTES);
}

#[test]
fn a_signal_while_writing() {
    let folder = folder();
    folder.write("keys.npy", &u32s(&vec![0; BYTES as usize / 4]).to_bytes(1));
    for number in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP, libc::SIGKILL] {
        let attempt = |_| {
            folder.write("out.npy", b"precious");
            stopped_while_writing(&folder, folder.interruptible_command(LONG_WRITE), BYTES)
        };
        let child = (0..20).find_map(attempt).expect("no write was slow enough to interrupt");
        signal(&child, number);
        signal(&child, libc::SIGCONT);
        let output = child.wait_with_output().unwrap();
        assert!(fs::read(folder.path("out.npy")).unwrap() == b"precious", "signal {number} changed the output");
        // Nothing can tidy up after SIGKILL.
        if number != libc::SIGKILL {
            assert_eq!((output.status.code(), folder.snapshot().len()), (Some(128 + number), 2));
            assert!(text(&output.stderr).contains("no file was changed: interrupted"), "{}", text(&output.stderr));
        }
    }
}
