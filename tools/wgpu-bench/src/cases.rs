//! What is sorted. The names and the keys are those of `vksort bench`, which gives the times of raw Vulkan.

use vksort::oracle::applications::Application;
use vksort::oracle::case;
use vksort::oracle::keys::Distribution;
use vksort::{CountSource, KeyType, Payload, SortDesc};

const SEED: u64 = 1;

pub struct Case {
    pub name: &'static str,
    pub desc: SortDesc,
    /// Each has its position as its value.
    pub keys: Vec<u32>,
    /// Their positions once they are sorted.
    pub order: Vec<u32>,
    /// Whether a sorter meets it with nothing compiled.
    pub is_first: bool,
}

impl Case {
    /// The capacity of a sort by a count on the GPU.
    pub fn parameter(&self) -> u32 {
        if self.desc.count_source() == CountSource::Gpu { self.desc.capacity() } else { 0 }
    }

    pub fn suits_lampshade(&self) -> bool {
        self.desc.count_source() == CountSource::Host
    }

    /// Unsigned keys with the same order. lampshade takes no others, and is not charged for making them.
    pub fn unsigned_keys(&self) -> Vec<u32> {
        let of_float = |bits: u32| if bits >> 31 == 0 { bits | 1 << 31 } else { !bits };
        self.keys.iter().map(|&key| if self.desc.key_type() == KeyType::F32 { of_float(key) } else { key }).collect()
    }
}

pub fn up_to(max_keys: u32) -> Vec<Case> {
    let pairs = |len| SortDesc::new(len, KeyType::U32).with_payload(Payload::Values32);
    let uniform = |len| ("sort_u32_u32", pairs(len), Distribution::Uniform, len);
    let keys = Distribution::Application(Application::Depths);
    let depths = |len| ("app_depths", Application::Depths.desc(len), keys, len);
    // A renderer culls a third of its splats on the GPU.
    let culled = |len: u32| Application::Depths.desc(len + len / 2).with_count_source(CountSource::Gpu);
    let all = [
        uniform(1 << 20),
        uniform(1 << 16),
        uniform(1 << 22),
        depths(1_000_000),
        depths(3_000_000),
        ("app_gpu_count_depths", culled(1_000_000), keys, 1_000_000),
    ];
    let case = |(position, (name, desc, distribution, len)): (usize, (_, SortDesc, _, u32))| {
        let keys = case::Case::new(desc.with_capacity(len), distribution, SEED).arrays[&case::Role::Keys].clone();
        let mut case = Case { name, desc, keys, order: (0..len).collect(), is_first: position == 0 };
        let unsigned = case.unsigned_keys();
        case.order.sort_by_key(|&at| unsigned[at as usize]);
        case
    };
    all.into_iter().filter(|&(.., len)| len <= max_keys).enumerate().map(case).collect()
}
