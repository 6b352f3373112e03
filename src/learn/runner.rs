//! Finds out how an unknown target's programs can start.

use super::LearnError;
use crate::abi::{Catalog, Target};
use crate::probe::{Method, Prober};
use crate::toolchain::Compiler;

/// The built-in target whose start code runs under the compiler's runner, or none if the C library serves.
pub(super) fn start_lender<'a>(
    compiler: &Compiler,
    base: &'a Target,
    catalog: &'a Catalog,
) -> Result<Option<&'a Target>, LearnError> {
    let attempt = |target: &Target| Prober::new(compiler.for_target(target), Some(Method::Run));
    let mut tried = Vec::new();
    let mut lenders = std::iter::once(base).chain(catalog.targets()).filter(|target| {
        let way = target.start_code().map(|start| (start, target.link_flags()));
        way.is_some_and(|way| !tried.contains(&way)) && {
            tried.extend(way);
            true
        }
    });
    // Start code for another machine does not compile, so only the right one ever runs.
    match lenders.find(|target| attempt(target).is_ok()) {
        Some(lender) => Ok(Some(lender)),
        None => Ok(attempt(compiler.target()).map(|_| None)?),
    }
}
