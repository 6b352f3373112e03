//! The parallel run on generated cases.

mod fuzz;
mod selection;

pub use fuzz::{Ending, fuzz};
pub use selection::Selection;
