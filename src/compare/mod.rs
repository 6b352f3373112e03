//! Do two sets of layouts differ, and where? Nothing else answers that.
//!
//! Each side is a [`Snapshot`], which owns its data, so it may come from the model, a compiler or a stored file. A
//! figure that either side did not observe is not compared.

mod changes;
mod constants;
mod diff;
mod line_up;
mod origin;
mod snapshot;
mod types;
mod version;

pub use changes::{Change, ChangeKind, Changed, changes};
pub use diff::{Diff, Difference, DifferenceKind, Sides, agree, differences};
pub use line_up::line_up;
pub use origin::Origin;
pub use snapshot::{AccessFault, AccessKind, MemberSnapshot, RecordSnapshot, Snapshot};
pub use types::{Element, EnumSnapshot, MemberType, Representation, ScalarType, Shape};
pub use version::{Definition, Meaning, Numbering, Version};
