//! `--profile`, with right and wrong files.

use crate::folder::Folder;
use crate::probe::selected;
use serde_json::Value;

/// The stored profile of version 1, as if it had been made on the device under test.
pub fn version_1() -> String {
    let device = selected("");
    let (vendor_id, device_id) = device["vendor_and_device_id"].as_str().unwrap().split_once(':').unwrap();
    let text = include_str!("../fixtures/version_1.profile");
    text.replace("device_id = 0x0000", &format!("device_id = 0x{device_id}"))
        .replace("0x10005", &format!("0x{vendor_id}"))
}

pub fn probe_with(folder: &Folder, arguments: &str) -> Value {
    let all: Value = serde_json::from_str(&folder.succeeds(&format!("probe --json {arguments}")).0).unwrap();
    let devices = all["devices"].as_array().unwrap();
    assert!(devices.iter().all(|device| !device["error"].to_string().contains("profile")), "{all}");
    devices.iter().find(|device| device["selected"] == true).unwrap().clone()
}

#[test]
fn a_profile_sets_the_policy_until_a_tuning_names_a_family() {
    let folder = Folder::with(&[]);
    let edited = version_1().replace("fallback_lanes = 8", "fallback_lanes = 16");
    folder.write("p", format!("\u{FEFF}{}", edited.replace('\n', "\r\n")).as_bytes());
    let probe = |more: &str| probe_with(&folder, &format!("--profile p --no-subgroups {more}"));
    let device = probe("");
    assert_eq!((&device["policy"], &device["path_lanes"]), (&"profile".into(), &16.into()));
    assert!(device["profile_ignored"].as_array().unwrap().contains(&"sparse_keys".into()));
    assert_eq!(probe("--tune fallback_lanes=4")["path_lanes"], 4);
    let device = probe("--tune family=0");
    assert_eq!((&device["policy"], &device["path_lanes"]), (&"generic".into(), &32.into()));
}

#[test]
fn a_profile_in_utf_16_as_windows_powershell_saves_it() {
    let (folder, text) = (Folder::with(&[]), format!("\u{FEFF}{}", version_1().replace('\n', "\r\n")));
    for bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        folder.write("p", &text.encode_utf16().flat_map(bytes).collect::<Vec<_>>());
        assert_eq!(probe_with(&folder, "--profile p")["policy"], "profile");
    }
}

/// The benchmark checks each result.
#[test]
fn the_benchmark_sorts_as_the_profile_says() {
    let folder = Folder::with(&[]);
    folder.write("p", version_1().replace("unscanned_tiles = 64", "unscanned_tiles = 0").as_bytes());
    let options = "--csv --phases --seconds 0 --max-keys 3000 --filter ^app_experts/";
    let (csv, _) = folder.succeeds(&format!("bench {options} --profile p --tune default --tune family=6"));
    assert_eq!(csv.lines().skip(2).map(|row| row.contains("scan=")).collect::<Vec<_>>(), [true, false], "{csv}");
}

#[test]
fn a_wrong_profile_is_refused_with_its_cause() {
    let (folder, right) = (Folder::with(&[]), version_1());
    for (contents, words) in [
        (right[..right.len() / 2].to_owned(), &["'p'", "cut short"][..]),
        (right.replace("\nfill =", "\nfil ="), &["no field is called fil."]),
        (right.replace("profile 1", "profile 9"), &["version 9"]),
        (right.replace("vendor_id = 0x", "vendor_id = 0xF"), &["another device", "llvmpipe"]),
        (right.replace("lone.items = 4", "lone.items = 8"), &["profile is illegal", "lone", "largest"]),
        ("#".repeat(2 << 20), &["not a profile"]),
    ] {
        folder.write("p", contents.as_bytes());
        folder.refuses("probe --profile p", words);
    }
    folder.refuses("probe --profile absent", &["absent", "--profile"]);
}
