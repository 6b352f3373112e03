//! C text to [`ctype`](crate::ctype) and back.
//!
//! To read a text, use [`Header`](crate::header::Header), which joins the parser to the model.

mod conventions;
mod error;
mod lex;
mod literal;
mod parse;
mod print;

pub(crate) use conventions::Conventions;
pub(crate) use error::SyntaxError;
pub(crate) use lex::Stage;
pub use parse::Constant;
pub(crate) use parse::{Measurer, Measures, evaluate, parse};
pub use print::{Printer, declaration, print};
