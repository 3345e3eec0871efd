use super::retired::RETIRED_FIELDS;
use super::{Identity, TuningProfile};
use crate::limits::Limits;
use crate::policy::{FIELDS, Family};
use crate::{Capabilities, Error};

/// Stored data. Never change these files: every release must open them.
const VERSION_1: &str = include_str!("../../tests/fixtures/version_1.profile");
const VERSION_1_H100: &str = include_str!("../../tests/fixtures/version_1_h100.profile");
const SHORT: &str = "vksort profile 1\ndevice = A GPU\nvendor_id = 0x10de\ndevice_id = 7\nfill = 50\nend\n";

const DEVICE: Limits = Limits {
    lanes: 32,
    native_subgroups: true,
    shuffles: true,
    max_invocations: 1024,
    invocation_limit: "maxComputeWorkGroupInvocations",
    shared_bytes: 48 << 10,
    max_groups: 65535,
    max_storage_buffers: 8,
    max_binding_bytes: 1 << 27,
    has_loop_budget: false,
};

fn parse(text: &str) -> TuningProfile {
    TuningProfile::parse(text.as_bytes()).unwrap_or_else(|error| panic!("{error}:\n{text}"))
}

fn with_lines(lines: &str) -> String {
    SHORT.replace("fill = 50", lines)
}

#[test]
fn a_profile_of_version_1_opens_over_any_row() {
    let profile = parse(VERSION_1);
    assert_eq!((profile.device.vendor_id, profile.device.device_id), (0x10005, 0));
    for family in Family::ALL {
        let policy = profile.policy(family.policy(), &DEVICE).unwrap();
        assert_eq!((policy.largest.slots(), policy.radix_bits), (1024, 32));
    }
}

/// This fails if a field was deleted and not added to `RETIRED_FIELDS`, or no longer takes a value that it once did.
#[test]
fn every_field_of_a_stored_profile_is_read_or_retired() {
    for (text, count) in [(VERSION_1, 52), (VERSION_1_H100, 57)] {
        let profile = parse(text);
        assert_eq!(profile.fields.len() + profile.ignored.len(), count);
        profile.policy(Family::Nvidia.policy(), &DEVICE).unwrap();
    }
    assert!(FIELDS.iter().all(|field| !RETIRED_FIELDS.contains(&field.name)));
}

#[test]
fn every_field_comes_back_as_it_was_written() {
    let device = Capabilities::imagined(32, None);
    for family in Family::ALL {
        let policy = family.policy().fitted(&DEVICE);
        let profile = parse(&TuningProfile::text_of(&device, policy, &["two\nlines".into()]));
        profile.check_device(&device).unwrap();
        assert_eq!((profile.fields.len(), profile.ignored.len()), (FIELDS.len(), 0));
        assert_eq!(profile.policy(Family::Apple.policy(), &DEVICE), Ok(policy));
    }
}

#[test]
fn a_file_as_editors_save_it_is_the_same_profile() {
    let files: [Vec<u8>; 9] = [
        SHORT.replace('\n', "\r\n").into(),
        SHORT.replace('\n', "\r").into(),
        format!("\u{FEFF}{SHORT}").into(),
        SHORT.trim_end().into(),
        format!("{SHORT}\0").into(),
        format!("# Mine\n\n{}\n# end", SHORT.replace('\n', " # why = 3\n\n\t")).into(),
        [b"# Gr\xFC\xDFe in Latin-1\n", SHORT.as_bytes()].concat(),
        SHORT.replace(" = ", "=").replace("fill=", "Fill\u{A0}=\t").into(),
        SHORT.replace("0x10de", "4318").into(),
    ];
    for file in files {
        assert_eq!(TuningProfile::parse(&file), Ok(parse(SHORT)), "{}", file.escape_ascii());
    }
}

#[test]
fn retired_fields_have_no_effect() {
    let profile = parse(&with_lines("fill = 50\nsparse_keys = 7"));
    assert_eq!((profile.fields, profile.ignored), (parse(SHORT).fields, vec!["sparse_keys".into()]));
}

