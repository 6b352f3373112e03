//! Tests a compiler on the records of a user's header.

mod compare;
mod reduce;
mod shortened;

pub use compare::{Checked, check};
pub use reduce::reduce;
