//! The testing of one target: batches go in, and counts and findings come out.

use std::collections::BTreeSet;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use super::faults::{Faults, Numbered, Suspects};
use super::mismatches::{Compared, Mismatches};
use super::pairing::{Outcome, Pairing};
use crate::ctype::Unit;
use crate::model::{Coverage, Layouts, Rule};
use crate::results::{Finding, FindingKind, TargetSummary};
use crate::toolchain::Failure;

/// A batch may take this many times as long as a small probe before it is split.
pub(super) const BATCH_PATIENCE: u32 = 5;
/// A small batch has less: one such time for this many cases. So even a short run has time to track a hang down.
const CASES_PER_PATIENCE: usize = 250;
/// A batch that the end of the run cuts off is taken to hang if it had this much.
const LAST_PATIENCE: u32 = 3;

/// Batches are compiled in any order, but what they find is sorted in theirs. So which case stands for a cause does not
/// depend on the number of jobs.
pub(crate) struct Lane<'a> {
    pairing: &'a Pairing,
    triage: Mutex<(Mismatches<'a>, Faults<'a>)>,
    tally: Mutex<Tally>,
    turn_ended: Condvar,
}

#[derive(Default)]
struct Tally {
    /// It counts only the cases that were compared.
    summary: TargetSummary,
    coverage: Coverage,
    findings: Vec<Finding>,
    suspects: Suspects,
    /// How many cases failed by a wrong store, and how many in another way.
    miscompiled: u64,
    failures: u64,
    /// The first batch that has not ended, and the later ones that have.
    turn: u64,
    ended: BTreeSet<u64>,
}

/// The counts are valid even if a worker panicked, and the panic itself ends the run.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Ends a batch's turn however the batch ends.
struct Turn<'l, 'a> {
    lane: &'l Lane<'a>,
    number: u64,
}

impl Drop for Turn<'_, '_> {
    fn drop(&mut self) {
        let tally = &mut *lock(&self.lane.tally);
        tally.ended.insert(self.number);
        while tally.ended.remove(&tally.turn) {
            tally.turn += 1;
        }
        self.lane.turn_ended.notify_all();
    }
}

impl<'a> Lane<'a> {
    pub fn new(pairing: &'a Pairing) -> Self {
        Self {
            pairing,
            triage: Mutex::new((Mismatches::new(pairing), Faults::new(pairing))),
            tally: Mutex::new(Tally { summary: pairing.summary(), ..Tally::default() }),
            turn_ended: Condvar::new(),
        }
    }

    /// What has been compared and found so far.
    pub fn results(&self) -> (TargetSummary, Vec<Finding>) {
        let tally = lock(&self.tally);
        let rules = Rule::ALL.iter().map(|&rule| (rule, tally.coverage.count(rule)));
        let rules = rules.filter(|&(rule, count)| count > 0 || self.pairing.can_reach(rule));
        let rules = rules.map(|(rule, count)| (rule.name().to_owned(), count)).collect();
        let Tally { summary, miscompiled, failures, .. } = &*tally;
        let (cases, mismatches) = (summary.cases + miscompiled + failures, summary.mismatches + miscompiled);
        (TargetSummary { rules, cases, mismatches, failures: *failures, ..summary.clone() }, tally.findings.clone())
    }

    pub fn add_time(&self, seconds: f64) {
        lock(&self.tally).summary.seconds += seconds;
    }

    /// Tests batch `number`. Every number from 0 on must be given to this once.
    ///
    /// It fails with [`Failure::Stopped`] if the run stopped before any result.
    pub fn test(&self, number: u64, cases: &[Numbered]) -> Result<(), Failure> {
        let _turn = Turn { lane: self, number };
        let suspects = lock(&self.tally).suspects.clone();
        let (mut live, mut set_aside) = (Vec::with_capacity(cases.len()), Vec::new());
        for &case in cases {
            match suspects.fault_of(case.1) {
                Some(fault) => set_aside.push(fault),
                None => live.push(case),
            }
        }
        let mut model = Layouts::new(self.pairing.expected_abi());
        let units: Vec<_> = live.iter().map(|(_, unit)| *unit).collect();
        let outcomes = match self.compare(&units, &mut model) {
            Ok(outcomes) => outcomes.into_iter().map(Some).collect(),
            Err(failure) if failure.ends_the_run() => return Err(failure),
            Err(failure) => self.in_turn(number, |_, faults| faults.isolate(&live, failure, &mut model))?,
        };
        let compared = live
            .iter()
            .zip(outcomes)
            .filter_map(|(&(index, unit), outcome)| Some(Compared { index, unit, outcome: outcome? }));
        let compared: Vec<_> = compared.collect();
        let mismatches = compared.iter().filter(|case| case.outcome.differs()).count();
        if mismatches > 0 || !set_aside.is_empty() {
            self.in_turn(number, |groups, faults| {
                set_aside.into_iter().for_each(|fault| faults.count(fault));
                groups.add(&compared);
            });
        }

        let tally = &mut *lock(&self.tally);
        tally.summary.cases += compared.len() as u64;
        tally.summary.records += compared.iter().map(|case| case.outcome.observed.len() as u64).sum::<u64>();
        tally.summary.mismatches += mismatches as u64;
        tally.coverage += model.coverage();
        Ok(())
    }

    /// Compares a batch in one run, under the time limit that suits its size.
    fn compare(&self, units: &[&Unit], model: &mut Layouts) -> Result<Vec<Outcome>, Failure> {
        let patience = units.len().div_ceil(CASES_PER_PATIENCE).clamp(1, BATCH_PATIENCE as usize) as u32;
        let start = Instant::now();
        self.pairing.hurried(patience).compare(units, model).map_err(|batch| {
            let limit = self.pairing.time_limit(LAST_PATIENCE);
            let hung = batch.failure == Failure::Stopped && start.elapsed() > limit;
            if hung { Failure::TimedOut(limit) } else { batch.failure }
        })
    }

    /// Does `job` once all earlier batches have ended.
    fn in_turn<T>(&self, number: u64, job: impl FnOnce(&mut Mismatches<'a>, &mut Faults<'a>) -> T) -> T {
        drop(self.turn_ended.wait_while(lock(&self.tally), |tally| tally.turn < number));
        let (mismatches, faults) = &mut *lock(&self.triage);
        let result = job(mismatches, faults);
        let tally = &mut *lock(&self.tally);
        tally.findings = mismatches.findings().chain(faults.findings()).cloned().collect();
        let count = |wrong_store| {
            faults.findings().filter(|it| (it.kind == FindingKind::Mismatch) == wrong_store).map(|it| it.count).sum()
        };
        (tally.miscompiled, tally.failures) = (count(true), count(false));
        tally.suspects = faults.proven_suspects();
        result
    }
}
