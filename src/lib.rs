//! Predicts the layout of C records, and tests the predictions against real compilers.
//!
//! A [`ctype::Unit`] holds C types, an [`abi::Abi`] describes a compiler for a target, and [`model::Layouts`] is a pure
//! function of the two. With `default-features = false`, no more is built. The feature `syntax` adds the reader of
//! headers, `harness` all that runs compilers, and `cli` the command.
//!
//! # A type built in Rust
//!
//! ```
#![doc = include_str!("../examples/built_type.rs")]
//! ```
//!
//! # The model alone, on every target
//!
//! ```
#![doc = include_str!("../examples/every_target.rs")]
//! ```
#![cfg_attr(feature = "syntax", doc = concat!("# A header\n```\n", include_str!("../examples/header.rs"), "```"))]

pub mod abi;
#[cfg(feature = "harness")]
pub mod campaign;
#[cfg(feature = "harness")]
pub mod check;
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
pub mod results;
#[cfg(feature = "harness")]
pub mod rig;
#[cfg(feature = "harness")]
pub mod store;
#[cfg(feature = "syntax")]
pub mod syntax;
#[cfg(feature = "harness")]
pub mod toolchain;
#[cfg(feature = "harness")]
pub mod triage;
