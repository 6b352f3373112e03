//! Finds out how an unknown target's programs can start.

use std::collections::HashSet;

use super::LearnError;
use crate::abi::{Catalog, Target};
use crate::probe::{Method, Prober};
use crate::toolchain::Compiler;

/// How a target's programs run.
pub(super) struct Runner<'a> {
    pub command: String,
    /// The built-in target that lends its start code, if one does.
    pub lender: Option<&'a Target>,
}

/// The built-in target whose start code runs under the compiler's runner, or none if the C library serves.
pub(super) fn start_lender<'a>(
    compiler: &Compiler,
    base: &'a Target,
    catalog: &'a Catalog,
) -> Result<Option<&'a Target>, LearnError> {
    let attempt = |target: &Target| Prober::new(compiler.for_target(target), Some(Method::Run));
    let mut tried = HashSet::new();
    let mut lenders = std::iter::once(base)
        .chain(catalog.targets())
        .filter(|target| target.start_code().is_some_and(|start| tried.insert((start, target.link_flags()))));
    // Start code for another machine does not compile, so only the right one ever runs.
    match lenders.find(|target| attempt(target).is_ok()) {
        Some(lender) => Ok(Some(lender)),
        None => Ok(attempt(compiler.target()).map(|_| None)?),
    }
}
