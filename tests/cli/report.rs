//! `vksort report`.

use crate::folder::{Folder, text};

/// With four bindings most sorts of the self-test fail at once, which also keeps the test short.
#[test]
fn a_report_is_complete_even_if_sorts_fail() {
    let output = Folder::with(&[]).refuses("report --seconds 0 --tune max_storage_buffers=4", &["send it in"]);
    let report = text(&output.stdout);
    let headings: Vec<_> = report.lines().filter(|line| line.starts_with("## ")).collect();
    assert_eq!(headings, ["## Device", "## Self-test", "## Benchmark"]);
    for part in
        ["| policy measured |", "FAILED:\n\n```text\n", "maxPerStageDescriptorStorageBuffers", "| out of time |"]
    {
        assert!(report.contains(part), "{part} is missing from:\n{report}");
    }
}
