//! Compares the model with a compiler on a user's header.
//!
//! The compiler reads the user's own text, and not our reprint, so that a fault of the reader shows too.

use std::cell::LazyCell;
use std::time::Instant;

use super::shortened::{bit_fields, is_huge, shortened, without_bit_fields};
use crate::compare::first_difference;
use crate::ctype::{Layout, NamedLayout, Subject, Unit};
use crate::header::{Header, Source};
use crate::model::Layouts;
use crate::probe::{Method, Prober, sift};
use crate::reduce::slice;
use crate::results::{Evidence, Finding, FindingKind, TargetSummary, repro};
use crate::syntax::print;
use crate::toolchain::{Failure, Miscompilation};
use crate::triage::{Outcome, Pairing};

/// What was learned from some headers on one target.
#[derive(Debug, Default)]
pub struct Checked {
    /// How many records were compared.
    pub records: u64,
    /// Why each of the others was not.
    pub errors: Vec<String>,
    /// What was compared in another way than usual.
    pub notes: Vec<String>,
    seconds: f64,
    differing: Vec<Differing>,
}

/// A record on which the model and the compiler disagree.
#[derive(Debug)]
struct Differing {
    /// Its name, file and line.
    title: String,
    /// It and the types that it holds.
    case: Unit,
    expected: NamedLayout,
    observed: NamedLayout,
    /// What the compiler's code got wrong, if it is that and not its constants.
    fault: Option<Box<Miscompilation>>,
}

/// A record and what the model predicts of it.
type Prediction = (Subject, Layout);

struct Checker<'a> {
    header: &'a Header,
    text: Vec<u8>,
    prober: Prober,
    insisted: bool,
    checked: Checked,
}

/// Compares the layouts of `subjects`. It fails only if the compiler does: a fault of the header is among the errors.
///
/// A text that does not link is read from its object file, unless the prober's method is `insisted` on.
pub fn check(
    source: &Source,
    header: &Header,
    subjects: &[Subject],
    prober: &Prober,
    insisted: bool,
) -> Result<Checked, Failure> {
    let (start, unit, model) = (Instant::now(), &header.unit, header.layouts());
    let prober = prober.with_flags(&header.compiler_flags);
    let mut checker = Checker { header, text: source.inclusion(), prober, insisted, checked: Checked::default() };
    let short = LazyCell::new(|| shortened(unit, &model));
    let case = |(subject, layout): &Prediction| {
        slice(if is_huge(layout, bit_fields(unit, *subject), &model) { &short } else { unit }, *subject)
    };

    let (mut whole, mut in_parts) = (Vec::new(), Vec::new());
    for &subject in subjects {
        match (model.predict(unit, subject), bit_fields(unit, subject)) {
            (Err(error), _) => checker.checked.errors.push(header.unmodelled(subject, &error)),
            (Ok(layout), count @ 1..) if is_huge(&layout, count, &model) => in_parts.push((subject, layout)),
            (Ok(layout), _) => whole.push((subject, layout)),
        }
    }
    let mut observed = Vec::new();
    if checker.observe(unit, &whole, &mut observed)? {
        for (prediction, observed) in whole.iter().zip(observed) {
            observed.into_iter().for_each(|observed| checker.compare(prediction, &observed, || case(prediction)));
        }
        checker.in_parts(&in_parts, &model, case)?;
    }
    Ok(Checked { seconds: start.elapsed().as_secs_f64(), ..checker.checked })
}

