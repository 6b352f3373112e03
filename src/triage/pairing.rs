//! The two sources of layouts that are compared on one target.

use std::time::Duration;

use super::lane::{BATCH_PATIENCE, Lane};
use super::symptom::Symptom;
use crate::abi::Abi;
use crate::compare::{Difference, agree, first_difference};
use crate::ctype::{Layout, Subject, Unit};
use crate::generate::{Dialect, Feature};
use crate::model::{Layouts, Rule};
use crate::probe::{BatchFailure, sift};
use crate::results::{Evidence, Finding, TargetSummary, repro};
use crate::rig::Rig;
use crate::toolchain::{Failure, Stop};

/// A compiler, and what it is compared with: the model, or another compiler.
#[derive(Clone, Debug)]
pub struct Pairing {
    /// The target's compiler.
    pub rig: Rig,
    /// The other compiler, if there is one.
    pub against: Option<Rig>,
}

/// What the two sources said of one case.
#[derive(Clone, Debug, Default)]
pub(crate) struct Outcome {
    /// By the model or the other compiler. It is empty if the model finds the case invalid.
    pub expected: Vec<Layout>,
    pub observed: Vec<Layout>,
}

impl Outcome {
    pub fn differs(&self) -> bool {
        !agree(&self.expected, &self.observed)
    }

    /// Each subject of `unit` on which the sources differ, with what differs first.
    pub fn differences(&self, unit: &Unit) -> impl Iterator<Item = (Subject, Difference)> {
        let pairs = unit.subjects().zip(self.expected.iter().zip(&self.observed));
        pairs.filter_map(|(subject, (expected, observed))| Some((subject, first_difference(expected, observed)?)))
    }
}

impl Pairing {
    /// Its one or two compilers.
    pub fn rigs(&self) -> impl Iterator<Item = &Rig> {
        std::iter::once(&self.rig).chain(&self.against)
    }

    /// What both sources accept.
    pub fn dialect(&self) -> Dialect {
        self.against.as_ref().map_or_else(|| self.rig.dialect.clone(), |other| self.rig.dialect.and(&other.dialect))
    }

    /// The ABI that describes the expected layouts.
    pub(super) fn expected_abi(&self) -> &Abi {
        &self.against.as_ref().unwrap_or(&self.rig).abi
    }

    /// The signal that ends its compilers.
    pub fn stop(&self) -> &Stop {
        self.rig.compiler().launcher().stop()
    }

    /// This pairing with both probers [hurried](crate::probe::Prober::hurried).
    pub(super) fn hurried(&self, patience: u32) -> Self {
        let changed = |rig: &Rig| Rig { prober: rig.prober.hurried(patience), ..rig.clone() };
        Self { rig: changed(&self.rig), against: self.against.as_ref().map(changed) }
    }

    /// The time limit of its compiler when it is hurried with this patience.
    pub fn time_limit(&self, patience: u32) -> Duration {
        self.rig.prober.hurried(patience).compiler().launcher().time_limit()
    }

    /// What the target's compiler gives, with bits counted as the expected layouts count them.
    pub(super) fn observe(&self, units: &[&Unit]) -> Result<Vec<Vec<Layout>>, BatchFailure> {
        let mut observed = self.rig.prober.observe(units)?;
        if self.rig.abi.byte_order != self.expected_abi().byte_order {
            observed.iter_mut().flatten().for_each(Layout::reverse);
        }
        Ok(observed)
    }

    /// Asks both sources. `model` has the expected ABI, and counts its rules whichever is the judge.
    pub(crate) fn compare(&self, units: &[&Unit], model: &mut Layouts) -> Result<Vec<Outcome>, BatchFailure> {
        let (observed, other) = match &self.against {
            Some(other) => rayon::join(|| self.observe(units), || other.prober.observe(units).map(Some)),
            None => (self.observe(units), Ok(None)),
        };
        let (observed, mut other) = (observed?, other?.map(Vec::into_iter));
        let outcome = |(unit, observed): (&&Unit, _)| {
            model.restart(unit);
            let expected = other.as_mut().map_or_else(|| model.predict_all(unit).ok(), Iterator::next);
            Outcome { expected: expected.unwrap_or_default(), observed }
        };
        Ok(units.iter().zip(observed).map(outcome).collect())
    }

