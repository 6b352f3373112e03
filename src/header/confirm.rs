//! Has a compiler lay out the records of a header that are to be shown. Where the model differs, the compiler is right.

use std::collections::{HashMap, HashSet};

use serde::Serialize;

use super::{Header, Shortener, snapshot};
use crate::compare::{RecordSnapshot, Snapshot, agree, differences};
use crate::ctype::{Align, Layout, Measure, Member, RecordId, Size, Subject, Type, Unit};
use crate::model::Layouts;
use crate::source::HeaderObservation;
use crate::source::probe::{Prober, RecordAnswer, RecordQuery, TextError};
use crate::source::toolchain::Failure;

/// Whose word a layout is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Authority {
    /// The model and the compiler agree.
    Confirmed,
    /// They differ, or the model has no answer. The numbers are the compiler's.
    Compiler,
    /// No compiler was asked.
    Model,
}

/// What a compiler said of some records and of all that they hold, as far as the model does not say the same.
#[derive(Clone, Default)]
pub struct Corrections {
    layouts: HashMap<RecordId, Layout>,
    measures: HashMap<Type, Measure>,
    /// The lengths of array members, by record and name.
    lengths: Vec<(RecordId, String, Vec<Option<u64>>)>,
    /// The names of records on which the model and the compiler differ.
    differing: HashSet<Subject>,
    /// The records whose members differ, and those that hold one.
    affected: HashSet<RecordId>,
    /// Why the compiler could not be asked about a record, or about one that it holds.
    failures: HashMap<RecordId, String>,
}

type Answers = Vec<Result<RecordAnswer, Failure>>;

impl Corrections {
    /// Asks the compiler of `prober` about `subjects` of `header`, whose `text` it reads.
    pub fn ask(header: &mut Header, text: &[u8], subjects: &[Subject], prober: &Prober) -> Result<Self, TextError> {
        let (unit, queries) = queries(header, subjects);
        let answers = prober.ask_each(text, &unit, &queries)?;
        Self::adopt(header, &queries, answers, prober)
    }

    /// Corrects what `header` says itself, and gives the other corrections.
    fn adopt(
        header: &mut Header,
        queries: &[RecordQuery],
        answers: Answers,
        prober: &Prober,
    ) -> Result<Self, TextError> {
        // It changes nothing that the reader does.
        header.abi.byte_order = answers.iter().flatten().next().map_or(header.abi.byte_order, |it| it.byte_order);
        let corrections = Self::of(header, queries, answers, prober).map_err(TextError::Probe)?;
        for (record, name, lengths) in &corrections.lengths {
            set_lengths(&mut header.unit, *record, name, lengths);
        }
        Ok(corrections)
    }

    /// Whether the compiler, given `text`, at once says of `subjects` just what the model does.
    pub fn are_needless(header: &Header, text: &[u8], subjects: &[Subject], prober: &Prober) -> bool {
        let (unit, queries) = queries(header, subjects);
        let answers = prober.ask_all(text, &unit, &Vec::from_iter(&queries));
        let answers = answers.ok().filter(|all| all.iter().all(|answer| answer.byte_order == header.abi.byte_order));
        let corrections =
            answers.and_then(|all| Self::of(header, &queries, all.into_iter().map(Ok).collect(), prober).ok());
        corrections.is_some_and(|it| it.differing.is_empty() && it.failures.is_empty())
    }

    fn of(header: &Header, queries: &[RecordQuery], answers: Answers, prober: &Prober) -> Result<Self, Failure> {
        let (unit, model, mut corrections) = (&header.unit, header.layouts(), Self::default());
        let mut huge = Vec::new();
        for (&RecordQuery { subject, bit_fields, .. }, answer) in queries.iter().zip(answers) {
            let failure = match answer {
                _ if header.needs_library(subject) => {
                    model.measure(&subject.ty()).err().map(|it| it.to_string()).unwrap_or_default()
                }
                Ok(answer) if predicts(&model, unit, subject, &answer) => {
                    huge.extend((!bit_fields).then_some(subject));
                    continue;
                }
                Ok(answer) if bit_fields => {
                    corrections.add(&model, unit, subject, answer);
                    continue;
                }
                Ok(_) => TOO_LARGE.to_owned(),
                Err(failure) => format!("the compiler fails on a probe of `{}`: {failure}", subject.name(unit)),
            };
            corrections.failures.insert(subject.record, failure);
        }
        for subject in differing_when_shortened(unit, &model, &huge, prober)? {
            corrections.failures.insert(subject.record, TOO_LARGE.to_owned());
        }
        for id in unit.defined_records() {
            for inner in unit[id].members.iter().filter_map(|member| unit.record_of(unit.innermost_element(&member.ty)))
            {
                corrections.affected.extend(corrections.affected.contains(&inner).then_some(id));
                let failure = corrections.failures.get(&inner).cloned();
                corrections.failures.extend(failure.map(|failure| (id, failure)));
            }
        }
        Ok(corrections)
    }

