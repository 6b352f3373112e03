//! Generated cases, with the layouts that a compiler gave them.

use crate::ctype::{ByteOrder, Layout, Unit};
use crate::fit::Sample;
use crate::generate::{Dialect, generate};
use crate::probe::{Prober, sift};
use crate::toolchain::Failure;

/// A compiler that fails on this many cases alone before it takes one is of no use. Each more would cost two runs.
const HOPELESS: u32 = 40;

#[derive(Default)]
pub(super) struct Observations {
    /// The cases that the compiler takes.
    pub cases: Vec<(Unit, Vec<Layout>)>,
    /// How it failed on the first of the others.
    pub first_failure: Option<Failure>,
}

impl Observations {
    /// Observes the cases of `seed` that have these indices. It fails if the compiler seems to take none.
    pub fn gather(prober: &Prober, dialect: &Dialect, seed: u64, indices: &[u64]) -> Result<Self, Failure> {
        let units: Vec<_> = indices.iter().map(|&index| generate(seed, index, dialect)).collect();
        let (mut takes_any, mut lone_failures, mut hopeless) = (false, 0, None);
        let results = sift(&Vec::from_iter(&units), &mut |batch| {
            if hopeless.is_some() {
                return Err(Failure::Stopped.into());
            }
            prober.observe(batch).inspect(|_| takes_any = true).inspect_err(|failed| {
                lone_failures += u32::from(batch.len() == 1);
                hopeless = (lone_failures == HOPELESS && !takes_any).then(|| failed.failure.clone());
            })
        });
        let results = hopeless.map_or(results, Err)?;
        let first_failure = results.iter().find_map(|result| result.as_ref().err().cloned());
        let cases = units.into_iter().zip(results).filter_map(|(unit, result)| Some((unit, result.ok()?))).collect();
        Ok(Self { cases, first_failure })
    }

    pub fn append(&mut self, mut later: Self) {
        self.cases.append(&mut later.cases);
        self.first_failure = self.first_failure.take().or(later.first_failure);
    }

    pub fn samples(&self, byte_order: ByteOrder) -> Vec<Sample<'_>> {
        self.cases.iter().map(|(unit, observed)| Sample { unit, observed, byte_order }).collect()
    }
}
