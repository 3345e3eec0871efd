//! The device and the sorts that these tests share. Tiles are small, so that pipelines compile quickly.

use crate::common::oracle::case::Case;
use crate::common::oracle::keys::Distribution;
use crate::common::oracle::stage::{Placement, Stage};
use crate::common::{expect_right, settings};
use crate::spy::{self, Call};
use anyhow::Result;
use std::sync::LazyLock;
use vksort::headless::{Context, ContextOptions};
use vksort::{Bound, DeviceDesc, KeyType, Layout, Segments, SortDesc, Sorter, Tuning};

pub const ONE_PASS: SortDesc = SortDesc::new(8, KeyType::U32);
/// With scratch and several dispatches, as a segment may be longer than a tile.
pub const MANY_PASSES: SortDesc = SortDesc::new(300, KeyType::U32).with_layout(Layout::Segments(Segments::offsets(4)));

pub fn options() -> ContextOptions {
    spy::spied(settings::options(&[("family", 7)]))
}

pub static CONTEXT: LazyLock<Context> = LazyLock::new(|| Context::with_options(&options()).unwrap());

/// Fails on an error, and on any message from the validation layer.
#[track_caller]
pub fn test(body: impl FnOnce(&Context) -> Result<()>) {
    expect_right(&CONTEXT, body(&CONTEXT));
}

/// A sorter with no pipelines yet.
///
/// # Safety
/// As for `Sorter::new`.
pub unsafe fn new_sorter(device: DeviceDesc) -> vksort::Result<Sorter> {
    let mut tuning = Tuning::default();
    tuning.set("family", 7)?;
    // SAFETY: the caller's obligations are the same.
    unsafe { Sorter::new(&device.with_tuning(tuning)) }
}

/// Random keys in GPU buffers.
pub struct Data {
    pub case: Case,
    pub stage: Stage,
}

impl Data {
    pub fn new(context: &Context, desc: SortDesc, seed: u64) -> Result<Self> {
        let case = Case::new(desc, Distribution::Uniform, seed);
        Ok(Self { stage: Stage::new(context, &case, Placement::Crowded)?, case })
    }

    pub fn buffers(&self) -> vksort::Buffers {
        self.stage.buffers(&self.case)
    }

    /// `sorter` is on the device of the buffers.
    pub fn bind(&self, sorter: &Sorter) -> vksort::Result<Bound> {
        // SAFETY: the ranges lie within the stage's buffers.
        unsafe { sorter.prepare(&self.case.desc)?.bind(&self.buffers()) }
    }

    pub fn expect_sorted(&self) -> Result<()> {
        self.stage.compare(&self.case)
    }

    pub fn sort_and_compare(&self, context: &Context, bound: &Bound) -> Result<()> {
        // SAFETY: the binding and the stage outlive the submission.
        unsafe { context.submit(|commands| bound.record(commands, self.case.count)) }?;
        self.expect_sorted()
    }
}

pub fn named<'a>(calls: &'a [Call], prefix: &str) -> Vec<&'a Call> {
    calls.iter().filter(|call| call.name.starts_with(prefix)).collect()
}
