//! `vksort tune` on one small workload. The search itself has tests of its own, on an imagined device.

use crate::folder::{Folder, text};
use crate::profiles::probe_with;

const ONE_WORKLOAD: &str = "tune --filter ^experts/ --tune family=7";

#[test]
fn with_no_time_it_stores_the_policy_that_it_started_from() {
    let folder = Folder::with(&[]);
    let (profile, log) = folder.succeeds(&format!("{ONE_WORKLOAD},fill=51 --seconds 0 -o -"));
    assert!(profile.contains("\nfill = 51\n") && profile.ends_with("\nend\n"), "{profile}");
    assert!(log.contains("before_us") && log.contains("Kept 0 of 0"), "{log}");
    folder.write("p", profile.as_bytes());
    assert_eq!(probe_with(&folder, "--profile p")["policy"], "profile");
}

#[cfg(unix)]
#[test]
fn an_interrupt_still_gives_the_profile_and_the_table() {
    use std::io::{BufRead, BufReader};
    use std::process::Stdio;
    let folder = Folder::with(&[]);
    folder.write("p", b"old");
    let mut command = folder.interruptible_command(&format!("{ONE_WORKLOAD} --seconds 300 -o p"));
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut log = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    assert!(log.any(|line| line.contains("searching")));
    // SAFETY: the call has no preconditions, and the id is that of a child that was not waited for.
    assert_eq!(unsafe { libc::kill(child.id() as i32, libc::SIGINT) }, 0);
    let rest: Vec<_> = log.collect();
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(130), "{rest:?}");
    let table = text(&output.stdout);
    assert!(table.contains("\nexperts/") && table.contains("the search goes on"), "{table}");
    assert_eq!(probe_with(&folder, "--profile p")["policy"], "profile");
}

#[test]
fn mistakes_are_refused_before_the_search() {
    let folder = Folder::with(&[]);
    folder.write("p", b"old");
    folder.refuses("tune -o absent/p", &["cannot write absent/p", "folder"]);
    folder.refuses("tune -o p --filter nothing", &["no workload matches", "experts/"]);
    folder.refuses("tune -o p --filter ^experts/ --tune max_storage_buffers=4", &["experts/", "before any tuning"]);
}
