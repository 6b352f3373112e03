//! Predicts the layout of C records, and tests the predictions against real compilers.

pub mod abi;
#[cfg(feature = "harness")]
pub mod campaign;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
pub mod compare;
pub mod ctype;
pub mod model;
#[cfg(feature = "cli")]
pub mod report;
#[cfg(feature = "syntax")]
pub mod syntax;
#[cfg(feature = "harness")]
pub mod toolchain;
