//! The two sources of layouts that are compared on one target.

use std::sync::{Arc, OnceLock};

use super::ignored;
use super::results::{Evidence, TargetSummary, repro};
use crate::abi::{Abi, Family};
use crate::compare::{Snapshot, agree};
use crate::ctype::Unit;
use crate::generate::{Dialect, Feature, generate};
use crate::header::{Header, Selection};
use crate::model::{Coverage, Layouts, Rule};
use crate::reduce::Constructs;
use crate::source::probe::Prober;
use crate::source::probe::calls::{Call, Calls, WrongCall};
use crate::source::toolchain::{Compiler, Failure, Stop, Timeout, ToolError};
use crate::source::{BatchFailure, Blame, Label, Model, Observation, Source, bisect};

/// How many [fixed cases](Comparison::fixed_cases) there are. With fewer, a wrong parameter could fit by chance.
const FIXED_CASES: u64 = 600;
/// A tool is slower, and its cases have fewer features.
const FIXED_CASES_OF_A_TOOL: u64 = 300;

/// A source under test, and the one that it is judged by.
#[derive(Clone)]
pub struct Comparison {
    pub tested: Arc<dyn Source>,
    pub reference: Arc<dyn Source>,
    /// The compiler that the reference, which is the model, stands in for. It confirms each finding.
    pub referee: Option<Arc<dyn Source>>,
    /// What they all take.
    pub dialect: Dialect,
    /// The signal that ends their work.
    pub stop: Stop,
    /// Declarations on which either hung when it was asked what it takes.
    pub hang: Option<(String, Failure)>,
    /// The calls probe, if that is what was asked for.
    pub calls: Option<Arc<Calls>>,
    ignored: OnceLock<Constructs>,
}

/// What the two sources said of one case, with bits counted as the reference counts them.
#[derive(Clone, Debug, Default)]
pub struct Outcome {
    /// By the reference. A source that refuses the case has no records.
    pub expected: Snapshot,
    pub observed: Snapshot,
    /// Why a source refuses it.
    pub refusal: Option<String>,
    /// Whether it does so by crashing.
    pub crashed: bool,
    /// Whether a source cannot express it. Then neither has any records.
    pub unsupported: bool,
    /// What became of its call, under the calls probe. Then neither has any records.
    pub call: Option<Call>,
    /// The rules that decide its layouts under the reference's ABI.
    pub coverage: Box<Coverage>,
}

impl Outcome {
    fn of(expected: Observation, observed: Observation, reference: &Abi) -> Self {
        let mut outcome = Self::default();
        let [expected, observed] = [expected, observed].map(|observation| {
            match observation {
                Observation::Layouts(snapshot) => return snapshot.counted_in(reference.byte_order),
                Observation::Refused(reason) => outcome.refusal = Some(reason),
                Observation::Crashed(messages) => (outcome.refusal, outcome.crashed) = (Some(messages), true),
                Observation::Unsupported(_) => outcome.unsupported = true,
            }
            Snapshot::of_records(Vec::new(), reference.byte_order)
        });
        if outcome.unsupported { outcome } else { Self { expected, observed, ..outcome } }
    }

    fn of_call(call: Call) -> Self {
        Self { unsupported: matches!(call, Call::Unsupported(_)), call: Some(call), ..Self::default() }
    }

    pub fn wrong_call(&self) -> Option<&WrongCall> {
        if let Some(Call::Wrong(wrong)) = &self.call { Some(wrong) } else { None }
    }

    /// Whether the source under test gave an error or crashed, where the reference gave layouts.
    pub fn is_failure(&self) -> bool {
        self.refusal.is_some() && self.observed.records.is_empty() && self.differs()
    }

    pub fn differs(&self) -> bool {
        !agree(&self.expected, &self.observed) || self.wrong_call().is_some()
    }
}

impl Comparison {
    /// Two sources that have not been asked what they take. That will do for declarations that are given.
    pub fn new(tested: Arc<dyn Source>, reference: Arc<dyn Source>, stop: &Stop) -> Self {
        let dialect = Dialect::imagined(tested.abi()).and(&Dialect::imagined(reference.abi()));
        Self {
            tested,
            reference,
            referee: None,
            dialect,
            stop: stop.clone(),
            hang: None,
            calls: None,
            ignored: OnceLock::new(),
        }
    }

