//! The spare copy, which holds the keys and values between a partition and the kernel that gathers them.

use crate::limits::Limits;
use crate::plan::{Dispatches, Part};
use crate::sort::job::{Job, Kernels, Pair, SPARE};

#[derive(Clone, Copy)]
pub(super) struct Spare {
    pub pair: Pair,
    /// Whether each key lies beside its value, so that gathering a short stretch takes one access and not two.
    pub is_paired: bool,
}

impl Spare {
    pub fn of(job: &Job, limits: &Limits) -> Self {
        let fits =
            job.key_bytes == 4 && job.value_words == 1 && 8 * u64::from(job.capacity) <= limits.max_binding_bytes;
        // With several levels, pairs take three more pipelines, which shapes with top-k cannot spare.
        let is_paired = fits && job.kernels != Kernels::SharedWithTopK;
        Self { pair: job.pair(if is_paired { [Part::SpareKeys; 2] } else { SPARE }), is_paired }
    }

    pub fn reserve(&self, job: &Job, count: u32, list: &mut Dispatches) {
        match self.is_paired {
            true => list.scratch.reserve(Part::SpareKeys, 2 * u64::from(count)),
            false => job.reserve_pair(SPARE, count, list),
        }
    }
}
