//! Predicts layouts: a pure function of a [`Unit`](crate::ctype::Unit) and an [`Abi`](crate::abi::Abi).
//!
//! ```
//! use layoutsmith::abi::Catalog;
//! use layoutsmith::ctype::{Member, Record, RecordKind, Scalar, Unit};
//! use layoutsmith::model::Layouts;
//!
//! let mut unit = Unit::default();
//! let members = [Member::new("tag", Scalar::Char), Member::new("value", Scalar::Double)];
//! let sample = unit.define_record(Record::new(RecordKind::Struct, "sample", members));
//!
//! let abi = Catalog::built_in().target("i686-gcc")?.abi();
//! let layouts = Layouts::of(&unit, &abi);
//! assert_eq!(layouts.record(sample)?.size.bytes(), 12);
//! assert_eq!(layouts.placements(sample)?[1].offset.byte(), 4);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

// Most of the model's time would go to branches that a processor cannot predict. So the steps from a member to its
// placement are inlined into one loop, and choose with `select_unpredictable`, `&` and `|` where members differ at random.

mod declaration;
mod definitions;
mod draft;
mod enumeration;
mod error;
mod field;
mod gnu_ms_struct;
mod layouts;
mod llvm_ms_struct;
mod member;
mod microsoft;
mod pragmas;
mod query;
mod read_ahead;
mod record;
mod register;
mod rule;
mod shape;
mod system_v;

pub use error::{Fault, LayoutError};
pub use field::Placement;
pub use layouts::Layouts;
pub use pragmas::Pack;
pub use query::{Located, Measure};
pub use record::{RecordLayout, RuleFamily};
pub use rule::{Coverage, Rule};
