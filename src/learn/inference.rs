//! From a compiler command to a validated description.

use std::cmp::Reverse;

use rayon::prelude::*;

use super::Learned;
use super::description::Description;
use super::measurement::measure;
use super::observations::Observations;
use super::runner::{Runner, start_lender};
use crate::abi::{Abi, Catalog, CatalogError, Change, Family, Target};
use crate::campaign::{Selection, fuzz};
use crate::fit::{Sample, fit, misses};
use crate::generate::Features;
use crate::probe::{Method, Prober};
use crate::results::{FindingKind, Summary};
use crate::rig::Rig;
use crate::toolchain::{Compiler, Failure, Launcher, Overrides, ToolError};
use crate::triage::Pairing;

/// Enough that every parameter which has an effect shows in some case.
const TRAINING_CASES: u64 = 3000;
const TRAINING_BATCH: usize = 750;
/// A compiler that is neither GCC nor Clang may stop at its first error, and each then costs a run of all the rest.
const SMALL_TRAINING_BATCH: usize = 50;
/// How many cases rank the built-in targets, and how many of the best are then fitted.
const RANKING_CASES: usize = 500;
const BASES_FITTED: usize = 2;
const FIRST_VALIDATION: u64 = 1000;
/// How often what validation finds may go back into training.
const ROUNDS: u64 = 3;

/// What to learn.
#[derive(Clone, Debug)]
pub struct Request<'a> {
    /// The name of the new target.
    pub name: &'a str,
    /// Its compiler command, and its runner if it has one.
    pub overrides: Overrides,
    /// The seed of the training cases. Validation uses those after it.
    pub seed: u64,
    /// How many cases validate the description.
    pub count: u64,
    /// The features that cases may use.
    pub features: Features,
}

