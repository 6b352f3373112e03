//! What was learned of a compiler, and how well it held up.

use super::description::{Description, comment};
use crate::abi::Change;
use crate::results::{Finding, Summary};

/// How many unexplained cases the file shows.
const CASES_SHOWN: usize = 5;

/// The best description of a compiler.
#[derive(Clone, Debug)]
pub struct Learned {
    /// The targets file.
    pub text: String,
    /// The built-in target that it extends.
    pub base: String,
    /// What differs from that.
    pub changes: Vec<Change>,
    /// The run of fresh cases on the file as it is. Its mismatches are what no parameter explains.
    pub validation: Summary,
}

impl Learned {
    /// The targets file begins with a comment on how its validation went.
    pub(super) fn new(description: Description, validation: Summary) -> Self {
        let (text, base) = (description.to_toml(), description.base.name().to_owned());
        let mut learned = Self { text, base, changes: description.changes, validation };
        let identity = description.compiler.identity();
        let heading = format!("Learned from {identity}.\n{}\n{}", learned.verdict(), learned.shortcomings());
        learned.text.insert_str(0, &comment(&heading));
        learned
    }

    /// How many cases the description predicted, and how many were compared.
    pub fn agreement(&self) -> (u64, u64) {
        let target = &self.validation.targets[0];
        let compared = target.cases - target.failures;
        (compared - target.mismatches, compared)
    }

    /// Whether it predicted every case.
    pub fn is_exact(&self) -> bool {
        self.validation.targets[0].mismatches == 0
    }

    /// The result in a sentence.
    pub fn verdict(&self) -> String {
        let ((agreed, compared), seed) = (self.agreement(), self.validation.seed.unwrap_or_default());
        if self.is_exact() {
            return format!("Validated: all {compared} fresh cases agree (seed {seed}).");
        }
        // Rounded down, so that it never says 100.
        let hundredths = agreed * 10_000 / compared;
        let share = format!("{}.{:02}%", hundredths / 100, hundredths % 100);
        format!(
            "NOT EXACT: no setting of the parameters fits. {agreed} of {compared} fresh cases agree ({share}, seed {seed})."
        )
    }

    /// The most frequent of the minimized cases that the description does not cover.
    pub fn shown_findings(&self) -> &[Finding] {
        &self.validation.findings[..self.validation.findings.len().min(CASES_SHOWN)]
    }

    /// [`Learned::shown_findings`], as text.
    pub fn shortcomings(&self) -> String {
        let findings = &self.validation.findings;
        let case = |finding: &Finding| {
            let source: String = finding.evidence.source.lines().map(|line| format!("    {line}\n")).collect();
            format!("{} (cases: {})\n{source}", finding.cause, finding.count)
        };
        let hidden = findings.len().saturating_sub(CASES_SHOWN);
        let more = (hidden > 0).then(|| format!("and {hidden} rarer ones, which `fuzz` with this file reports\n"));
        self.shown_findings().iter().map(case).chain(more).collect()
    }
}
