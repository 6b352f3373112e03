//! Compares batches of cases on one target, and turns those that differ or fail into one finding for each cause.

mod faults;
mod lane;
mod mismatches;
mod pairing;
mod signature;

pub(crate) use lane::{Lane, lock};
pub(crate) use pairing::Outcome;
pub use pairing::Pairing;