/// Why nothing was learned.
#[derive(Debug, thiserror::Error)]
pub enum LearnError {
    /// The compiler or runner is missing or broken.
    #[error("cannot learn")]
    Tool(#[from] ToolError),
    /// The name cannot be a target's.
    #[error("`{0}` is the name of a built-in target or ABI\n  help: choose another")]
    NameTaken(String),
    /// What was measured is no ABI that a targets file can hold.
    #[error("the description is not valid")]
    Invalid(#[from] CatalogError),
}

/// Infers the ABI of a compiler, and validates it on fresh cases. `announce` is told of each step as it starts.
pub fn learn(request: &Request, launcher: &Launcher, announce: impl Fn(&str)) -> Result<Learned, LearnError> {
    let catalog = Catalog::built_in();
    if catalog.has_name(request.name) {
        return Err(LearnError::NameTaken(request.name.to_owned()));
    }
    let compiler = Compiler::find(&catalog.blank(request.name), &request.overrides, launcher)?;
    announce(&format!("asking {} what it accepts", compiler.identity()));
    let rig = Rig::new(compiler.clone(), Some(Method::Object))?;
    announce(&format!("measuring its scalars and {TRAINING_CASES} cases"));
    let broken = |failure| compiler.broken(failure);
    let (measured, training) =
        rayon::join(|| measure(&rig), || observe(&rig, request, request.seed, (0..TRAINING_CASES).collect()));
    let (measured, mut training) = (measured.map_err(broken)?, training.map_err(broken)?);

    for round in 1.. {
        let samples = training.samples(rig.abi.byte_order);
        announce(&format!("fitting the parameters to {} cases", samples.len()));
        let (base, changes) = nearest(&catalog, &compiler, &measured, &samples);
        let runner = match compiler.runner() {
            Some(command) => {
                Some(Runner { command: command.to_string(), lender: start_lender(&compiler, base, &catalog)? })
            }
            None => None,
        };
        let description = Description { name: request.name, base, compiler: &compiler, runner, changes };
        let seed = request.seed.wrapping_add(round);
        announce(&format!("validating a description that extends {}", base.name()));
        // A description that fails on a few cases need not be tried on many.
        let mut validation = validate(&description, &rig, request, seed, request.count.min(FIRST_VALIDATION))?;
        if validation.targets[0].mismatches == 0 && request.count > FIRST_VALIDATION {
            validation = validate(&description, &rig, request, seed, request.count)?;
        }

        let explained = validation.findings.iter().filter(|finding| finding.evidence.parameter.is_some());
        let indices: Vec<_> = explained.filter_map(|finding| finding.evidence.index).collect();
        // If most causes are rules that the model lacks, more training gains little.
        let mismatches = validation.findings.iter().filter(|finding| finding.kind == FindingKind::Mismatch);
        let hopeless = mismatches.count() > 2 * indices.len();
        if indices.is_empty() || hopeless || round == ROUNDS {
            return Ok(Learned::new(description, validation));
        }
        training.append(observe(&rig, request, seed, indices).map_err(broken)?);
    }
    unreachable!("the last round returns")
}

/// The cases that the compiler takes, with their layouts. Validation reports those that it does not.
fn observe(rig: &Rig, request: &Request, seed: u64, indices: Vec<u64>) -> Result<Observations, Failure> {
    let (dialect, prober) = (rig.dialect.limited_to(request.features), rig.prober.hurried(5));
    let size = if prober.compiler().identity().family == Family::Other { SMALL_TRAINING_BATCH } else { TRAINING_BATCH };
    let batches: Vec<_> = indices
        .par_chunks(size)
        .map(|indices| Observations::gather(&prober, &dialect, seed, indices))
        .collect::<Result<_, _>>()?;
    let mut all = Observations::default();
    batches.into_iter().for_each(|batch| all.append(batch));
    Ok(all)
}

/// The built-in target that fits best with the fewest changes, and those changes.
fn nearest<'a>(
    catalog: &'a Catalog,
    compiler: &Compiler,
    measured: &[Change],
    samples: &[Sample],
) -> (&'a Target, Vec<Change>) {
    let rank = |described: &Abi, abi: &Abi, samples: &[Sample]| (misses(abi, samples), described.changes_to(abi).len());
    let mut bases: Vec<_> = catalog.targets().map(|target| (target, compiler.for_target(target).abi())).collect();
    let ranking = &samples[..samples.len().min(RANKING_CASES)];
    bases.sort_by_cached_key(|(_, described)| rank(described, &described.with(measured), ranking));
    let fitted = bases[..BASES_FITTED].par_iter().map(|(target, described)| {
        let start = described.with(measured);
        let abi = start.with(&fit(&start, samples));
        (rank(described, &abi, samples), *target, described.changes_to(&abi))
    });
    let best = fitted.collect::<Vec<_>>().into_iter().min_by_key(|(rank, ..)| *rank);
    best.map(|(_, target, changes)| (target, changes)).expect("there are built-in targets")
}

/// Fuzzes the target that the very text of the description gives.
fn validate(
    description: &Description,
    rig: &Rig,
    request: &Request,
    seed: u64,
    count: u64,
) -> Result<Summary, LearnError> {
    let mut catalog = Catalog::built_in();
    catalog.add("the description", &description.to_toml())?;
    let compiler = description.compiler.for_target(catalog.target(description.name)?);
    let method = if description.runner.is_some() { Method::Run } else { Method::Object };
    let rig = Rig { abi: compiler.abi(), prober: Prober::new(compiler, Some(method))?, ..rig.clone() };
    let selection = Selection { features: request.features, ..Selection::first(count, seed) };
    let mut ending = fuzz(&[Pairing { rig, against: None }], &selection, |_| {});
    if !ending.summary.complete {
        return Err(ending.errors.pop().unwrap_or_else(|| description.compiler.broken(Failure::Stopped)).into());
    }
    ending.summary.findings.sort_by_key(|finding| (finding.kind != FindingKind::Mismatch, Reverse(finding.count)));
    Ok(ending.summary)
}
