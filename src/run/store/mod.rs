//! The files that outlive a run: its output folder, and the list of known findings.

pub mod file;
mod folder;
mod known;
mod results;

pub use file::StoreError;
pub use folder::{OutputFolder, ReportFile, earlier_findings, findings_in};
pub use known::{Known, KnownFindings};
