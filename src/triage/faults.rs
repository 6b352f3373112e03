//! Tracks down the cases on which a compiler crashes, hangs or reports errors, and still compares the others.
//!
//! Finding one such case in a batch takes many compiler runs. So once a cause is minimized, the cases that hold the
//! same constructs are counted for it and set aside.

use super::pairing::{Outcome, Pairing};
use super::ration::Ration;
use super::signature::Signature;
use super::symptom::Symptom;
use crate::ctype::Unit;
use crate::model::Layouts;
use crate::probe::{BatchFailure, sift};
use crate::reduce::shrink;
use crate::results::{Evidence, Finding, FindingKind, repro};
use crate::syntax::Printer;
use crate::toolchain::Failure;

/// How many signatures of cases that compiled are kept, to refute a signature that is too general.
const PASSED_KEPT: usize = 2000;

/// How many cases are minimized before that is rationed for a known symptom.
const FREE_MINIMIZATIONS: u64 = 4;

/// How many cases that hold a new fault's signature are compiled all the same, to see whether it is too general.
const AUDITS: usize = 24;
/// Each of them costs a whole time limit.
const AUDITS_OF_A_HANG: usize = 3;

/// A case with its index among its seed's cases, if it was generated.
pub(super) type Numbered<'a> = (Option<u64>, &'a Unit);

struct Fault {
    finding: Finding,
    symptom: Symptom,
    /// The constructs that its cases have in common.
    signature: Signature,
    /// The signatures of the suspects that were compiled to test that.
    audited: Vec<Signature>,
}

impl Fault {
    fn is_audited(&self) -> bool {
        let needed = if self.symptom.kind == FindingKind::Timeout { AUDITS_OF_A_HANG } else { AUDITS };
        self.audited.len() >= needed
    }
}

pub(super) struct Faults<'a> {
    pairing: &'a Pairing,
    faults: Vec<Fault>,
    passed: Vec<Signature>,
    /// For the failing cases that no signature accounts for.
    minimizations: Ration,
}

/// The signatures of the known faults that no case has been seen to hold and compile.
#[derive(Clone, Default)]
pub(super) struct Suspects(Vec<(usize, Signature)>);

impl Suspects {
    /// The fault that `unit` is taken to hit.
    pub fn fault_of(&self, unit: &Unit) -> Option<usize> {
        let signature = std::cell::LazyCell::new(|| Signature::of(unit));
        self.0.iter().find(|(_, common)| common.is_in(&signature)).map(|(fault, _)| *fault)
    }
}