    fn add(&mut self, model: &Layouts, unit: &Unit, subject: Subject, answer: RecordAnswer) {
        let (layout, mut part_sizes) = (&answer.layout, answer.part_sizes.iter().copied());
        for (reached, span) in unit.reached(subject.record).into_iter().zip(&layout.members) {
            let levels: Vec<_> = levels(unit, reached.member).zip(&mut part_sizes).collect();
            let Some(&(element, size)) = levels.last() else { continue };
            let unknown = Measure { size, align: Align::ONE, preferred_align: Align::ONE, member_align: Align::ONE };
            // If the element is a record that differs, its own answer says more.
            self.measures
                .entry(element.clone())
                .or_insert(Measure { size, ..model.measure(element).unwrap_or(unknown) });
            let outer =
                std::iter::once(span.size.map(|size| size.byte())).chain(levels.iter().map(|it| Some(it.1.bytes())));
            let lengths = outer.zip(&levels).map(|(outer, (_, inner))| outer?.checked_div(inner.bytes()));
            self.lengths.push((subject.record, reached.name.to_owned(), lengths.collect()));
        }
        let Layout { size, align, member_align, .. } = *layout;
        let (predicted, observed) =
            (model.measure(&subject.ty()), Measure { size, align, preferred_align: align, member_align });
        self.measures.insert(subject.ty(), observed);
        // If only a typedef's alignment differs, the record is as the model has it.
        let Measure { align, member_align, .. } = predicted.unwrap_or(observed);
        let realigned = RecordAnswer { layout: Layout { align, member_align, ..layout.clone() }, ..answer.clone() };
        if subject.typedef.is_none() || !predicts(model, unit, subject, &realigned) {
            self.layouts.insert(subject.record, answer.layout);
            self.affected.insert(subject.record);
        }
        self.differing.insert(subject);
    }

    /// Puts the compiler's numbers into the model's layouts of `unit`.
    pub fn apply(&self, unit: &Unit, layouts: &mut Layouts) {
        for (id, layout) in unit.defined_records().filter_map(|id| Some((id, self.layouts.get(&id)?))) {
            layouts.adopt_record(unit, id, layout);
        }
        self.measures.iter().for_each(|(ty, measure)| layouts.adopt_measure(ty.clone(), *measure));
    }

    /// Whose word the layout of `subject` is, or why the compiler could not be asked.
    pub fn authority(&self, subject: Subject) -> Result<Authority, &str> {
        match self.failures.get(&subject.record) {
            Some(failure) => Err(failure),
            None if self.affected.contains(&subject.record) || self.differing.contains(&subject) => {
                Ok(Authority::Compiler)
            }
            None => Ok(Authority::Confirmed),
        }
    }
}

impl Header {
    /// What the compiler of `prober` makes of `subjects` in its `text`. From the same run it gives them with their
    /// members' types and the records that they hold.
    pub fn observe_with_types(
        &self,
        text: &[u8],
        subjects: &[Subject],
        prober: &Prober,
    ) -> Result<(HeaderObservation, Snapshot), TextError> {
        let (mut header, prober) = (self.clone(), prober.with_flags(&self.compiler_flags));
        let (unit, queries) = queries(self, subjects);
        let answers = prober.ask_about_header(text, &unit, &queries)?;
        let observation = answers.observation(&self.unit, subjects);
        let corrections = Corrections::adopt(&mut header, &queries, answers.answers, &prober)?;
        let mut layouts = header.layouts();
        corrections.apply(&header.unit, &mut layouts);
        Ok((observation, snapshot::of(&header.unit, &layouts, subjects, &[])))
    }
}

const TOO_LARGE: &str =
    "the compiler differs from the model, and the record is too large to ask where its bit-fields are";

/// The element of an array member, the element of that, and so on.
fn levels<'a>(unit: &'a Unit, member: &'a Member) -> impl Iterator<Item = &'a Type> {
    let element =
        |ty: &&'a Type| if let Type::Array(element, _) = unit.unwrapped(ty) { Some(&**element) } else { None };
    std::iter::successors(Some(&member.ty), element).skip(1)
}

