use super::*;

const WIDTHS: Widths = Widths { preferred: 32, fallback: 32, forced: None };

impl Capabilities {
    /// A GPU with every subgroup operation, whose width cannot be pinned.
    pub(crate) fn imagined(subgroup_size: u32, subgroup_size_range: Option<(u32, u32)>) -> Self {
        Self {
            vendor_id: 0,
            device_id: 0,
            driver: String::new(),
            name: "an imagined GPU".into(),
            driver_id: vk::DriverId::default(),
            device_type: vk::PhysicalDeviceType::DISCRETE_GPU,
            api_version: vk::API_VERSION_1_1,
            driver_version: 0,
            subgroup_size,
            subgroup_size_range,
            subgroup_operations: vk::SubgroupFeatureFlags::from_raw(0xFF),
            max_pinned_subgroups: None,
            supported_features: Features::default(),
            max_invocations: 128,
            shared_bytes: 16384,
            max_groups: 65535,
            max_storage_buffers: 4,
            max_binding_bytes: 1 << 27,
            offset_alignment: 256,
        }
    }
}

/// The native width, or `None` for shared memory. Forcing the native path must fail in just those cases.
fn native_lanes(device: &Capabilities, enabled: Features, probed: Option<(u32, bool)>) -> Option<u32> {
    let probed = probed.map(|(lanes, consistent)| ProbedWidth { lanes, consistent });
    let choose = |choice| SubgroupPath::choose(device, enabled, choice, probed, WIDTHS);
    let path = choose(SubgroupChoice::Auto).unwrap();
    assert_eq!(choose(SubgroupChoice::Native).is_ok(), path.is_native());
    path.is_native().then_some(path.lanes())
}

#[test]
fn a_width_that_varies_must_be_pinned() {
    let pinning = Features { subgroup_size_control: true, ..Features::default() };
    for (reported, range, pinned) in [(32, (8, 32), 32), (64, (32, 64), 32), (128, (64, 128), 64), (8, (4, 16), 16)] {
        let mut device = Capabilities::imagined(reported, Some(range));
        assert_eq!(native_lanes(&device, pinning, Some((reported, true))), None);
        device.max_pinned_subgroups = Some(16);
        assert_eq!(native_lanes(&device, Features::default(), Some((reported, true))), None);
        assert_eq!(native_lanes(&device, pinning, None), Some(pinned));
    }
}

#[test]
fn an_unknown_range_needs_the_probe() {
    let device = Capabilities::imagined(32, None);
    assert_eq!(native_lanes(&device, Features::default(), None), None);
    assert_eq!(native_lanes(&device, Features::default(), Some((32, true))), Some(32));
}

#[test]
fn the_probe_overrules_the_driver() {
    let device = Capabilities::imagined(32, Some((32, 32)));
    assert_eq!(native_lanes(&device, Features::default(), None), Some(32));
    assert_eq!(native_lanes(&device, Features::default(), Some((16, true))), None);
    assert_eq!(native_lanes(&device, Features::default(), Some((32, false))), None);
}

#[test]
fn a_probe_proves_nothing_where_moltenvk_lets_the_width_vary() {
    let full = Features { compute_full_subgroups: true, ..Features::default() };
    let lanes = |driver_id, vendor_id, range| {
        let mut device = Capabilities::imagined(32, range);
        (device.driver_id, device.vendor_id) = (driver_id, vendor_id);
        native_lanes(&device, full, Some((32, true)))
    };
    let (moltenvk, intel, apple) = (vk::DriverId::MOLTENVK, 0x8086, 0x106B);
    assert_eq!(lanes(vk::DriverId::INTEL_OPEN_SOURCE_MESA, intel, Some((8, 32))), Some(32));
    assert_eq!(lanes(moltenvk, intel, Some((8, 32))), None);
    assert_eq!(lanes(moltenvk, intel, None), None);
    assert_eq!(lanes(moltenvk, apple, Some((4, 32))), Some(32));
}

#[test]
fn moltenvks_range_of_one_width_is_believed_only_on_apples_gpus() {
    let (amd, intel, apple) = (0x1002, 0x8086, 0x106B);
    for (vendor_id, width, native) in [(amd, 32, None), (amd, 64, None), (intel, 32, None), (apple, 32, Some(32))] {
        let mut device = Capabilities::imagined(width, Some((width, width)));
        (device.driver_id, device.vendor_id) = (vk::DriverId::MOLTENVK, vendor_id);
        for probed in [None, Some((width, true))] {
            assert_eq!(native_lanes(&device, Features::default(), probed), native);
        }
    }
}

#[test]
fn the_reason_names_the_feature_that_opens_the_native_path() {
    let none = Features::default();
    let reason = |device: &Capabilities, enabled| {
        SubgroupPath::choose(device, enabled, SubgroupChoice::Auto, None, WIDTHS).unwrap().reason
    };
    let mut device = Capabilities::imagined(32, Some((8, 32)));
    assert!(!reason(&device, none).contains("enable"));

    let full = Features { compute_full_subgroups: true, ..none };
    device.supported_features = Features { subgroup_size_control: true, ..full };
    assert!(reason(&device, none).contains("enable computeFullSubgroups"));
    assert_eq!(native_lanes(&device, full, Some((32, true))), Some(32));

    device.max_pinned_subgroups = Some(16);
    assert!(reason(&device, none).contains("enable subgroupSizeControl"));
    assert!(reason(&device, full).contains("enable subgroupSizeControl"));
    assert!(native_lanes(&device, Features { subgroup_size_control: true, ..none }, None).is_some());
}

#[test]
fn too_few_lanes_or_operations_mean_shared_memory() {
    assert_eq!(native_lanes(&Capabilities::imagined(1, Some((1, 1))), Features::default(), None), None);
    let mut device = Capabilities::imagined(32, Some((32, 32)));
    device.subgroup_operations &= !Operations::SHUFFLE;
    assert_eq!(native_lanes(&device, Features::default(), None), None);
}
