//! Tests a compiler on the records of a user's header.

mod checked;
mod compare;
mod reduce;
mod shortened;

pub use checked::Checked;
pub use compare::{check, faults};
pub use reduce::{Reduced, reduce};
