//! The parallel run, what it finds, and its output folder.

mod finding;
mod folder;
mod known;
mod merge;
mod stored;
mod summary;

pub use finding::{Evidence, Finding, FindingKind};
pub use folder::{OutputFolder, ReportFile};
pub use known::{Known, KnownFindings};
pub use merge::{MergeError, merge};
pub use stored::StoreError;
pub use summary::{Replayed, Shard, Stale, Summary, TargetSummary};
