//! The parallel run, what it finds, and its output folder.

mod check;
mod faults;
mod finding;
mod folder;
mod fuzz;
mod header_cases;
mod known;
mod lane;
mod merge;
mod mismatches;
mod pairing;
pub(crate) mod repro;
mod selection;
mod shortened;
mod signature;
pub(crate) mod stored;
mod summary;

pub use check::{Checked, check};
pub use finding::{Evidence, Finding, FindingKind};
pub use folder::{OutputFolder, ReportFile};
pub use fuzz::{Ending, fuzz};
pub use header_cases::reduce;
pub use known::{Known, KnownFindings};
pub use merge::{MergeError, merge};
pub use pairing::Pairing;
pub use selection::Selection;
pub use stored::StoreError;
pub use summary::{Replayed, Shard, Stale, Summary, TargetSummary, Verdict};
