//! Compares batches of cases, and turns those that differ or fail into one finding for each cause.

mod batches;
mod bucket;
mod budget;
mod call_cause;
mod calls;
mod failures;
mod first_failing;
mod lockstep;
mod minimizer;
mod mismatches;
mod narrowing;
mod parameters;
mod reproducer;
mod symptom;
mod traits;
mod wording;

pub use batches::{Triage, examine, examine_numbered, lock};
pub use calls::{confirmed, describe};
pub use failures::untracked;
