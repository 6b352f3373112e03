//! C text to [`ctype`](crate::ctype) and back.

mod print;

pub use print::{Printer, declaration, print};
