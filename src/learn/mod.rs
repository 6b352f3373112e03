//! Infers an unknown compiler's ABI from its behaviour, and measures how soon cases expose a wrong parameter.

mod description;
mod inert;
mod inference;
mod measurement;
mod runner;
mod sensitivity;

pub use inert::why_inert;
pub use inference::{LearnError, Learned, Request, learn};
pub use measurement::beyond_layouts;
pub use sensitivity::{Exposure, exposures};
