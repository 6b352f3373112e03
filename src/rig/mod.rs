//! A compiler made ready for testing: how to observe it, what it accepts, and the ABI that it should have.

use std::time::Instant;

use crate::abi::{Abi, Family};
use crate::ctype::{Align, Bits, Size, Unit};
use crate::generate::{Dialect, Query};
use crate::probe::{Method, Prober, Question, sift};
use crate::toolchain::{Compiler, Failure, ToolError};

/// A compiler made ready for testing.
#[derive(Clone, Debug)]
pub struct Rig {
    /// Observes its layouts.
    pub prober: Prober,
    /// What it accepts.
    pub dialect: Dialect,
    /// The ABI that its target's description gives.
    pub abi: Abi,
    /// Declarations on which it hung when it was asked what it accepts, if a deadline left no time to ask about each.
    pub hang: Option<(String, Failure)>,
}

impl Rig {
    /// Tries `compiler` and asks it what it accepts. With no `method`, probes are run if they can be.
    pub fn new(compiler: Compiler, method: Option<Method>) -> Result<Self, ToolError> {
        let abi = compiler.abi();
        let prober = Prober::new(compiler, method)?;
        let (dialect, hang) = survey(&prober, &abi).map_err(|failure| prober.compiler().broken(failure))?;
        Ok(Self { prober, dialect, abi, hang })
    }

    /// Its compiler.
    pub fn compiler(&self) -> &Compiler {
        self.prober.compiler()
    }

    /// The name of its target.
    pub fn name(&self) -> &str {
        self.compiler().target().name()
    }
}

fn survey(prober: &Prober, abi: &Abi) -> Result<(Dialect, Option<(String, Failure)>), Failure> {
    let gnu = prober.compiler().identity().family != Family::Other;
    let queries = Query::all(gnu);
    let question = |query: &Query| match query {
        Query::Feature(_) => Question { declarations: query.text(), values: Vec::new() },
        _ => prober.extent_question(query.text()),
    };
    let questions: Vec<_> = queries.iter().map(question).collect();
    let (hurried, start, mut hang) = (prober.hurried(2), Instant::now(), None);
    let is_late = || prober.compiler().launcher().stop().time_for_a_hang().is_some_and(|time| start.elapsed() > time);
    let answers = sift(&Vec::from_iter(&questions), &mut |batch| {
        if hang.is_some() && is_late() {
            return Ok(vec![None; batch.len()]);
        }
        let answers = hurried.ask_together(batch).inspect_err(|failed| {
            if matches!(failed.failure, Failure::TimedOut(_)) {
                hang = Some((declarations(batch), failed.failure.clone()));
            }
        })?;
        Ok(answers.into_iter().map(Some).collect())
    })?;
    let hang = hang.filter(|_| answers.contains(&Ok(None)));
    let mut dialect = Dialect::new(gnu);
    for (query, answer) in queries.into_iter().zip(answers) {
        match answer.as_ref().map(Option::as_deref) {
            Ok(Some(&[size, align])) => {
                dialect.accept(query, Align::from_bytes(align).map(|align| (Size::from_bytes(size), align)))
            }
            Ok(Some(_)) => dialect.accept(query, None),
            Ok(None) if !query.is_assured() => {}
            Err(Failure::Rejected(_)) if !(gnu && query.is_assured()) => {}
            Err(_) if query.is_fragile() => {}
            // Any other failure is a fault of the compiler, which cases are to find.
            Ok(None) | Err(_) => dialect.accept(query, query.expected(abi)),
        }
    }
    for (feature, unit) in dialect.witnesses() {
        if !keeps_widths(prober, &unit)? {
            dialect.distrust(feature);
        }
    }
    Ok((dialect, hang))
}

fn declarations(questions: &[&Question]) -> String {
    let numbered = questions.iter().enumerate();
    numbered.map(|(number, question)| question.declarations.replace('@', &format!("_{number}")) + "\n").collect()
}

/// Whether each bit-field of the unit's one record holds as many bits as it was declared with.
fn keeps_widths(prober: &Prober, unit: &Unit) -> Result<bool, Failure> {
    let observed = match prober.hurried(2).observe(&[unit]) {
        Ok(observed) => observed,
        Err(batch) if batch.failure.ends_the_run() => return Err(batch.failure),
        Err(_) => return Ok(false),
    };
    let mut members = unit.records[0].members.iter().zip(&observed[0][0].members);
    Ok(members.all(|(member, span)| member.width.is_none_or(|width| span.size == Some(Bits::new(width.into())))))
}