    pub fn with_referee(self, referee: Arc<dyn Source>) -> Self {
        Self { referee: Some(referee), ..self }
    }

    /// A compiler against the model of its own target.
    pub fn with_model(prober: Prober) -> Self {
        let (model, stop) = (Model(prober.abi().clone()), prober.compiler().launcher().stop().clone());
        Self::new(Arc::new(prober), Arc::new(model), &stop)
    }

    /// The same sources for generated cases, which do not try again what the survey has found wrong.
    pub fn around_known_faults(&self) -> Self {
        let features = self.dialect.uninitialisable();
        let [tested, reference] = [&self.tested, &self.reference]
            .map(|source| source.without_initialisers(features).unwrap_or_else(|| source.clone()));
        Self { tested, reference, ..self.clone() }
    }

    /// Asks both sources what they take, as generating and minimizing cases need.
    pub fn surveyed(&self) -> Result<Self, ToolError> {
        let survey = |source: &dyn Source| source.survey().map_err(|failure| source.broken(failure));
        let (first, second) = rayon::join(|| survey(&*self.tested), || survey(&*self.reference));
        let third = self.referee.as_deref().map(survey).transpose()?.flatten();
        let surveys: Vec<_> = first?.into_iter().chain(second?).chain(third).collect();
        let hang = surveys.iter().find_map(|survey| survey.hang.clone());
        let dialect = surveys.into_iter().map(|survey| survey.dialect).reduce(|a, b| a.and(&b));
        Ok(Self { dialect: dialect.unwrap_or_else(|| self.dialect.clone()), hang, ..self.clone() })
    }

    /// The same cases, with the model standing in for both sources.
    pub fn simulated(&self, tested: &Abi) -> Self {
        let [tested, reference] = [tested, self.reference.abi()].map(|abi| Arc::new(Model(abi.clone())));
        Self { tested, reference, ..self.clone() }
    }

    /// The name of the target under test.
    pub fn target(&self) -> String {
        let label = self.tested.label();
        label.target.unwrap_or(label.version)
    }

    /// The name of the reference's target, unless the reference is the model.
    pub fn against(&self) -> Option<String> {
        self.reference.label().target
    }

    /// The target's compiler: the source under test, or the one that a tool is judged by.
    pub fn compiler(&self) -> Option<&Compiler> {
        self.tested.as_compiler().or(self.reference.as_compiler())
    }

    /// The target that it is compared with, if that is one compiler against another and neither is the authority.
    pub fn rival(&self) -> Option<String> {
        self.against().filter(|_| self.tested.as_compiler().is_some())
    }

    /// Cases that depend on no option, from which the causes of differences are told.
    pub(super) fn fixed_cases(&self) -> Vec<Unit> {
        let count = if self.tested.label().tool.is_some() { FIXED_CASES_OF_A_TOOL } else { FIXED_CASES };
        (0..count).map(|index| generate(0, index, &self.dialect)).collect()
    }

    /// The attributes and pragmas that the tested source ignores. A GCC or Clang is not asked: parameters tell that.
    pub(super) fn ignored(&self) -> Constructs {
        let is_described = self.tested.as_compiler().is_some_and(|it| it.identity().family != Family::Other);
        *self.ignored.get_or_init(|| if is_described { Constructs::default() } else { ignored::find(self) })
    }

    /// The cases in the text of a stored one: under the calls probe one for each function, and else all its types.
    pub fn cases_in(&self, header: &Header, text: &[u8]) -> Result<Vec<Unit>, String> {
        let functions = self.calls.as_ref().map(|_| header.functions(text, &Selection::ALL)).unwrap_or_default();
        if functions.is_empty() {
            Ok(vec![header.unit.clone()])
        } else {
            functions.into_iter().map(|it| it.case).collect()
        }
    }

