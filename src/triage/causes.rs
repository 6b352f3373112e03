//! Tells which parameters a difference is due to. It needs no compiler.

use super::pairing::Outcome;
use crate::abi::{Abi, Change};
use crate::compare::agree;
use crate::ctype::{Layout, Unit};
use crate::fit::{Sample, fit};
use crate::model::Layouts;

/// The changes that turn the expected ABI into the observed one.
pub(super) struct Causes {
    expected: Abi,
    observed: Abi,
    causes: Vec<Cause>,
}

struct Cause {
    change: Change,
    /// The expected ABI with only this change.
    alone: Abi,
    /// The expected ABI with all the others.
    without: Abi,
}

impl Causes {
    pub fn new(expected: &Abi, observed: Abi) -> Self {
        let cause = |change: Change| Cause {
            alone: expected.with([&change]),
            without: observed.with([&change.parameter().of(expected)]),
            change,
        };
        let causes = expected.changes_to(&observed).into_iter().map(cause).collect();
        Self { expected: expected.clone(), observed, causes }
    }

    /// The causes once the observed ABI is fitted to `samples`.
    pub fn refitted(&self, samples: &[Sample]) -> Self {
        Self::new(&self.expected, self.observed.with(&fit(&self.observed, samples)))
    }

    /// The change that [`Causes::of`] means by `index`.
    pub fn change(&self, index: usize) -> &Change {
        &self.causes[index].change
    }

    /// The changes that a difference is due to: one that is enough, or else all that are needed.
    pub fn of(&self, unit: &Unit, outcome: &Outcome) -> Vec<usize> {
        let sample = self.sample(unit, &outcome.observed);
        // A case that the model refuses has no expected layouts.
        let as_expected = |abi| agree(&self.predict(abi, unit).unwrap_or_default(), &outcome.expected);
        if !sample.agrees_with(&self.observed) || !as_expected(&self.expected) {
            return Vec::new();
        }
        let indices = || 0..self.causes.len();
        let needed: Vec<_> = indices().filter(|&index| !sample.agrees_with(&self.causes[index].without)).collect();
        let enough = |index: &usize| sample.agrees_with(&self.causes[*index].alone);
        match needed.iter().copied().chain(indices()).find(enough) {
            Some(index) => vec![index],
            None if needed.is_empty() => self.least_set(&sample),
            None => needed,
        }
    }

    /// Changes that together predict `sample`, and of which none can be left out.
    fn least_set(&self, sample: &Sample) -> Vec<usize> {
        let (mut abi, mut kept) = (self.observed.clone(), Vec::new());
        for (index, Cause { change, .. }) in self.causes.iter().enumerate() {
            let without = abi.with([&change.parameter().of(&self.expected)]);
            if sample.agrees_with(&without) {
                abi = without;
            } else {
                kept.push(index);
            }
        }
        kept
    }

    pub fn sample<'a>(&self, unit: &'a Unit, observed: &'a [Layout]) -> Sample<'a> {
        Sample { unit, observed, byte_order: self.expected.byte_order }
    }

    fn predict(&self, abi: &Abi, unit: &Unit) -> Option<Vec<Layout>> {
        Layouts::of(unit, abi).predict_in(unit, self.expected.byte_order).ok()
    }

    /// What the two ABIs predict.
    pub fn simulate(&self, unit: &Unit) -> Option<Outcome> {
        Some(Outcome { expected: self.predict(&self.expected, unit)?, observed: self.predict(&self.observed, unit)? })
    }
}
