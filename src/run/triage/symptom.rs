//! What stays the same when a case that differs or fails shrinks.

use crate::compare::{Diff, Difference, DifferenceKind, Snapshot};
use crate::run::comparison::Outcome;
use crate::run::results::FindingKind;
use crate::source::toolchain::Failure;

/// A difference or a failure, without what is particular to its case.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Symptom {
    pub kind: FindingKind,
    /// The ids of findings depend on it.
    pub text: String,
    /// Whether it is an error in a tool's reply, which names its own cause.
    pub is_reply: bool,
}

/// A symptom, and the first record that shows it.
pub(super) struct Sign<'a> {
    pub symptom: Symptom,
    /// There is none if a source refuses the case.
    pub place: Option<(&'a str, Difference<'a>)>,
}

impl Symptom {
    pub fn mismatch(text: &str) -> Self {
        Self { kind: FindingKind::Mismatch, text: text.to_owned(), is_reply: false }
    }

    pub fn of(failure: &Failure) -> Self {
        let (kind, text) = match failure {
            Failure::Rejected(messages) => (FindingKind::Rejected, general(first_error(messages))),
            Failure::Crashed(messages) => (FindingKind::Crash, general(first_error(messages))),
            Failure::Unusable(reason) => match reason.split_once('\n') {
                // The quotation varies with the case, as what `general` leaves out does.
                Some((reason, _quotation)) => (FindingKind::Crash, general(reason) + " …"),
                None => (FindingKind::Crash, general(reason)),
            },
            Failure::Miscompiled(fault) => (FindingKind::Mismatch, fault.symptom.clone()),
            Failure::TimedOut(_) => (FindingKind::Timeout, String::new()),
            _ => (FindingKind::Crash, String::new()),
        };
        Self { kind, text, is_reply: false }
    }

    /// One wrong offset moves later members, the size and often the alignment, so all of those are one symptom.
    fn of_difference(difference: &Difference) -> Self {
        let is_bit_field = difference.member[0].is_some_and(|member| member.bit_field);
        Self::mismatch(match difference.kind {
            DifferenceKind::Access(kind) => return Self::mismatch(&format!("access {kind}")),
            DifferenceKind::Missing => "missing",
            DifferenceKind::MemberSize if is_bit_field => "width",
            _ => "layout",
        })
    }

    pub fn is_of_an_accessor(&self) -> bool {
        self.kind == FindingKind::Mismatch && self.text.starts_with("access ")
    }

    fn is_of_figures(&self) -> bool {
        matches!(&*self.text, "width" | "layout")
    }
}

/// The symptoms of an outcome.
pub(super) fn signs(outcome: &Outcome) -> Vec<Sign<'_>> {
    match &outcome.refusal {
        Some(reason) if outcome.differs() => {
            let kind = match outcome.observed.records.is_empty() {
                true if outcome.crashed => FindingKind::Crash,
                true => FindingKind::Rejected,
                false => FindingKind::Mismatch,
            };
            let (text, is_reply) = (general(first_error(reason)), kind == FindingKind::Rejected);
            vec![Sign { symptom: Symptom { kind, text, is_reply }, place: None }]
        }
        _ => signs_between([&outcome.expected, &outcome.observed]),
    }
}

/// The symptoms of two snapshots. Of the figures that differ only the first counts, since the others may follow from it.
pub(super) fn signs_between(sides: [&Snapshot; 2]) -> Vec<Sign<'_>> {
    let (diff, mut signs) = (Diff::of(sides), Vec::<Sign>::new());
    for pair in diff.records() {
        let (name, differences) = match pair {
            [Some(expected), Some(observed)] => (&expected.name, diff.differences([expected, observed])),
            [Some(only), _] | [_, Some(only)] => {
                (&only.name, vec![Difference { kind: DifferenceKind::Missing, member: [None; 2] }])
            }
            [None, None] => continue,
        };
        for difference in differences {
            let symptom = Symptom::of_difference(&difference);
            let repeats =
                |earlier: &Symptom| *earlier == symptom || (earlier.is_of_figures() && symptom.is_of_figures());
            if !signs.iter().any(|sign| repeats(&sign.symptom)) {
                signs.push(Sign { symptom, place: Some((name, difference)) });
            }
        }
    }
    signs
}

/// The text of the first error, without its place, or else the first line.
pub(super) fn first_error(messages: &str) -> &str {
    let has_place = |line: &&str| line.contains("probe.c");
    let lines = || messages.lines().filter(|line| !line.to_lowercase().contains("warning") && !line.trim().is_empty());
    // A crashing Clang lists what it was doing, the innermost last. The first is only its command line.
    let step = lines().filter_map(|line| line.split_once(".\t")).rfind(|(number, _)| number.parse::<u8>().is_ok());
    let step = step.map(|(_, step)| step);
    let error = lines()
        .find(|line| line.contains("error:"))
        .filter(|line| has_place(line) || !lines().any(|it| has_place(&it)));
    let line = error.or(step).or_else(|| lines().find(has_place)).or_else(|| lines().next()).unwrap_or_default();
    let after_place = || line.split_once("probe.c")?.1.split_once(": ").map(|(_, message)| message);
    line.split_once("error: ")
        .or(line.split_once("Error: "))
        .map(|(_, message)| message)
        .or_else(after_place)
        .unwrap_or(line)
        .trim()
}

/// A message without what changes from case to case, or between machines: quoted names, numbers and paths.
fn general(message: &str) -> String {
    let unquoted = message.split(['\'', '"', '`']).step_by(2).collect::<Vec<_>>().join("…");
    let varies = |word: &str| word.contains(|c: char| c.is_ascii_digit() || c == '/');
    unquoted.split_whitespace().map(|word| if varies(word) { "…" } else { word }).collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_output_that_a_failure_quotes_is_no_part_of_its_symptom() {
        let reason = "a line is not a reply (expected value at line 1 column 9):\n    {\"id\": `it's";
        let symptom = Symptom::of(&Failure::Unusable(reason.into()));
        assert_eq!(symptom.text, "a line is not a reply (expected value at line … column … …");
    }

    #[test]
    fn the_error_is_found_in_each_compilers_messages() {
        for (messages, error) in [
            ("probe.c: In function 'f':\nprobe.c:3:9: error: no 'a'\n", "no 'a'"),
            ("probe.c, line 1: warning: odd\nprobe.c, line 3: bad size\nerror: /bin/ccom terminated\n", "bad size"),
            ("probe.c(1): Warning: Odd\nprobe.c(2): Error: No size\n", "No size"),
            ("probe.c:3: error 65: too wide\n", "error 65: too wide"),
            (
                "Stack dump:\n0.\tProgram arguments: clang probe.c\n1.\tprobe.c:7:6: Generating code\n",
                "Generating code",
            ),
            ("(signal: 11 (SIGSEGV))", "(signal: 11 (SIGSEGV))"),
        ] {
            assert_eq!(first_error(messages), error);
        }
    }
}
