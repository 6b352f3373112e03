//! Shrinks a user's header to a minimal case for each cause.

use super::shortened::{bit_fields, is_huge};
use crate::ctype::Subject;
use crate::header::Header;
use crate::reduce::{slice, slice_all};
use crate::results::{Finding, TargetSummary};
use crate::toolchain::Failure;
use crate::triage::Pairing;

/// Compares a reprint of `subjects`, and minimizes one record for each cause of a difference or failure.
///
/// Records that the model cannot lay out, or that are too large to probe whole, are left out.
pub fn reduce(
    header: &Header,
    subjects: &[Subject],
    pairing: &Pairing,
) -> Result<(TargetSummary, Vec<Finding>), Failure> {
    let model = header.layouts();
    let can_probe = |subject: &Subject| {
        model
            .predict(&header.unit, *subject)
            .is_ok_and(|layout| !is_huge(&layout, bit_fields(&header.unit, *subject), &model))
    };
    let whole = slice_all(&header.unit, &subjects.iter().copied().filter(can_probe).collect::<Vec<_>>());
    let records = whole.subjects().count() as u64;
    let cases = match pairing.compare_one(&whole) {
        Ok(outcome) => outcome.differences(&whole).map(|(subject, _)| slice(&whole, subject)).collect(),
        Err(failure) if failure.ends_the_run() => return Err(failure),
        Err(_) => vec![whole],
    };
    let (summary, findings) = pairing.examine(&cases)?;
    Ok((TargetSummary { cases: records, records, rules: Default::default(), ..summary }, findings))
}
