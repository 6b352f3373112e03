//! A compiler made ready for testing: how to observe it, what it accepts, and the ABI that it should have.

use crate::abi::{Abi, Family};
use crate::ctype::{Align, Bits, Size, Unit};
use crate::generate::{Dialect, Query};
use crate::probe::{Method, Prober, Question};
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
}

impl Rig {
    /// Tries `compiler` and asks it what it accepts. With no `method`, probes are run if they can be.
    pub fn new(compiler: Compiler, method: Option<Method>) -> Result<Self, ToolError> {
        let abi = compiler.abi();
        let prober = Prober::new(compiler, method)?;
        let dialect = survey(&prober, &abi).map_err(|failure| prober.compiler().broken(failure))?;
        Ok(Self { prober, dialect, abi })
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

fn survey(prober: &Prober, abi: &Abi) -> Result<Dialect, Failure> {
    let gnu = prober.compiler().identity().family != Family::Other;
    let queries = Query::all(gnu);
    let question = |query: &Query| match query {
        Query::Feature(_) => Question { declarations: query.text(), values: Vec::new() },
        _ => prober.extent_question(query.text()),
    };
    let answers = prober.hurried(2).ask(&queries.iter().map(question).collect::<Vec<_>>())?;
    let mut dialect = Dialect::new(gnu);
    for (query, answer) in queries.into_iter().zip(answers) {
        match answer.as_deref() {
            Ok(&[size, align]) => {
                dialect.accept(query, Align::from_bytes(align).map(|align| (Size::from_bytes(size), align)))
            }
            Ok(_) => dialect.accept(query, None),
            Err(Failure::Rejected(_)) if !(gnu && query.is_assured()) => {}
            Err(_) if query.is_fragile() => {}
            // Any other failure is a fault of the compiler, which cases are to find.
            Err(_) => dialect.accept(query, query.expected(abi)),
        }
    }
    for (feature, unit) in dialect.witnesses() {
        if !keeps_widths(prober, &unit)? {
            dialect.distrust(feature);
        }
    }
    Ok(dialect)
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
