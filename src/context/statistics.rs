//! What a driver's compiler tells of a pipeline, through `VK_KHR_pipeline_executable_properties`.

use crate::error::{Result, failed};
use ash::{khr, vk};
use std::collections::BTreeMap;

/// The driver's counts for a compute pipeline, such as registers and spills, under its own names for them.
///
/// # Safety
/// The device has `pipelineExecutableInfo` enabled, and made the pipeline with `CAPTURE_STATISTICS_KHR`.
pub unsafe fn pipeline_statistics(
    device: &khr::pipeline_executable_properties::Device,
    pipeline: vk::Pipeline,
) -> Result<BTreeMap<String, u64>> {
    let executable = vk::PipelineExecutableInfoKHR::default().pipeline(pipeline);
    // SAFETY: the caller's obligations. A compute pipeline has at least one executable.
    let statistics = unsafe { device.get_pipeline_executable_statistics(&executable) };
    let statistics = statistics.map_err(failed("vkGetPipelineExecutableStatisticsKHR"))?;
    let count = |statistic: &vk::PipelineExecutableStatisticKHR<'_>| {
        // SAFETY: the format tells which member of the union is set.
        let count = unsafe {
            match statistic.format {
                vk::PipelineExecutableStatisticFormatKHR::UINT64 => statistic.value.u64,
                vk::PipelineExecutableStatisticFormatKHR::INT64 => statistic.value.i64.try_into().ok()?,
                _ => return None,
            }
        };
        let name = statistic.name_as_c_str().ok()?.to_string_lossy();
        Some((name.to_string(), meant_bits(&name, count)))
    };
    Ok(statistics.iter().filter_map(count).collect())
}

/// NVIDIA's driver leaves garbage in the high half of its "Local Memory Size". Only a hash needs more than 32 bits.
fn meant_bits(name: &str, count: u64) -> u64 {
    if name.to_lowercase().contains("hash") { count } else { count & u64::from(u32::MAX) }
}

#[test]
fn only_the_low_half_of_a_size_counts() {
    assert_eq!([68_719_476_736, 68_719_476_760].map(|count| meant_bits("Local Memory Size", count)), [0, 24]);
    assert_eq!(meant_bits("Driver pipeline hash", 1 << 40), 1 << 40);
}
