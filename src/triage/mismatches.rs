//! Sorts the cases that differ by their causes, and minimizes one case of each.
//!
//! A cause is a parameter whose change makes the model give what the compiler gave. Testing that needs no compiler, so
//! a frequent cause costs little. Only what no parameter explains is minimized to see whether it is new.

use super::causes::Causes;
use super::pairing::{Outcome, Pairing};
use super::ration::Ration;
use super::signature::Signature;
use crate::compare::Difference;
use crate::ctype::Unit;
use crate::generate::generate;
use crate::model::Layouts;
use crate::probe::sift;
use crate::reduce::{Shrunk, shrink};
use crate::results::{Evidence, Finding, FindingKind};
use crate::toolchain::Failure;

/// With fewer cases than this, a wrong parameter could fit by chance.
const LEAST_EVIDENCE: usize = 600;
/// How many unexplained cases are minimized before that is rationed.
const FREE_MINIMIZATIONS: u64 = 24;
/// Up to this count, a case that looks like those of a group is taken to be one of them.
const TRUSTED_COUNT: u64 = 8;

/// A case that was compared.
pub(super) struct Compared<'a> {
    /// Its index among its seed's cases, if it was generated.
    pub index: Option<u64>,
    pub unit: &'a Unit,
    pub outcome: Outcome,
}

struct Group {
    finding: Finding,
    /// What its cases have in common, if no parameter explains them.
    signature: Option<Signature>,
}

pub(super) struct Mismatches<'a> {
    pairing: &'a Pairing,
    causes: Causes,
    groups: Vec<Group>,
    /// For the cases that neither a parameter nor a group's signature accounts for.
    minimizations: Ration,
    fitted_once: bool,
}

