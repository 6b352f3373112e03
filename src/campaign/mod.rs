//! The parallel run, what it finds, and its output folder.

mod finding;
mod summary;

pub use finding::{Evidence, Finding, FindingKind};
pub use summary::{Shard, Summary, TargetSummary};
