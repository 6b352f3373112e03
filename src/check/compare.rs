//! Compares the model with a compiler on a user's header.
//!
//! The compiler reads the user's own text, and not our reprint, so that a fault of the reader shows too.

use std::cell::LazyCell;
use std::mem::discriminant;
use std::time::Instant;

use super::checked::{Checked, Differing};
use super::shortened::{bit_fields, is_huge, is_huge_reprint, shortened, without_bit_fields};
use crate::compare::first_difference;
use crate::ctype::{Layout, Subject, Unit};
use crate::header::{Header, Source};
use crate::model::Layouts;
use crate::probe::{Method, Prober};
use crate::reduce::Slicer;
use crate::toolchain::Failure;

/// A record and what the model predicts of it.
type Prediction = (Subject, Layout);

struct Checker<'a> {
    header: &'a Header,
    slicer: &'a Slicer<'a>,
    text: Vec<u8>,
    prober: Prober,
    insisted: bool,
    checked: Checked,
}

/// How long the compiler gets for a text alone, to show whether that or its probe made it hang.
const TEXT_PATIENCE: u32 = 5;

/// The compiler failed on the header with this name.
#[derive(Debug, thiserror::Error)]
pub enum CheckError {
    #[error("the compiler fails on {0} itself, even with no probe")]
    Text(String, #[source] Failure),
    #[error("the compiler failed on the probe of {0}")]
    Probe(String, #[source] Failure),
}

/// What is wrong with a header, as far as shows with no compiler: false assertions, and subjects that have no layout.
pub fn faults(header: &Header, subjects: &[Subject]) -> Vec<String> {
    let model = header.layouts();
    let unmodelled = |&subject| Some(header.unmodelled(subject, &model.predict(&header.unit, subject).err()?));
    header.failed_assertions.iter().map(ToString::to_string).chain(subjects.iter().filter_map(unmodelled)).collect()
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
) -> Result<Checked, CheckError> {
    let (start, prober) = (Instant::now(), prober.with_flags(&header.compiler_flags));
    let checked = Checked { errors: faults(header, subjects), ..Checked::default() };
    let slicer = Slicer::new(&header.unit);
    let mut checker = Checker { header, slicer: &slicer, text: source.inclusion(), prober, insisted, checked };
    checker.all(subjects).map_err(|failure| checker.blame(failure))?;
    Ok(Checked { seconds: start.elapsed().as_secs_f64(), ..checker.checked })
}

impl Checker<'_> {
    fn all(&mut self, subjects: &[Subject]) -> Result<(), Failure> {
        let (unit, model, slicer) = (&self.header.unit, self.header.layouts(), self.slicer);
        let short = LazyCell::new(|| shortened(unit, &model));
        let short = LazyCell::new(|| Slicer::new(&short));
        let short = |subject| short.slice(subject);

        let (mut whole, mut in_parts) = (Vec::new(), Vec::new());
        for &subject in subjects {
            let Ok(layout) = model.predict(unit, subject) else { continue };
            match bit_fields(unit, subject) {
                count @ 1.. if is_huge(&layout, count, &model) => in_parts.push((subject, layout)),
                _ => whole.push((subject, layout)),
            }
        }
        let mut observed = Vec::new();
        if self.observe(unit, &whole, &mut observed)? {
            for (prediction, observed) in whole.iter().zip(observed) {
                if let Some(observed) = observed {
                    let (subject, layout) = prediction;
                    let stand_in = || is_huge_reprint(slicer, *subject, layout, &model).then(|| short(*subject));
                    self.compare(prediction, &observed, stand_in);
                }
            }
            self.in_parts(&in_parts, &model, short)?;
        }
        Ok(())
    }

    fn blame(&self, failure: Failure) -> CheckError {
        let name = self.header.name().to_owned();
        match self.prober.hurried(TEXT_PATIENCE).compiler().compile(&self.text) {
            Err(alone) if discriminant(&alone) == discriminant(&failure) && !alone.ends_the_run() => {
                CheckError::Text(name, alone)
            }
            _ => CheckError::Probe(name, failure),
        }
    }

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
                let (title, case, named) =
                    (self.title(*subject), self.slicer.slice(*subject), layout.named(unit, *subject));
                let (expected, observed, fault) = (named.clone(), named, Some(fault));
                self.checked.differing.push(Differing { title, case, stand_in: None, expected, observed, fault });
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
        short: impl Fn(Subject) -> Unit,
    ) -> Result<(), Failure> {
        let (unit, mut tables) = (&self.header.unit, Vec::new());
        if records.is_empty() || !self.observe(&without_bit_fields(unit), records, &mut tables)? {
            return Ok(());
        }
        let cases: Vec<_> = records.iter().map(|(subject, _)| short(*subject)).collect();
        let reprints = self.prober.observe(&Vec::from_iter(&cases)).map_err(|batch| batch.failure)?;
        for (((prediction, table), case), reprint) in records.iter().zip(tables).zip(cases).zip(reprints) {
            let (Some(table), (subject, expected)) = (table, prediction) else { continue };
            let mut plain = table.members.iter().copied();
            let members = unit.reached(subject.record).into_iter().zip(&expected.members);
            let members =
                members.filter_map(|(it, &span)| if it.member.width.is_some() { Some(span) } else { plain.next() });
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
                None => self.compare(prediction, &observed, || Some(case)),
                Some((expected, observed)) => {
                    self.checked.records += 1;
                    self.checked.differing.push(Differing {
                        title,
                        case,
                        stand_in: None,
                        expected,
                        observed,
                        fault: None,
                    });
                }
            }
        }
        Ok(())
    }

    fn compare(
        &mut self,
        (subject, expected): &Prediction,
        observed: &Layout,
        stand_in: impl FnOnce() -> Option<Unit>,
    ) {
        self.checked.records += 1;
        if first_difference(expected, observed).is_some() {
            let [expected, observed] = [expected, observed].map(|layout| layout.named(&self.header.unit, *subject));
            self.checked.differing.push(Differing {
                title: self.title(*subject),
                case: self.slicer.slice(*subject),
                stand_in: stand_in(),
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
