//! Predicts the layout of C records, and tests the predictions against real compilers.

pub mod abi;
#[cfg(feature = "harness")]
pub mod campaign;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
pub mod compare;
#[cfg(feature = "harness")]
pub mod corpus;
pub mod ctype;
#[cfg(feature = "harness")]
pub mod fit;
#[cfg(feature = "harness")]
pub mod generate;
#[cfg(feature = "syntax")]
pub mod header;
#[cfg(feature = "cli")]
pub mod instance;
#[cfg(feature = "harness")]
pub mod learn;
pub mod model;
#[cfg(feature = "harness")]
pub mod probe;
#[cfg(feature = "harness")]
pub mod reduce;
#[cfg(feature = "cli")]
pub mod report;
#[cfg(feature = "harness")]
pub mod rig;
#[cfg(feature = "syntax")]
pub mod syntax;
#[cfg(feature = "harness")]
pub mod toolchain;
