//! `vksort probe`, with its self-test and soak.

use crate::folder::{Folder, text};
use serde_json::Value;

fn json(arguments: &str) -> Value {
    serde_json::from_str(&Folder::with(&[]).succeeds(&format!("probe --json {arguments}")).0).unwrap()
}

pub fn selected(arguments: &str) -> Value {
    json(arguments)["devices"].as_array().unwrap().iter().find(|device| device["selected"] == true).unwrap().clone()
}

#[test]
fn text_and_json_describe_the_device() {
    let device = selected("");
    assert!(device["subgroup_size"].as_u64().unwrap().is_power_of_two());
    assert!(device["max_invocations"].as_u64().unwrap() >= 128);
    assert!(device["float_atomic_add"].is_boolean());
    let (report, _) = Folder::with(&[]).succeeds("probe");
    for fact in ["name", "path", "path_reason", "vulkan"] {
        assert!(report.contains(device[fact].as_str().unwrap()), "{fact} is missing from:\n{report}");
    }
}

#[test]
fn a_device_by_index_or_by_part_of_its_name() {
    let device = selected("");
    let word = device["name"].as_str().unwrap().split(' ').next().unwrap().to_uppercase();
    assert_eq!(selected(&format!("--device {}", device["index"])), device);
    assert_eq!(selected(&format!("--device {word}")), device);
    Folder::with(&[]).refuses("probe --device 99", &["index 99", device["name"].as_str().unwrap()]);
}

#[test]
fn requirements() {
    let folder = Folder::with(&[]);
    let features = selected("")["features"].clone();
    let all: String = features.as_array().unwrap().iter().map(|name| format!(" --require {name}")).collect();
    folder.succeeds(&format!("probe {}", all.replace('"', "")));
    assert_eq!(selected("--no-subgroups")["path"], "shared memory");
    let output = folder.refuses("probe --json --no-subgroups --require subgroups", &["lacks", "subgroups", "--device"]);
    assert_eq!(serde_json::from_slice::<Value>(&output.stdout).unwrap()["failures"].as_array().unwrap().len(), 1);
    folder.refuses("probe --require warp-drive", &["warp-drive", "float-atomics"]);
}

#[test]
fn it_tells_the_policy_and_whether_that_was_measured() {
    let [generic, nvidia] = ["family=0", "family=1,fill=50"].map(|tuning| selected(&format!("--tune {tuning}")));
    assert_eq!((&generic["policy"], &generic["policy_measured"]), (&"generic".into(), &false.into()));
    assert_eq!((&nvidia["policy"], &nvidia["policy_measured_on"]), (&"nvidia".into(), &"NVIDIA H100".into()));
    assert_eq!((&generic["policy_overridden"], &nvidia["policy_overridden"]), (&Value::Null, &["fill"].into()));
}

/// With a pinned subgroup size, lavapipe allows 32 subgroups, which is fewer invocations than it otherwise does.
#[test]
fn a_workgroup_that_is_too_large_names_the_limit_that_it_passes() {
    let folder = Folder::with(&[]);
    folder.refuses("probe --tune max_invocations=128,radix.group=256", &["the tuning max_invocations is 128"]);
    let message = text(&folder.command("probe --tune radix.group=1024").output().unwrap().stderr);
    let true_limit = format!("but maxComputeWorkGroupInvocations is {}", selected("")["max_invocations"]);
    assert!(!message.contains("but maxComputeWorkGroupInvocations") || message.contains(&true_limit), "{message}");
}

/// Software drivers lack the extension.
#[test]
fn pipelines_have_statistics_or_the_error_names_the_extension() {
    let output = Folder::with(&[]).command("probe --json --pipelines").output().unwrap();
    let found: Value = serde_json::from_slice(&output.stdout).unwrap();
    if output.status.success() {
        assert!(!found["pipelines"][0]["statistics"].as_object().unwrap().is_empty(), "{found}");
    } else {
        assert!(found["failures"][0].as_str().unwrap().contains("VK_KHR_pipeline_executable_properties"), "{found}");
    }
}

#[test]
fn no_driver() {
    let folder = Folder::with(&[]);
    let (mut command, absent) = (folder.command("probe"), folder.path("absent.json"));
    command.env("VK_DRIVER_FILES", &absent).env("VK_ICD_FILENAMES", &absent);
    folder.refuses_command(&mut command, &["no Vulkan", "install"]);
}

#[test]
fn the_self_test_passes() {
    let self_test = json("--self-test --tune family=7")["self_test"].clone();
    assert_eq!((&self_test["passed"], &self_test["sorts"]), (&true.into(), &6.into()));
}

/// No sort beyond one tile can be planned with so few bindings.
#[test]
fn a_failed_self_test_says_what_to_do() {
    let words = ["SortDesc", "maxPerStageDescriptorStorageBuffers", "--no-subgroups"];
    Folder::with(&[]).refuses("probe --self-test --tune max_storage_buffers=4", &words);
}

const SMALL_SOAK: &str = "--self-test --max-keys 8 --tune family=7";

#[test]
fn a_soak_under_load_counts_its_sorts_and_samples_memory() {
    let soak = json(&format!("{SMALL_SOAK} --sorts 4 --seed 7 --load"))["self_test"].clone();
    assert_eq!([&soak["seed"], &soak["sorts"], &soak["failed"]], [7, 4, 0]);
    assert_eq!(soak["passed"], true);
    assert_eq!(soak["sorts_by_kind"].as_object().unwrap().values().filter_map(Value::as_u64).sum::<u64>(), 4);
    assert!(soak["load_sorts"].as_u64().unwrap() > 0);
    assert!(soak["host_memory_mib"].as_array().unwrap().len() >= 2);
}

#[test]
fn a_soak_out_of_time_still_sorts_once() {
    let soak = json(&format!("{SMALL_SOAK} --seconds 0 --seed 7"))["self_test"].clone();
    assert_eq!(soak["sorts"], 1);
}

/// With four bindings, the cases that need more fail.
#[test]
fn a_failed_case_can_be_replayed() {
    let folder = Folder::with(&[]);
    let device = "--tune family=7,max_storage_buffers=4";
    let soak = format!("probe --self-test --max-keys 8 --sorts 4 --seed 7 --threads 1 {device}");
    let log = text(&folder.refuses(&soak, &["SortDesc", "Please report"]).stderr);
    let (case, rest) = log.split_once("error: ").unwrap().1.split_once("To replay it").unwrap();
    let replay = rest.lines().next().unwrap().split_once("vksort ").unwrap().1;
    folder.refuses(&format!("{replay} {device}"), &[case]);
}

#[test]
fn soak_options_that_do_not_fit() {
    let folder = Folder::with(&[]);
    folder.refuses("probe --seconds 1", &["--self-test"]);
    folder.refuses("probe --self-test --load", &["--seconds"]);
    folder.refuses("probe --self-test --seconds nan", &["--seconds"]);
    folder.refuses("probe --self-test --seconds 1 --max-keys 1073741824", &["--max-keys", "maxStorageBufferRange"]);
}