    /// Tests a batch. The calls probe calls each case that has a function, and of any other the layouts are compared.
    pub fn compare(&self, units: &[&Unit], timeout: Timeout) -> Result<Vec<Outcome>, BatchFailure> {
        let Some(calls) = &self.calls else { return self.compare_layouts(units, timeout) };
        let cases: Vec<_> = units.iter().map(|&unit| [unit; 2]).collect();
        let mut outcomes: Vec<_> = calls.test(&cases, timeout)?.into_iter().map(Outcome::of_call).collect();
        let (positions, others): (Vec<_>, Vec<_>) = (0..).zip(units).filter(|(_, it)| it.prototype.is_none()).unzip();
        let layouts = self.compare_layouts(&others, timeout).map_err(|batch| batch.among(|index| positions[index]))?;
        positions.into_iter().zip(layouts).for_each(|(position, outcome): (usize, _)| outcomes[position] = outcome);
        Ok(outcomes)
    }

    fn compare_layouts(&self, units: &[&Unit], timeout: Timeout) -> Result<Vec<Outcome>, BatchFailure> {
        if units.is_empty() {
            return Ok(Vec::new());
        }
        let observed = self.tested.observe(units, timeout)?;
        // The model lays out each case for its coverage, and that is its prediction too.
        let asked = if self.reference.is_model() { Vec::new() } else { self.reference.observe(units, timeout)? };
        let (mut asked, abi) = (asked.into_iter(), self.reference.abi());
        let outcome = |(unit, observed): (&&Unit, Observation)| {
            let layouts = Layouts::of(unit, abi);
            let expected = asked.next().unwrap_or_else(|| Model::prediction(&layouts, unit));
            Outcome { coverage: layouts.coverage().clone().into(), ..Outcome::of(expected, observed, abi) }
        };
        Ok(units.iter().zip(observed).map(outcome).collect())
    }

    pub fn compare_one(&self, unit: &Unit, timeout: Timeout) -> Result<Outcome, Failure> {
        Ok(self.compare(&[unit], timeout).map_err(|batch| batch.failure)?.remove(0))
    }

    /// The outcome of each unit, or how a source fails on it.
    pub fn compare_each(&self, units: &[&Unit]) -> Result<Vec<Result<Outcome, Failure>>, Failure> {
        bisect(units, Blame::Trusted, &mut |batch| self.compare(batch, Timeout::Short))
    }

    /// Whether any declaration that both sources take can reach `rule`. A tool takes too little to tell.
    pub fn can_reach(&self, rule: Rule) -> bool {
        (rule.exists_in(self.reference.abi()) && self.tested.label().tool.is_none() && self.calls.is_none())
            && (rule != Rule::MisalignedElements || self.dialect.features().has(Feature::MisalignedArrays))
    }

    /// Whether both sources should take `unit`, as far as the model can tell.
    pub fn seems_valid(&self, unit: &Unit) -> bool {
        [self.tested.abi(), self.reference.abi()].into_iter().all(|abi| {
            let layouts = Layouts::of(unit, abi);
            let misaligned = layouts.coverage().count(Rule::MisalignedElements) > 0;
            layouts.predict_all(unit).is_ok() && (!misaligned || self.dialect.features().has(Feature::MisalignedArrays))
        })
    }

    /// Its line of a summary, before any case.
    pub fn summary(&self) -> TargetSummary {
        let line = TargetSummary { target: self.target(), against: self.against(), ..TargetSummary::of(&*self.tested) };
        let Label { version, command, .. } = self.reference.label();
        match line.tool {
            Some(_) => TargetSummary { compiler: version, command: Some(command), ..line },
            None => TargetSummary { reference: self.against().map(|_| version), ..line },
        }
    }

    /// What a finding keeps of a case, but for where the case came from.
    pub fn evidence(&self, unit: &Unit, outcome: &Outcome) -> Evidence {
        let reference = self.referee.as_ref().unwrap_or(&self.reference).label();
        let mut evidence = Evidence {
            against: self.against(),
            reference: reference.target.map(|_| reference.version),
            messages: outcome.refusal.clone().filter(|_| outcome.observed.records.is_empty()).unwrap_or_default(),
            expected: outcome.expected.records.clone(),
            observed: outcome.observed.records.clone(),
            ..Evidence::of(unit, &*self.tested)
        };
        evidence.repro = (self.tested.reproducer(unit, &outcome.expected, &outcome.observed))
            .unwrap_or_else(|| repro::program(&evidence, self.reference.abi().byte_order));
        evidence
    }
}
