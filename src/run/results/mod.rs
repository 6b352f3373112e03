//! What a run compared and found, as data.

mod finding;
mod merge;
pub mod repro;
mod summary;

pub use finding::{Evidence, Finding, FindingKind, IGNORED, checked_id};
pub use merge::merge;
pub use summary::{Merged, Paths, Replayed, Shard, Stale, Summary, TargetSummary, Verdict};
