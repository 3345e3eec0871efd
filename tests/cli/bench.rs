//! `vksort bench`, on inputs too small to time anything but the command itself.

use crate::folder::Folder;

#[test]
fn csv_has_a_row_for_each_selected_case() {
    let (csv, _) = Folder::with(&[]).succeeds("bench --csv --seconds 0 --max-keys 256 --filter ^(copy|sort)_u32/");
    let mut lines = csv.lines().filter(|line| !line.starts_with('#'));
    assert_eq!(lines.next(), Some("case,keys,parameter,microseconds,gkeys_per_s"));
    let rows: Vec<Vec<_>> = lines.map(|line| line.split(',').collect()).collect();
    assert_eq!(rows.iter().map(|row| (row[0], row[1])).collect::<Vec<_>>(), [("copy_u32", "256"), ("sort_u32", "256")]);
    assert!(rows.iter().all(|row| row[3].parse::<f64>().unwrap() > 0.0), "{csv}");
}

/// The benchmark checks each result itself, and fails on a wrong one.
#[test]
fn bit_ranges_and_host_counts_run() {
    let filter = "^(app_tiles/|host_count_u32/1000/)";
    let options = "--csv --costs --compile-ahead --compute-queue --seconds 0 --max-keys 1024";
    let (csv, _) = Folder::with(&[]).succeeds(&format!("bench {options} --filter {filter}"));
    let cases: Vec<_> = csv.lines().skip(2).map(|line| line.split(',').take(3).collect::<Vec<_>>().join("/")).collect();
    assert_eq!(cases, ["host_count_u32/1000/1024", "app_tiles/1024/0"]);
}

#[test]
fn the_headers_sort_runs_with_a_short_last_block() {
    let (csv, _) = Folder::with(&[]).succeeds("bench --csv --seconds 0 --max-keys 2500 --filter ^block_256x4");
    assert!(csv.contains("\nblock_256x4_u32,2500,1024,"), "{csv}");
}

#[test]
fn batches_and_shapes_run() {
    let filter = "^(batch_.*|shape_(exact|any)_u32/.*/3$)";
    let (csv, _) =
        Folder::with(&[]).succeeds(&format!("bench --shapes --csv --seconds 0 --max-keys 256 --filter {filter}"));
    for row in ["batch_together_u32_u32,256,4,", "batch_in_turn_u32_u32,256,4,", "shape_any_u32,255,3,"] {
        assert!(csv.contains(row), "{csv}");
    }
}

#[test]
fn the_steps_run() {
    let (csv, _) = Folder::with(&[]).succeeds("bench --csv --seconds 0 --max-keys 5000 --filter ^step_.*/.{1,4}$");
    for case in ["copy_u32,5000,0", "offsets_u64,5000,8160", "sum_u32,5000,0", "gather,5000,12", "inverse_u32,5000,0"] {
        assert!(csv.contains(&format!("\nstep_{case},")), "{csv}");
    }
}

#[test]
fn patterns_run_beside_random_keys_whatever_the_filter() {
    let filter = "^(top_8_u32|validate_top_8_u32|step_gather_u32):channels_16/.*/(4|256)$";
    let (csv, _) = Folder::with(&[])
        .succeeds(&format!("bench --patterns quick --csv --seconds 0 --max-keys 512 --filter {filter}"));
    assert!(csv.contains("gkeys_per_s,times_random\n"), "{csv}");
    for (kind, parameter) in [("top_8_u32", 256), ("validate_top_8_u32", 256), ("step_gather_u32", 4)] {
        let random = csv.lines().find(|line| line.starts_with(&format!("{kind}:uniform,")));
        assert!(random.is_some_and(|line| line.ends_with(",1.00")), "{csv}");
        assert!(csv.contains(&format!("\n{kind}:channels_16,512,{parameter},")), "{csv}");
        assert!(csv.contains(&format!("\n# {kind}/512/{parameter}: ")), "{csv}");
    }
}

#[test]
fn a_filter_that_matches_nothing() {
    Folder::with(&[]).refuses("bench --filter no_such_case", &["no case matches", "--list"]);
}