    pub(crate) fn compare_one(&self, unit: &Unit) -> Result<Outcome, Failure> {
        let outcomes = self.compare(&[unit], &mut Layouts::new(self.expected_abi())).map_err(|batch| batch.failure)?;
        Ok(outcomes.into_iter().next().unwrap_or_default())
    }

    /// Whether any declaration that the compilers accept can reach `rule`.
    pub(super) fn can_reach(&self, rule: Rule) -> bool {
        rule.exists_in(self.expected_abi()) && (rule != Rule::MisalignedElements || self.takes_misaligned_arrays())
    }

    fn takes_misaligned_arrays(&self) -> bool {
        self.rigs().all(|rig| rig.dialect.features().has(Feature::MisalignedArrays))
    }

    /// Whether the compilers should accept `unit`, as far as the model can tell.
    pub(super) fn seems_valid(&self, unit: &Unit) -> bool {
        self.rigs().all(|rig| {
            let layouts = Layouts::of(unit, &rig.abi);
            let misaligned = layouts.coverage().count(Rule::MisalignedElements) > 0;
            layouts.predict_all(unit).is_ok() && (!misaligned || self.takes_misaligned_arrays())
        })
    }

    /// Whether the sources agree on each of `units`, or how a compiler fails on it.
    pub fn agreement(&self, units: &[&Unit]) -> Result<Vec<Result<bool, Failure>>, Failure> {
        let hurried = self.hurried(BATCH_PATIENCE);
        let mut model = Layouts::new(self.expected_abi());
        let outcomes = sift(units, &mut |batch| hurried.compare(batch, &mut model))?;
        Ok(outcomes.into_iter().map(|outcome| outcome.map(|outcome| !outcome.differs())).collect())
    }

    /// Compares `units`, and minimizes one for each cause of a difference or failure.
    pub fn examine(&self, units: &[Unit]) -> Result<(TargetSummary, Vec<Finding>), Failure> {
        let lane = Lane::new(self);
        lane.test(0, &units.iter().map(|unit| (None, unit)).collect::<Vec<_>>())?;
        Ok(lane.results())
    }

    /// Its line of a summary, before any case.
    pub fn summary(&self) -> TargetSummary {
        let against = self.against.as_ref().map(|other| other.name().to_owned());
        TargetSummary { against, ..TargetSummary::of(&self.rig.prober) }
    }

    /// The finding for a hang that a compiler had while it was made ready, if there was no time to track it down.
    pub fn early_hang(&self) -> Option<Finding> {
        let (source, failure) = self.rigs().find_map(|rig| rig.hang.clone())?;
        Some(self.untracked(source, &failure))
    }

    /// The finding for a failure that is somewhere in `source`.
    pub(super) fn untracked(&self, source: String, failure: &Failure) -> Finding {
        let symptom = Symptom::of(failure);
        let cause = format!("{} (the run ended before it was known on which of these)", symptom.cause(failure));
        let evidence = self.evidence(&Unit::default(), &Outcome::default());
        let repro = format!("{}{source}", evidence.repro);
        let evidence = Evidence { source, repro, messages: failure.to_string(), ..evidence };
        Finding::new(symptom.kind, self.rig.name(), cause, evidence)
    }

    /// What a finding keeps of a case, but for where the case came from.
    pub(super) fn evidence(&self, unit: &Unit, outcome: &Outcome) -> Evidence {
        let mut evidence = Evidence {
            against: self.summary().against,
            expected: unit.name_layouts(&outcome.expected),
            observed: unit.name_layouts(&outcome.observed),
            ..Evidence::of(unit, &self.rig.prober)
        };
        evidence.repro = repro::program(&evidence, self.expected_abi().byte_order);
        evidence
    }
}
