//! What the driver's compiler made of the pipelines of a few usual sorts.

use anyhow::{Context as _, Result};
use rayon::prelude::*;
use serde_json::{Value, json};
use std::collections::{BTreeMap, HashSet};
use std::fmt;
use vksort::{Destination, KeyType, Layout, Payload, Segments, SortDesc, Sorter, workbench};

/// Enough for a split of two levels, and few enough for any device's bindings.
const KEYS: u32 = 8 << 20;
/// Each driver has its own names for registers, and for what did not fit them.
const TELLING_WORDS: [&str; 8] = ["register", "gpr", "spill", "fill", "scratch", "local memory", "stack", "stp count"];

struct Pipeline {
    name: String,
    /// The first that needs it.
    sort: &'static str,
    statistics: BTreeMap<String, u64>,
}

pub struct Pipelines(Vec<Pipeline>);

fn sorts() -> [(&'static str, SortDesc); 8] {
    let keys = SortDesc::new(KEYS, KeyType::U32);
    let pairs = keys.with_payload(Payload::Values32);
    [
        ("keys", keys),
        ("keys in chunks", keys.with_layout(Layout::Chunks(256))),
        ("pairs", pairs),
        ("pairs by 8 bits", pairs.with_bits(0..8)),
        ("pairs in chunks", pairs.with_layout(Layout::Chunks(256))),
        ("pairs in segments", pairs.with_layout(Layout::Segments(Segments::offsets(1000)))),
        ("top-k of pairs", pairs.with_destination(Destination::Output).with_top_k(100)),
        ("64-bit pairs", SortDesc::new(KEYS, KeyType::U64).with_payload(Payload::Values32)),
    ]
}

impl Pipelines {
    pub fn compile(sorter: &Sorter) -> Result<Self> {
        let (mut planned, mut seen) = (Vec::new(), HashSet::new());
        for (sort, desc) in sorts() {
            let pipelines = workbench::planned_pipelines(sorter, &desc).context(sort)?.into_iter();
            planned.extend(pipelines.filter(|pipeline| seen.insert(pipeline.id())).map(|pipeline| (sort, pipeline)));
        }
        let compiled = planned
            .par_iter()
            .with_max_len(1)
            .map(|(sort, pipeline)| Ok(Pipeline { name: pipeline.name(), sort, statistics: pipeline.statistics()? }));
        compiled.collect::<Result<_>>().map(Self)
    }

    /// With all of the driver's counts.
    pub fn to_json(&self) -> Value {
        let object = |Pipeline { name, sort, statistics }: &Pipeline| json!({ "name": name, "sort": sort, "statistics": statistics });
        self.0.iter().map(object).collect()
    }
}

impl fmt::Display for Pipelines {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let tells = |name: &str| TELLING_WORDS.iter().any(|word| name.to_lowercase().contains(word));
        for Pipeline { name, sort, statistics } in &self.0 {
            let shows_all = !statistics.keys().any(|name| tells(name));
            let shown = statistics.iter().filter(|(name, _)| shows_all || tells(name));
            let counts: Vec<_> = shown.map(|(name, count)| format!("{name} {count}")).collect();
            writeln!(f, "  {name:32} {sort:18} {}", counts.join(", "))?;
        }
        Ok(())
    }
}

#[test]
fn text_has_registers_and_spills_or_else_all_counts() {
    let text = |counts: &[(&str, u64)]| {
        let statistics = counts.iter().map(|&(name, count)| (name.into(), count)).collect();
        Pipelines(vec![Pipeline { name: "Clear 128x2".into(), sort: "keys", statistics }]).to_string()
    };
    assert!(text(&[("VGPRs", 8), ("Spilled VGPRs", 1), ("Code size", 90)]).ends_with(" Spilled VGPRs 1, VGPRs 8\n"));
    assert!(text(&[("Code size", 90)]).ends_with(" Code size 90\n"));
}
