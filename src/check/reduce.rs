//! Shrinks a user's header to a minimal case for each cause.

use super::shortened::is_huge_reprint;
use crate::ctype::{Subject, Unit};
use crate::header::Header;
use crate::reduce::Slicer;
use crate::results::{Finding, TargetSummary};
use crate::toolchain::Failure;
use crate::triage::Pairing;

/// What became of a header's records on one pairing.
pub struct Reduced {
    pub summary: TargetSummary,
    pub findings: Vec<Finding>,
    /// The records that were left out because they are too large to probe whole.
    pub huge: Vec<Subject>,
}

/// Compares a reprint of the `subjects` that have a layout, and minimizes one for each cause of a difference or failure.
pub fn reduce(header: &Header, subjects: &[Subject], pairing: &Pairing) -> Result<Reduced, Failure> {
    let (unit, model, slicer) = (&header.unit, header.layouts(), Slicer::new(&header.unit));
    let (mut probed, mut huge) = (Vec::new(), Vec::new());
    for &subject in subjects {
        match model.predict(unit, subject) {
            Ok(layout) if is_huge_reprint(&slicer, subject, &layout, &model) => huge.push(subject),
            Ok(_) => probed.push(subject),
            Err(_) => {}
        }
    }
    let (summary, findings) = examine(slicer.slice_all(&probed), pairing)?;
    Ok(Reduced { summary: TargetSummary { rules: Default::default(), ..summary }, findings, huge })
}

/// As [`Pairing::examine`], with each record of `whole` as a case.
fn examine(whole: Unit, pairing: &Pairing) -> Result<(TargetSummary, Vec<Finding>), Failure> {
    let records = whole.subjects().count() as u64;
    let (suspects, failed) = match pairing.compare_one(&whole) {
        Ok(outcome) => (outcome.differences(&whole).map(|(subject, _)| subject).collect(), false),
        Err(failure) if failure.ends_the_run() => return Err(failure),
        // Each record that hangs would cost a time limit of its own.
        Err(Failure::TimedOut(_)) => (Vec::new(), true),
        Err(_) => (whole.subjects().collect(), true),
    };
    let slicer = Slicer::new(&whole);
    let cases: Vec<_> = suspects.into_iter().map(|subject| slicer.slice(subject)).collect();
    let (summary, findings) = pairing.examine(&cases)?;
    if findings.is_empty() && (failed || !cases.is_empty()) {
        // It takes several records together.
        return pairing.examine(&[whole]);
    }
    Ok((TargetSummary { cases: records, records: records.saturating_sub(summary.failures), ..summary }, findings))
}