impl<'a> Faults<'a> {
    pub fn new(pairing: &'a Pairing) -> Self {
        Self { pairing, faults: Vec::new(), passed: Vec::new(), minimizations: Ration::new(FREE_MINIMIZATIONS) }
    }

    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.faults.iter().map(|fault| &fault.finding)
    }

    /// Whether no case that holds `signature` has been seen to compile.
    fn is_telling(&self, signature: &Signature) -> bool {
        !self.passed.iter().any(|passed| signature.is_in(passed))
    }

    /// The suspects that a batch can leave out unseen.
    pub fn proven_suspects(&self) -> Suspects {
        let mut suspects = self.suspects();
        suspects.0.retain(|(fault, _)| self.faults[*fault].is_audited());
        suspects
    }

    fn suspects(&self) -> Suspects {
        let signatures = self.faults.iter().map(|fault| fault.signature.clone()).enumerate();
        Suspects(signatures.filter(|(_, signature)| self.is_telling(signature)).collect())
    }

    /// Counts one more case for a fault.
    pub fn count(&mut self, fault: usize) {
        self.faults[fault].finding.count += 1;
    }

    /// The outcome of each case of a batch that failed, or none for one that is counted for a fault.
    ///
    /// If the run stops first, it gives the outcomes that it has, and the fewest cases that failed are a finding.
    pub fn isolate(
        &mut self,
        cases: &[Numbered],
        failure: Failure,
        model: &mut Layouts,
    ) -> Result<Vec<Option<Outcome>>, Failure> {
        let hurried = self.pairing.hurried(1);
        let (mut outcomes, mut failed) = (Vec::with_capacity(cases.len()), (cases.to_vec(), failure));
        let ending = in_growing_parts(cases, &mut outcomes, &mut |part| {
            self.attempt(&hurried, part, model).inspect_err(|batch| {
                if !batch.failure.ends_the_run() {
                    failed = (part.to_vec(), batch.failure.clone());
                }
            })
        });
        match ending {
            Ok(()) => {}
            Err(Failure::Stopped) => self.add_untracked(&failed.0, &failed.1),
            Err(failure) => return Err(failure),
        }
        Ok(outcomes)
    }

    /// Makes one finding of `cases`, which failed together, unless a known fault has that symptom.
    fn add_untracked(&mut self, cases: &[Numbered], failure: &Failure) {
        let symptom = Symptom::of(failure);
        if let Some((_, first)) = cases.first()
            && self.faults.iter().all(|fault| fault.symptom != symptom)
        {
            let mut source = String::new();
            for (number, (index, unit)) in (0..).zip(cases) {
                Printer::new(unit, &format!("_{}", index.unwrap_or(number)), &mut source).isolated_unit();
            }
            let finding = self.pairing.untracked(source, failure);
            self.faults.push(Fault { finding, symptom, signature: Signature::of(first), audited: Vec::new() });
        }
    }

    /// Compiles suspects alone. A signature says which constructs meet in a case but not how, so it may cover too much.
    fn audit(&mut self, hurried: &Pairing, cases: &[Numbered]) -> Result<(), Failure> {
        let mut suspects = self.suspects();
        for (_, unit) in cases {
            suspects.0.retain(|(fault, _)| !self.faults[*fault].is_audited());
            let Some(fault) = suspects.fault_of(unit) else { continue };
            let signature = Signature::of(unit);
            if self.faults[fault].audited.contains(&signature) {
                continue;
            }
            self.faults[fault].audited.push(signature.clone());
            match hurried.compare_one(unit) {
                Ok(_) => {
                    self.passed.push(signature);
                    suspects = self.suspects();
                }
                Err(failure) if failure.ends_the_run() => return Err(failure),
                Err(_) => {}
            }
        }
        Ok(())
    }

    /// Compares `cases` in one run, but for the suspects, which are counted for their faults and have no outcome.
    fn attempt(
        &mut self,
        hurried: &Pairing,
        cases: &[Numbered],
        model: &mut Layouts,
    ) -> Result<Vec<Option<Outcome>>, BatchFailure> {
        self.audit(hurried, cases)?;
        let suspects = self.suspects();
        let faults: Vec<_> = cases.iter().map(|(_, unit)| suspects.fault_of(unit)).collect();
        let live: Vec<_> = (0..cases.len()).filter(|&position| faults[position].is_none()).collect();
        let units: Vec<_> = live.iter().map(|&position| cases[position].1).collect();
        let result = if units.is_empty() { Ok(Vec::new()) } else { hurried.compare(&units, model) };
        let outcomes = match result {
            Ok(outcomes) => {
                self.remember_passed(units.into_iter());
                outcomes
            }
            Err(batch) if live.len() == 1 && !batch.failure.ends_the_run() => {
                Vec::from_iter(self.diagnose(hurried, cases[live[0]], batch.failure)?)
            }
            Err(BatchFailure { failure, blamed }) => {
                return Err(BatchFailure { failure, blamed: blamed.into_iter().map(|index| live[index]).collect() });
            }
        };
        faults.iter().flatten().for_each(|&fault| self.count(fault));
        let mut outcomes = outcomes.into_iter();
        Ok(faults.iter().map(|fault| if fault.is_some() { None } else { outcomes.next() }).collect())
    }

    fn remember_passed<'u>(&mut self, units: impl Iterator<Item = &'u Unit>) {
        self.passed.extend(units.take(PASSED_KEPT.saturating_sub(self.passed.len())).map(Signature::of));
    }

    /// Counts a case that failed alone. It has an outcome after all if it was only slow.
    fn diagnose(
        &mut self,
        hurried: &Pairing,
        (index, unit): Numbered,
        mut failure: Failure,
    ) -> Result<Option<Outcome>, Failure> {
        let (symptom, signature) = (Symptom::of(&failure), Signature::of(unit));
        if let Some(fault) = self.known_fault(&symptom, &signature) {
            self.faults[fault].signature = self.faults[fault].signature.and(&signature);
            self.count(fault);
            return Ok(None);
        }
        if !self.minimizations.request()
            && let Some(fault) = self.faults.iter().position(|fault| fault.symptom == symptom)
        {
            self.count(fault);
            return Ok(None);
        }
        if matches!(failure, Failure::TimedOut(_)) {
            // A patience stands for a second, or more on a slow machine.
            let seconds = self.pairing.stop().time_for_a_hang().map(|time| time.as_secs().clamp(1, 3600) as u32);
            let patient = seconds.map(|seconds| self.pairing.hurried(seconds));
            match patient.as_ref().unwrap_or(self.pairing).compare_one(unit) {
                Ok(outcome) => return Ok(Some(outcome)),
                Err(confirmed) if !confirmed.ends_the_run() => failure = confirmed,
                Err(_) => {}
            }
        }
        self.minimize(hurried, (index, unit), failure);
        Ok(None)
    }

    /// A fault with this symptom whose signature the case holds, or can be widened to hold and still be telling.
    fn known_fault(&self, symptom: &Symptom, signature: &Signature) -> Option<usize> {
        let explains = |known: &Signature| known.is_in(signature) || self.is_telling(&known.and(signature));
        self.faults.iter().position(|fault| fault.symptom == *symptom && explains(&fault.signature))
    }

    fn minimize(&mut self, hurried: &Pairing, (index, unit): Numbered, failure: Failure) {
        let symptom = Symptom::of(&failure);
        let mut neighbours = Vec::new();
        // One bad candidate would fail all that are compiled with it.
        let shrunk = shrink(unit.clone(), failure.clone(), |candidates| {
            for (position, candidate) in candidates.iter().enumerate() {
                if !hurried.seems_valid(candidate) {
                    continue;
                }
                match hurried.compare_one(candidate) {
                    Ok(_) => neighbours.push(Signature::of(candidate)),
                    Err(failure) if failure.ends_the_run() => return Err(failure),
                    Err(failure) if Symptom::of(&failure) == symptom => return Ok(Some((position, failure))),
                    Err(_) => {}
                }
            }
            Ok(None)
        });
        self.passed.append(&mut neighbours);

        let expected =
            Layouts::of(&shrunk.unit, self.pairing.expected_abi()).predict_all(&shrunk.unit).unwrap_or_default();
        let mut evidence = self.pairing.evidence(&shrunk.unit, &Outcome { expected, observed: Vec::new() });
        let mut cause = symptom.cause(&failure);
        // Of two compilers, the one that fails is to be named.
        if let Some(other) = &self.pairing.against
            && hurried.observe(&[&shrunk.unit]).is_ok()
        {
            let Evidence { compiler, command, probe, .. } = Evidence::of(&shrunk.unit, &other.prober);
            evidence = Evidence { compiler, command, probe, ..evidence };
            cause = format!("on {}, {cause}", other.name());
        }
        if let Failure::Miscompiled(fault) = &shrunk.proof {
            evidence.repro = repro::of_miscompilation(&evidence, fault);
        }
        // The time limit to report is the longest that was tried.
        let reported = if symptom.kind == FindingKind::Timeout { &failure } else { &shrunk.proof };
        let finding = Finding::new(
            symptom.kind,
            self.pairing.rig.name(),
            shrunk.qualify(cause),
            Evidence { messages: reported.to_string(), index, ..evidence },
        );
        match self.faults.iter_mut().find(|fault| fault.finding.id == finding.id) {
            Some(fault) => fault.finding.count += 1,
            None => self.faults.push(Fault {
                finding,
                symptom,
                signature: Signature::of(&shrunk.unit),
                audited: Vec::new(),
            }),
        }
    }
}

/// Appends what `attempt` gives for each of `cases`. The first culprit is found soonest from a small start, and what is
/// left then compiles at once.
fn in_growing_parts<T: Copy, R>(
    cases: &[T],
    results: &mut Vec<R>,
    attempt: &mut impl FnMut(&[T]) -> Result<Vec<R>, BatchFailure>,
) -> Result<(), Failure> {
    let (mut rest, mut size) = (cases, 1);
    while !rest.is_empty() {
        let (next, later) = rest.split_at(size.min(rest.len()));
        for (case, result) in next.iter().zip(sift(next, attempt)?) {
            // The compiler's blame is only a hint, until the case fails alone.
            let alone = |_| attempt(&[*case]).map(|mut results| results.remove(0));
            results.push(result.or_else(alone).map_err(|batch| batch.failure)?);
        }
        (rest, size) = (later, size * 3);
    }
    Ok(())
}