impl<'a> Mismatches<'a> {
    pub fn new(pairing: &'a Pairing) -> Self {
        let causes = Causes::new(pairing.expected_abi(), pairing.rig.abi.clone());
        Self { pairing, causes, groups: Vec::new(), minimizations: Ration::new(FREE_MINIMIZATIONS), fitted_once: false }
    }

    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.groups.iter().map(|group| &group.finding)
    }

    /// Counts each case of `batch` that differs for its cause. Those that agree are evidence against wrong causes.
    pub fn add(&mut self, batch: &[Compared]) {
        let differing = || batch.iter().filter(|case| case.outcome.differs());
        let is_new = |case: &Compared| {
            self.causes.of(case.unit, &case.outcome).is_empty() && self.group_holding(case.unit).is_none()
        };
        if (!self.fitted_once || self.minimizations.has_free()) && differing().any(is_new) {
            self.refit(batch);
        }
        let mut explained: Vec<_> = differing().map(|case| (case, self.causes.of(case.unit, &case.outcome))).collect();
        // A case with one cause, and two layouts to show, makes the better example of it.
        explained.sort_by_key(|(case, causes)| causes.len() > 1 || case.outcome.expected.is_empty());
        for (case, causes) in explained {
            if causes.is_empty() {
                self.add_unexplained(case);
            }
            causes.into_iter().for_each(|cause| self.add_explained(case, cause));
        }
    }

    fn refit(&mut self, batch: &[Compared]) {
        let dialect = self.pairing.dialect();
        let extra: Vec<_> = (batch.len()..LEAST_EVIDENCE).map(|index| generate(0, index as u64, &dialect)).collect();
        // They only sharpen the diagnosis, which goes on without them if the compiler fails.
        let observed = if extra.is_empty() {
            Vec::new()
        } else {
            self.pairing.observe(&Vec::from_iter(&extra)).unwrap_or_default()
        };
        let extra = extra.iter().zip(&observed).map(|(unit, observed)| self.causes.sample(unit, observed));
        let samples: Vec<_> =
            batch.iter().map(|case| self.causes.sample(case.unit, &case.outcome.observed)).chain(extra).collect();
        self.causes = self.causes.refitted(&samples);
        self.fitted_once = true;
    }

    fn add_explained(&mut self, case: &Compared, cause: usize) {
        let change = self.causes.change(cause);
        let parameter = Some(change.to_string());
        if let Some(group) = self.groups.iter_mut().find(|group| group.finding.evidence.parameter == parameter) {
            group.finding.count += 1;
            return;
        }
        let most_causes = self.causes.of(case.unit, &case.outcome).len();
        let shows_cause = |unit: &Unit, outcome: &Outcome| {
            if !outcome.differs() {
                return false;
            }
            let causes = self.causes.of(unit, outcome);
            causes.contains(&cause) && causes.len() <= most_causes
        };
        // The model stands in for the compiler on the way, and the compiler has the last word.
        let rehearsed = shrink(case.unit.clone(), (), |candidates| {
            let shows = |unit: &Unit| {
                self.pairing.seems_valid(unit)
                    && self.causes.simulate(unit).is_some_and(|outcome| shows_cause(unit, &outcome))
            };
            Ok::<_, Failure>(candidates.iter().position(shows).map(|index| (index, ())))
        });
        let shrunk = match self.pairing.compare_one(&rehearsed.unit) {
            Ok(proof) if shows_cause(&rehearsed.unit, &proof) => Shrunk { unit: rehearsed.unit, proof, error: None },
            _ => self.minimize(case, shows_cause),
        };
        let cause = match &self.pairing.against {
            None => format!("the compiler behaves as if {}", change.clause()),
            Some(other) => format!("unlike {}, the compiler behaves as if {}", other.name(), change.clause()),
        };
        let finding = self.finding(case, &shrunk, cause, parameter);
        self.groups.push(Group { finding, signature: None });
    }

    fn group_holding(&self, unit: &Unit) -> Option<usize> {
        let signature = std::cell::LazyCell::new(|| Signature::of(unit));
        self.groups.iter().position(|group| group.signature.as_ref().is_some_and(|common| common.is_in(&signature)))
    }

    /// The unexplained group of whose constructs `signature` lacks the fewest.
    fn nearest_group(&self, signature: &Signature) -> Option<usize> {
        let groups = self.groups.iter().enumerate();
        let distances =
            groups.filter_map(|(index, group)| Some((group.signature.as_ref()?.missing_from(signature), index)));
        distances.min().map(|(_, index)| index)
    }

    fn add_unexplained(&mut self, case: &Compared) {
        let signature = Signature::of(case.unit);
        let due = match self.group_holding(case.unit).map(|group| self.groups[group].finding.count) {
            // A case that only looks like a known one is checked now and then, lest a frequent cause hide a rare one.
            Some(count) => count > TRUSTED_COUNT && count.is_power_of_two(),
            None => self.minimizations.request(),
        };
        let stopping = self.pairing.stop().requested();
        if (!due || stopping)
            && let Some(group) = self.nearest_group(&signature)
        {
            self.groups[group].finding.count += 1;
            return;
        }

        let (shrunk, cause) = if self.pairing.compare_one(case.unit).is_ok_and(|alone| !alone.differs()) {
            let whole = Shrunk { unit: case.unit.clone(), proof: case.outcome.clone(), error: None };
            (whole, "this case differs only when it is compiled in one file with others".to_owned())
        } else {
            let shrunk =
                self.minimize(case, |unit, outcome| outcome.differs() && self.causes.of(unit, outcome).is_empty());
            let cause = describe(&shrunk.unit, &shrunk.proof, self.pairing);
            (shrunk, cause)
        };
        let finding = self.finding(case, &shrunk, cause, None);
        let common = Signature::of(&shrunk.unit).and(&signature);
        match self.groups.iter_mut().find(|group| group.finding.id == finding.id) {
            Some(group) => {
                group.finding.count += 1;
                group.signature = group.signature.as_ref().map(|known| known.and(&common));
            }
            None => self.groups.push(Group { finding, signature: Some(common) }),
        }
    }

    /// Shrinks a case with the compilers, many candidates to a run.
    fn minimize(&self, case: &Compared, wanted: impl Fn(&Unit, &Outcome) -> bool) -> Shrunk<Outcome, Failure> {
        let pairing = self.pairing.hurried(4);
        let (mut model, model_accepts) = (Layouts::new(pairing.expected_abi()), !case.outcome.expected.is_empty());
        shrink(case.unit.clone(), case.outcome.clone(), |candidates| {
            let valid: Vec<_> = (0..candidates.len())
                .filter(|&index| !model_accepts || pairing.seems_valid(&candidates[index]))
                .collect();
            let units: Vec<_> = valid.iter().map(|&index| &candidates[index]).collect();
            let outcomes = sift(&units, &mut |batch| pairing.compare(batch, &mut model))?;
            let mut compared =
                valid.into_iter().zip(outcomes).filter_map(|(index, outcome)| Some((index, outcome.ok()?)));
            Ok(compared.find(|(index, outcome)| wanted(&candidates[*index], outcome)))
        })
    }

    fn finding(
        &self,
        case: &Compared,
        shrunk: &Shrunk<Outcome, Failure>,
        cause: String,
        parameter: Option<String>,
    ) -> Finding {
        let evidence = Evidence { parameter, index: case.index, ..self.pairing.evidence(&shrunk.unit, &shrunk.proof) };
        Finding::new(FindingKind::Mismatch, self.pairing.rig.name(), shrunk.qualify(cause), evidence)
    }
}

/// What differs first, for a cause that has no better name.
fn describe(unit: &Unit, outcome: &Outcome, pairing: &Pairing) -> String {
    if let Err(error) = Layouts::of(unit, pairing.expected_abi()).predict_all(unit)
        && pairing.against.is_none()
    {
        return format!("the compiler accepts what the model refuses: {error}");
    }
    let what = outcome.differences(unit).next().map_or("the records".to_owned(), |(subject, difference)| {
        let name = subject.name(unit);
        match difference {
            Difference::Member(index) => {
                format!("the place of `{}` in `{name}`", unit.reached(subject.record)[index].name)
            }
            Difference::Size => format!("the size of `{name}`"),
            Difference::Align => format!("the alignment of `{name}`"),
            Difference::MemberAlign => format!("the alignment of `{name}` as a member"),
        }
    });
    format!("no parameter explains {what}")
}
