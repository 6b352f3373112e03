//! Infers an unknown compiler's ABI from its behaviour, and measures how soon cases expose a wrong parameter.

mod description;
mod inference;
mod measurement;
mod runner;
mod sensitivity;

pub use inference::{LearnError, Learned, Request, learn};
pub use sensitivity::{Exposure, exposures, why_inert};
