//! Compares the model with recorded layouts. It needs no compiler.

use super::{Case, CaseError, Outcome, RecordedLayout, Witness};
use crate::abi::Target;
use crate::compare::agree;
use crate::ctype::NamedLayout;
use crate::model::Layouts;
use crate::results::{Evidence, Finding, FindingKind, Summary, TargetSummary, Verdict, repro};

/// Adds to `summary` how the model fares against what was recorded on `targets`.
///
/// `repeat` makes the command that does so again for one case and target.
pub fn replay_recorded(
    cases: &[Case],
    targets: &[&Target],
    repeat: impl Fn(&Case, &str) -> String,
    summary: &mut Summary,
) -> Result<(), CaseError> {
    for case in cases {
        if case.outdated || (case.recordings.is_empty() && case.finding.is_none()) {
            let fault = if case.outdated { "was edited after its layouts were recorded" } else { "has no recordings" };
            let advice = if case.finding.is_some() { "replay it with a compiler" } else { "run `layoutsmith record`" };
            return Err(CaseError::Unfit(case.path.clone(), format!("{fault}\n  help: {advice}")));
        }
        let mut entry = case.entry();
        for (witness, outcome) in &case.recordings {
            let target = targets.iter().find(|target| target.name() == witness.target);
            let (Some(target), Outcome::Layouts(layouts)) = (target, outcome) else {
                entry.add(witness.to_string(), Verdict::Skipped);
                continue;
            };
            let mut finding = compare(case, target, witness, layouts)?;
            finding.iter_mut().for_each(|finding| finding.evidence.repeat = repeat(case, target.name()));
            entry.add(witness.to_string(), if finding.is_some() { Verdict::Differs } else { Verdict::Agrees });
            tally(summary, case, witness, layouts.len(), finding);
        }
        summary.replayed.push(entry);
    }
    Ok(())
}

/// A target has one line, which names every compiler that it was recorded with.
fn tally(summary: &mut Summary, case: &Case, witness: &Witness, records: usize, finding: Option<Finding>) {
    let against = case.finding.as_ref().and_then(|finding| finding.evidence.against.clone());
    let mut part = TargetSummary {
        target: witness.target.clone(),
        against,
        compiler: witness.compiler.clone(),
        probe: "recorded".to_owned(),
        cases: 1,
        records: records as u64,
        mismatches: finding.is_some().into(),
        ..TargetSummary::default()
    };
    if let Some(line) = summary.line_of(&part) {
        if !line.compiler.split(", ").any(|named| named == part.compiler) {
            line.compiler += &format!(", {}", part.compiler);
        }
        part.compiler.clone_from(&line.compiler);
    }
    summary.add_target(part);
    summary.add_findings(finding);
}

fn compare(
    case: &Case,
    target: &Target,
    witness: &Witness,
    recorded: &[RecordedLayout],
) -> Result<Option<Finding>, CaseError> {
    let observed: Vec<_> = recorded.iter().map(RecordedLayout::layout).collect();
    // Between two compilers the model is no judge.
    if let Some(finding) = case.finding.as_ref().filter(|finding| finding.evidence.against.is_some()) {
        let expected: Vec<_> = finding.evidence.expected.iter().map(NamedLayout::layout).collect();
        return Ok((!agree(&expected, &observed)).then(|| Finding { count: 1, known: false, ..finding.clone() }));
    }
    let abi = witness.abi(target);
    let unit = case.parse(&abi)?.unit;
    let predicted = Layouts::of(&unit, &abi).predict_all(&unit);
    if predicted.as_ref().is_ok_and(|predicted| agree(predicted, &observed)) {
        return Ok(None);
    }
    let mut evidence = Evidence {
        source: String::from_utf8_lossy(&case.text).into_owned(),
        expected: unit.name_layouts(predicted.as_deref().unwrap_or_default()),
        observed: unit.name_layouts(&observed),
        messages: predicted.err().map(|error| format!("the model refuses it: {error}")).unwrap_or_default(),
        compiler: witness.compiler.clone(),
        probe: "recorded".to_owned(),
        ..case.finding.as_ref().map(|finding| finding.evidence.clone()).unwrap_or_default()
    };
    evidence.repro = repro::program(&evidence, abi.byte_order);
    let cause = match &case.finding {
        Some(finding) => finding.cause.clone(),
        None => format!("the model differs from what was recorded of {} on {witness}", case.path.display()),
    };
    Ok(Some(Finding::new(FindingKind::Mismatch, target.name(), cause, evidence)))
}
