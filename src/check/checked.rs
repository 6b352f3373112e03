//! What a check saw, and the findings that follow from it.

use crate::ctype::{NamedLayout, Unit};
use crate::model::Layouts;
use crate::probe::{Prober, sift};
use crate::results::{Evidence, Finding, FindingKind, TargetSummary, repro};
use crate::toolchain::{Failure, Miscompilation};
use crate::triage::Pairing;

/// What was learned from some headers on one target.
#[derive(Debug, Default)]
pub struct Checked {
    /// How many records were compared.
    pub records: u64,
    /// Why each of the others was not.
    pub errors: Vec<String>,
    /// What was compared in another way than usual.
    pub notes: Vec<String>,
    pub(super) seconds: f64,
    pub(super) differing: Vec<Differing>,
}

/// A record on which the model and the compiler disagree.
#[derive(Debug)]
pub(super) struct Differing {
    /// Its name, file and line.
    pub title: String,
    /// It and the types that it holds.
    pub case: Unit,
    /// A shortened copy of that, if it is too large to probe.
    pub stand_in: Option<Unit>,
    pub expected: NamedLayout,
    pub observed: NamedLayout,
    /// What the compiler's code got wrong, if it is that and not its constants.
    pub fault: Option<Box<Miscompilation>>,
}

impl Checked {
    /// Adds what was learned from another header.
    pub fn add(&mut self, other: Self) {
        self.records += other.records;
        self.seconds += other.seconds;
        self.errors.extend(other.errors);
        self.notes.extend(other.notes);
        self.differing.extend(other.differing);
    }

    /// The name and place of each record that differs.
    pub fn differing(&self) -> impl ExactSizeIterator<Item = &str> {
        self.differing.iter().map(|record| record.title.as_str())
    }

    /// Its line of a summary. Each record counts as a case.
    pub fn summary(&self, prober: &Prober) -> TargetSummary {
        let (records, mismatches) = (self.records, self.differing.len() as u64);
        TargetSummary { cases: records, records, mismatches, seconds: self.seconds, ..TargetSummary::of(prober) }
    }

    /// A minimized finding for each cause of the differences.
    pub fn findings(&self, pairing: &Pairing) -> Result<Vec<Finding>, Failure> {
        let cases: Vec<_> = self.differing.iter().map(Differing::reprint).collect();
        let mut model = Layouts::new(&pairing.rig.abi);
        let outcomes = sift(&cases, &mut |batch| pairing.compare(batch, &mut model))?;
        let (mut reproduced, mut findings) = (Vec::new(), Vec::new());
        for (record, outcome) in self.differing.iter().zip(outcomes) {
            let reproduces = match outcome {
                Ok(outcome) => outcome.differs(),
                Err(failure) => matches!(failure, Failure::Miscompiled(_)),
            };
            if reproduces {
                reproduced.push(record.reprint().clone());
            } else {
                findings.push(record.only_in_text(pairing));
            }
        }
        if !reproduced.is_empty() {
            findings.extend(pairing.examine(&reproduced)?.1);
        }
        Ok(findings)
    }

    /// A finding for each record that differs, as it is. It needs no compiler.
    pub fn raw_findings(&self, prober: &Prober) -> Vec<Finding> {
        let finding = |record: &Differing| record.finding(prober, format!("{} differs", record.title));
        self.differing.iter().map(finding).collect()
    }
}

impl Differing {
    fn reprint(&self) -> &Unit {
        self.stand_in.as_ref().unwrap_or(&self.case)
    }

    fn only_in_text(&self, pairing: &Pairing) -> Finding {
        let cause = match self.stand_in {
            Some(_) => format!("{} differs, but is too large to minimize, and a shortened copy agrees", self.title),
            None => format!("{} differs in the header but not in a reprint, so it was misread", self.title),
        };
        self.finding(&pairing.rig.prober, cause)
    }

    fn finding(&self, prober: &Prober, cause: String) -> Finding {
        let (expected, observed) = (vec![self.expected.clone()], vec![self.observed.clone()]);
        let mut evidence = Evidence { expected, observed, ..Evidence::of(&self.case, prober) };
        evidence.repro = match &self.fault {
            Some(fault) => repro::of_miscompilation(&evidence, fault),
            None => repro::program(&evidence, prober.byte_order()),
        };
        let cause = self.fault.as_ref().map_or(cause, |fault| format!("{}: {}", self.title, fault.detail));
        Finding::new(FindingKind::Mismatch, prober.compiler().target().name(), cause, evidence)
    }
}