#[test]
fn a_file_that_is_cut_anywhere_is_refused() {
    for length in 0..VERSION_1.trim_end().len() {
        let error = TuningProfile::parse(&VERSION_1.as_bytes()[..length]).unwrap_err().to_string();
        assert!(length < "vksort profile 1".len() || error.contains("cut short"), "{length}: {error}");
    }
}

#[test]
fn damage_is_named_with_its_line() {
    let utf16 = SHORT.chars().flat_map(|letter| [letter, '\0']).collect();
    for (text, words) in [
        (String::new(), "empty"),
        ("{\"fill\": 50}".into(), "not a profile"),
        (SHORT.replace("profile 1", "profile 0"), "not a profile"),
        (utf16, "save it as UTF-8"),
        (with_lines("fil = 70"), "line 5 of the profile: no field is called fil."),
        (with_lines("sample_poorly = 1\nfamily = 7"), "line 5 of the profile: no field is called sample_poorly."),
        (SHORT.repeat(2), "line 7 of the profile: there is more after `end`"),
        (SHORT.replace("vendor_id", "vendor"), "no line `vendor_id"),
        (with_lines("fill 50"), "line 5 of the profile: it is not NAME = VALUE"),
        (with_lines("fi\u{FFFD}l = 50"), "line 5 of the profile: it is not NAME = VALUE"),
        (with_lines("fill = 50\r\n\r\nfill = 60"), "line 7 of the profile: line 5 sets fill too"),
        (with_lines("fill = 5,0"), "line 5 of the profile: \"5,0\" is not a whole number"),
        (with_lines("fill ="), "\"\" is not a whole number"),
        (with_lines("fill = 4294967346"), "below 2^32"),
        (with_lines("fill = 101"), "line 5 of the profile: fill must be in 25..=100, not 101"),
        (with_lines("radix.group = 96"), "radix.group must be a power of two"),
    ] {
        let error = TuningProfile::parse(text.as_bytes()).unwrap_err();
        assert!(matches!(&error, Error::InvalidArgument(cause) if cause.contains(words)), "{text:?}: {error}");
    }
}

#[test]
fn a_newer_format_is_refused_before_its_lines_are_read() {
    let error = TuningProfile::parse(b"vksort profile 2\n[whatever]").unwrap_err();
    assert!(matches!(&error, Error::Unsupported(cause) if cause.contains("version 2")), "{error}");
}

#[test]
fn an_update_may_change_the_name_or_the_id_of_a_device() {
    let made_for = parse(SHORT).device;
    let suits = |name: &str, vendor_id, device_id| {
        made_for.is_same_model(&Identity { name: name.into(), vendor_id, device_id })
    };
    assert!(suits("A GPU (LLVM 19)", 0x10de, 7) && suits("A GPU", 0x10de, 8));
    assert!(!suits("Another GPU", 0x10de, 8) && !suits("A GPU", 0x1002, 7));
    let error = parse(SHORT).check_device(&Capabilities::imagined(32, None)).unwrap_err().to_string();
    assert!(error.contains("A GPU (10de:0007)") && error.contains("an imagined GPU"), "{error}");
}

/// A later release may add a field that depends on those of an old profile.
#[test]
fn what_a_profile_lacks_is_fitted_to_what_it_holds() {
    let policy = parse(&with_lines("largest.group = 128")).policy(Family::Nvidia.policy(), &DEVICE).unwrap();
    assert_eq!([policy.largest, policy.sample, policy.lone].map(|tile| tile.slots()), [1024; 3]);
}

#[test]
fn what_a_profile_holds_is_never_fitted_but_refused() {
    let small = Limits { max_invocations: 256, shared_bytes: 16 << 10, ..DEVICE };
    for (lines, limit) in [
        ("radix.group = 512", "maxComputeWorkGroupInvocations"),
        ("min_group = 256\nchunk_items = 16", "maxComputeSharedMemorySize"),
    ] {
        let error = parse(&with_lines(lines)).policy(Family::Generic.policy(), &small).unwrap_err();
        assert!(
            matches!(&error, Error::Unsupported(cause) if cause.contains("profile") && cause.contains(limit)),
            "{error}"
        );
    }
}
