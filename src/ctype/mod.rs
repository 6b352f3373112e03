//! C types as data: one form, whether they were generated, parsed or reduced.
//!
//! Nothing here depends on a target. A [`Unit`] says what was written, and [`crate::model`] says what it means.

mod attribute;
mod layout;
mod pragma;
mod size;
mod subject;
mod types;
mod unit;

pub use attribute::{Attribute, Mode};
pub use layout::{Layout, NamedLayout, NamedSpan, Span};
#[cfg(feature = "syntax")]
pub(crate) use pragma::Residue;
pub use pragma::{PackAction, PackArgument, Pragma, PragmaKind};
pub use size::{Align, Bits, ByteOrder, Size};
pub use subject::{Reached, Subject};
pub use types::{Qualifiers, Scalar, Signature, Type};
pub use unit::{
    Enum, EnumId, Enumerator, Event, Location, Member, Record, RecordId, RecordKind, Typedef, TypedefId, Unit,
};

/// An identifier. Short ones need no allocation, and all are cheap to clone.
pub type Name = smol_str::SmolStr;