impl Checker<'_> {
    /// Appends what the compiler says of each record, or none if it refuses to say. Gives false if it refuses the text.
    fn observe(
        &mut self,
        unit: &Unit,
        records: &[Prediction],
        into: &mut Vec<Option<Layout>>,
    ) -> Result<bool, Failure> {
        let subjects: Vec<_> = records.iter().map(|(subject, _)| *subject).collect();
        let refusal = match self.prober.observe_text(&self.text, unit, &subjects) {
            Ok(layouts) => {
                into.extend(layouts.into_iter().map(Some));
                return Ok(true);
            }
            Err(refusal @ Failure::Rejected(_)) => refusal,
            Err(Failure::Miscompiled(fault)) => {
                let [(subject, layout)] = records else { return self.observe_halves(unit, records, into) };
                let (title, case, named) = (self.title(*subject), slice(unit, *subject), layout.named(unit, *subject));
                let (expected, observed, fault) = (named.clone(), named, Some(fault));
                self.checked.differing.push(Differing { title, case, expected, observed, fault });
                self.checked.records += 1;
                into.push(None);
                return Ok(true);
            }
            Err(failure) => return Err(failure),
        };
        let name = self.header.name();
        match self.prober.compiler().compile(&self.text) {
            Err(Failure::Rejected(messages)) => {
                self.checked.errors.push(format!("{name} does not compile:{}", Source::complaints(&messages)));
                return Ok(false);
            }
            compiled => drop(compiled?),
        }
        if self.prober.method() == Method::Run && !self.insisted {
            // The text may define `main`, or use a function that is in no library.
            self.prober = self.prober.reading_objects();
            self.checked.notes.push(format!("{name} does not link into a probe, so its object file was read"));
            return self.observe(unit, records, into);
        }
        // If no record is to blame, the probe is.
        self.prober.observe_text(&self.text, unit, &[])?;
        match records {
            [] => Err(refusal),
            [(subject, _)] => {
                self.checked.errors.push(format!("{} cannot be probed: {refusal}", self.title(*subject)));
                into.push(None);
                Ok(true)
            }
            _ => self.observe_halves(unit, records, into),
        }
    }

    fn observe_halves(
        &mut self,
        unit: &Unit,
        records: &[Prediction],
        into: &mut Vec<Option<Layout>>,
    ) -> Result<bool, Failure> {
        let (first, second) = records.split_at(records.len() / 2);
        Ok(self.observe(unit, first, into)? && self.observe(unit, second, into)?)
    }

    /// Checks huge records: all but their bit-fields in the user's text, and the bit-fields in a shortened reprint.
    fn in_parts(
        &mut self,
        records: &[Prediction],
        model: &Layouts,
        case: impl Fn(&Prediction) -> Unit,
    ) -> Result<(), Failure> {
        let (unit, mut tables) = (&self.header.unit, Vec::new());
        if records.is_empty() || !self.observe(&without_bit_fields(unit), records, &mut tables)? {
            return Ok(());
        }
        let cases: Vec<_> = records.iter().map(case).collect();
        let reprints = self.prober.observe(&Vec::from_iter(&cases)).map_err(|batch| batch.failure)?;
        for (((prediction, table), case), reprint) in records.iter().zip(tables).zip(cases).zip(reprints) {
            let (Some(table), (subject, expected)) = (table, prediction) else { continue };
            let mut plain = table.members.iter().copied();
            let members = unit.reached(subject.record).into_iter().zip(&expected.members);
            let members =
                members.filter_map(|(it, &span)| it.member.width.map_or_else(|| plain.next(), |_| Some(span)));
            let observed = Layout { members: members.collect(), ..table };
            let title = self.title(*subject);
            self.checked
                .notes
                .push(format!("{title} is too large to image: its bit-fields were checked in a shortened copy"));

            let short_model = Layouts::of(&case, model.abi());
            let short_difference = case.subjects().zip(&reprint).find_map(|(subject, observed)| {
                let expected = short_model.predict(&case, subject).ok()?;
                first_difference(&expected, observed)?;
                Some((expected.named(&case, subject), observed.named(&case, subject)))
            });
            match short_difference {
                None => self.compare(prediction, &observed, || case),
                Some((expected, observed)) => {
                    self.checked.records += 1;
                    self.checked.differing.push(Differing { title, case, expected, observed, fault: None });
                }
            }
        }
        Ok(())
    }

    fn compare(&mut self, (subject, expected): &Prediction, observed: &Layout, case: impl FnOnce() -> Unit) {
        self.checked.records += 1;
        if first_difference(expected, observed).is_some() {
            let [expected, observed] = [expected, observed].map(|layout| layout.named(&self.header.unit, *subject));
            self.checked.differing.push(Differing {
                title: self.title(*subject),
                case: case(),
                expected,
                observed,
                fault: None,
            });
        }
    }

    fn title(&self, subject: Subject) -> String {
        let unit = &self.header.unit;
        format!("`{}` ({})", subject.name(unit), self.header.place(unit[subject.record].location))
    }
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
        let cases: Vec<_> = self.differing.iter().map(|record| &record.case).collect();
        let mut model = Layouts::new(&pairing.rig.abi);
        let outcomes = sift(&cases, &mut |batch| pairing.compare(batch, &mut model))?;
        let (mut reproduced, mut findings) = (Vec::new(), Vec::new());
        for (record, outcome) in self.differing.iter().zip(outcomes) {
            match outcome.as_ref().map_or_else(|failure| matches!(failure, Failure::Miscompiled(_)), Outcome::differs) {
                true => reproduced.push(record.case.clone()),
                false => findings.push(record.only_in_text(pairing)),
            }
        }
        if !reproduced.is_empty() {
            findings.extend(pairing.examine(&reproduced)?.1);
        }
        Ok(merged(findings))
    }

    /// A finding for each record that differs, as it is. It needs no compiler.
    pub fn raw_findings(&self, prober: &Prober) -> Vec<Finding> {
        let finding = |record: &Differing| record.finding(prober, format!("{} differs", record.title));
        merged(self.differing.iter().map(finding).collect())
    }
}

/// Two headers may have the same record.
fn merged(mut findings: Vec<Finding>) -> Vec<Finding> {
    findings.sort_by(|a, b| a.id.cmp(&b.id));
    findings.dedup_by(|later, kept| {
        kept.count += if later.id == kept.id { later.count } else { 0 };
        later.id == kept.id
    });
    findings
}

impl Differing {
    fn only_in_text(&self, pairing: &Pairing) -> Finding {
        let cause = format!("{} differs in the header but not in a reprint, so it was misread", self.title);
        self.finding(&pairing.rig.prober, cause)
    }

    fn finding(&self, prober: &Prober, cause: String) -> Finding {
        let TargetSummary { target, compiler, probe, .. } = TargetSummary::of(prober);
        let mut evidence = Evidence {
            source: print(&self.case),
            expected: vec![self.expected.clone()],
            observed: vec![self.observed.clone()],
            compiler,
            command: prober.compiler().command().to_string(),
            probe,
            ..Evidence::default()
        };
        evidence.repro = repro::program(&evidence, prober.byte_order());
        let cause = self.fault.as_ref().map_or(cause, |fault| {
            evidence.repro = repro::of_miscompilation(&evidence, fault);
            format!("{}: {}", self.title, fault.detail)
        });
        Finding::new(FindingKind::Mismatch, &target, cause, evidence)
    }
}
