//! Compares batches of cases on one target, and turns those that differ or fail into one finding for each cause.

mod causes;
mod faults;
mod lane;
mod mismatches;
mod pairing;
mod ration;
mod signature;
mod symptom;

pub(crate) use lane::{Lane, lock};
pub use pairing::Pairing;
