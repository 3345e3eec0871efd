//! The table of size classes: which passes, and which algorithm, take a recording of some size.

use super::job::{Job, Kernels};
use crate::error::Result;
use crate::plan::{Builder, Dispatches, Scratch};

/// What an algorithm leaves for another class to sort: a job, and its count.
pub(super) type Rest = Option<(Job, u32)>;

/// An algorithm together with its class.
type Algorithm = dyn Fn(&Job, u32, &mut Dispatches) -> Rest + Send + Sync;

/// The largest recording that a class serves.
#[derive(Clone, Copy, Debug)]
struct Sizes {
    keys: u32,
    run_length: u32,
    k: u32,
    many_runs: bool,
}

impl Sizes {
    fn of(job: &Job, keys: u32) -> Self {
        Self { keys, run_length: job.chunk_length, k: job.output_length, many_runs: !job.is_one_run() }
    }

    fn holds(&self, other: &Self) -> bool {
        self.keys >= other.keys
            && self.run_length >= other.run_length
            && self.k >= other.k
            && self.many_runs >= other.many_runs
    }
}

struct Class {
    algorithm: Box<Algorithm>,
    /// The classes for what the algorithm leaves.
    rest: Table,
    /// The scratch that the smaller classes need, so that scratch for one count also serves every smaller count.
    least_scratch: Scratch,
}

/// A recording takes the first class that holds it, so classes are added from the smallest.
#[derive(Default)]
pub(super) struct Table {
    /// The sizes of each class. They are stored apart from `classes`, so that a search reads little memory.
    sizes: Vec<Sizes>,
    classes: Vec<Class>,
    scratch: Scratch,
    most_dispatches: usize,
}

impl Table {
    /// Adds the class for up to `keys` keys of a job. The algorithm runs once for that count, which shows what the
    /// class needs of the device. A smaller count must not take more scratch or dispatches, or a larger grid, and may
    /// take indirect arguments only if this count does. Where that would not hold, add a class that ends there.
    pub fn add<C: Send + Sync + 'static>(
        &mut self,
        builder: &mut Builder,
        (job, keys): (&Job, u32),
        class: C,
        algorithm: fn(&C, &Job, u32, &mut Dispatches),
    ) -> Result<()> {
        self.add_with_rest(builder, (job, keys), Self::default(), move |job, count, list| {
            algorithm(&class, job, count, list);
            None
        })
    }

    /// The same for an algorithm that leaves some keys to the classes of `rest`.
    pub fn add_with_rest(
        &mut self,
        builder: &mut Builder,
        (job, keys): (&Job, u32),
        rest: Self,
        algorithm: impl Fn(&Job, u32, &mut Dispatches) -> Rest + Send + Sync + 'static,
    ) -> Result<()> {
        let list = builder.measure(|list| _ = algorithm(job, keys, list))?;
        self.most_dispatches = self.most_dispatches.max(list.as_slice().len() + rest.most_dispatches);
        self.sizes.push(Sizes::of(job, keys));
        self.classes.push(Class { algorithm: Box::new(algorithm), rest, least_scratch: self.scratch });
        if job.kernels == Kernels::Exact {
            self.scratch.include(&list.scratch);
        }
        Ok(())
    }

    pub fn most_dispatches(&self) -> usize {
        self.most_dispatches
    }

    pub fn list(&self, job: &Job, count: u32, list: &mut Dispatches) {
        let sizes = Sizes::of(job, count);
        let position = self.sizes.iter().position(|class| class.holds(&sizes));
        let class = &self.classes[position.expect("the last class holds the capacity")];
        list.scratch.include(&class.least_scratch);
        if let Some((job, count)) = (class.algorithm)(job, count, list) {
            class.rest.list(&job, count, list);
        }
    }
}