/// The queries about `subjects` and every record that they hold, and a copy of the unit that can name all of those.
fn queries(header: &Header, subjects: &[Subject]) -> (Unit, Vec<RecordQuery>) {
    let (unit, mut named, model) = (&header.unit, header.unit.clone(), header.layouts());
    let shortener = Shortener::new(unit, &model);
    let (mut all, mut seen) = (subjects.to_vec(), HashSet::<_>::from_iter(subjects.iter().map(|it| it.record)));
    let mut queries = Vec::new();
    while let Some(&subject) = all.get(queries.len()) {
        let mut parts = Vec::new();
        for reached in unit.reached(subject.record) {
            let mut path = reached.name.to_owned();
            for _ in levels(unit, reached.member) {
                path += "[0]";
                parts.push(path.clone());
            }
            let Some(record) = unit.record_of(unit.innermost_element(&reached.member.ty)).filter(|&id| seen.insert(id))
            else {
                continue;
            };
            if unit[record].tag.is_none() {
                // The comma makes an atomic record a plain one, whose members can be reached.
                named.unnamed.insert(record, format!("((void)0, *({} *)0).{path}", subject.name(&named)).into());
            }
            all.push(record.into());
        }
        all.extend(tagged_anonymous(unit, subject.record).into_iter().filter(|&id| seen.insert(id)).map(Subject::from));
        queries.push(RecordQuery { subject, bit_fields: !shortener.is_huge(subject), parts });
    }
    (named, queries)
}

/// The records with tags that are anonymous members of a record, as Microsoft's extensions allow.
fn tagged_anonymous(unit: &Unit, id: RecordId) -> Vec<RecordId> {
    let inner = unit[id].members.iter().filter_map(|member| unit.anonymous_record(member));
    inner.flat_map(|id| if unit[id].tag.is_some() { vec![id] } else { tagged_anonymous(unit, id) }).collect()
}

fn agrees(unit: &Unit, subject: Subject, a: &Layout, b: &Layout) -> bool {
    let [a, b] = [a, b].map(|layout| RecordSnapshot::of(unit, subject, layout));
    differences([&a, &b]).is_empty()
}

fn predicts(model: &Layouts, unit: &Unit, subject: Subject, answer: &RecordAnswer) -> bool {
    let parts = unit.reached(subject.record).into_iter().flat_map(|reached| levels(unit, reached.member));
    let part_sizes: Option<Vec<Size>> = parts.map(|ty| Some(model.measure(ty).ok()?.size)).collect();
    part_sizes.as_ref() == Some(&answer.part_sizes)
        && model.predict(unit, subject).is_ok_and(|predicted| agrees(unit, subject, &predicted, &answer.layout))
}

/// Those of the `huge` records whose bit-fields the compiler places otherwise than the model, in a shortened copy.
fn differing_when_shortened(
    unit: &Unit,
    model: &Layouts,
    huge: &[Subject],
    prober: &Prober,
) -> Result<Vec<Subject>, Failure> {
    if huge.is_empty() {
        return Ok(Vec::new());
    }
    let shortener = Shortener::new(unit, model);
    let slicer = shortener.slicer();
    let cases: Vec<_> = huge.iter().map(|&subject| slicer.slice(subject)).collect();
    let observed = prober.layouts(&Vec::from_iter(&cases)).map_err(|batch| batch.failure)?;
    let differs = |case: &Unit, layouts: &[Layout]| {
        let predicted = Layouts::of(case, model.abi()).snapshot(case).unwrap_or_default();
        !agree(&predicted, &Snapshot::of(case, layouts, model.abi().byte_order))
    };
    Ok((0..huge.len()).filter(|&index| differs(&cases[index], &observed[index])).map(|index| huge[index]).collect())
}

/// Gives the array member `name` the lengths that the compiler found, where the reader computed others.
fn set_lengths(unit: &mut Unit, id: RecordId, name: &str, lengths: &[Option<u64>]) {
    for index in 0..unit[id].members.len() {
        let member = &unit[id].members[index];
        if let Some(inner) = unit.anonymous_record(member) {
            set_lengths(unit, inner, name, lengths);
        } else if member.name.as_deref() == Some(name) {
            let (written, element) = unit.dimensions(&member.ty);
            let found: Vec<_> = written.iter().zip(lengths).map(|(written, found)| found.or(*written)).collect();
            if found != written {
                let array = |element, &length| Type::Array(Box::new(element), length);
                unit[id].members[index].ty = found.iter().rev().fold(element.clone(), array);
            }
        }
    }
}
