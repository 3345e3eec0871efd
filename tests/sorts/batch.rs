//! Many sorts in one batch.

use crate::common::oracle::case::Case;
use crate::common::oracle::keys::Distribution;
use crate::common::oracle::stage::Stage;
use crate::common::{context, expect_right, placement};
use crate::shapes::{LONG, keys, pairs};
use anyhow::{Context as _, Result};
use vksort::{Count, CountSource, Destination, Layout, Segments, SortDesc};

fn sort_together(cases: &[Case]) -> Result<()> {
    let (context, mut stages, mut sorts) = (context(), Vec::new(), Vec::new());
    for case in cases {
        let stage = Stage::new(context, case, placement(case))?;
        // SAFETY: the ranges are of this device.
        sorts.push((unsafe { context.sorter().prepare(&case.desc)?.bind(&stage.buffers(case)) }?, case.count));
        stages.push(stage);
    }
    let sorts = sorts.iter().map(|(bound, count)| (bound, *count));
    // SAFETY: the bindings and the stages outlive the submission.
    unsafe { context.submit(|commands| context.sorter().record_batch(commands, sorts)) }?;
    cases.iter().zip(&stages).try_for_each(|(case, stage)| stage.compare(case).with_context(|| case.to_string()))
}

fn cases(descs: impl IntoIterator<Item = SortDesc>) -> Vec<Case> {
    let distributions = Distribution::BASIC.into_iter().cycle();
    descs.into_iter().zip(distributions).zip(0..).map(|((desc, keys), seed)| Case::new(desc, keys, seed)).collect()
}

/// Their stages differ in number, and in whether they need indirect arguments.
#[test]
fn every_algorithm_runs_beside_the_others() {
    let descs = [
        pairs(100),
        pairs(LONG),
        pairs(LONG).with_count_source(CountSource::Gpu),
        pairs(LONG).with_layout(Layout::Chunks(LONG / 3)),
        pairs(2 * LONG).with_layout(Layout::Segments(Segments::offsets(2000))),
        pairs(LONG).with_destination(Destination::Output).with_top_k(10),
        keys(0),
    ];
    let mut cases = cases(descs.into_iter().chain(descs.into_iter().rev()));
    for (case, count) in cases.iter_mut().zip([0, 7, LONG / 2]) {
        case.count = Count::new(count);
    }
    expect_right(context(), sort_together(&cases));
}

#[test]
fn hundreds_of_sorts_form_one_batch() {
    expect_right(context(), sort_together(&cases((0..300).map(|at| [keys, pairs][at as usize % 2](1 + at)))));
}
