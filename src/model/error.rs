//! Why a type has no layout.

use std::sync::Arc;

use crate::ctype::{Align, Location, Name, RecordId};

/// What is wrong with a type.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// It has no definition at this point. A record names itself, so that a typedef can wait for it.
    #[error("its type is incomplete")]
    Incomplete(Option<RecordId>),
    /// It uses something that changes layouts and that the model does not know.
    #[error("{0}")]
    Unmodelled(Box<str>),
    /// The target has no such type.
    #[error("the target has no `{0}`")]
    MissingType(&'static str),
    /// It is larger than the target's largest object, of this many bytes.
    #[error("it is larger than the target's largest object, {0} bytes")]
    TooLarge(u64),
    /// A bit-field is wider than its type.
    #[error("a width of {width} is more than the {most} bits of its type")]
    TooWide {
        /// The declared width.
        width: u32,
        /// The width of the type.
        most: u32,
    },
    /// `_Alignas` asks for less than this, the alignment of the type.
    #[error("`_Alignas` cannot lower an alignment of {0}")]
    AlignasLowers(Align),
    /// It breaks another constraint of C.
    #[error("{0}")]
    Invalid(&'static str),
}

/// A [`Fault`], and the declaration that has it. All that holds that declaration shares the error.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}{}", .0.culprit.as_ref().map_or(String::new(), |(name, _)| format!("`{name}`: ")), .0.fault)]
pub struct LayoutError(Arc<Blame>);

#[derive(Debug, PartialEq, Eq)]
struct Blame {
    fault: Fault,
    culprit: Option<(Name, Location)>,
}

impl LayoutError {
    /// What is wrong.
    pub fn fault(&self) -> &Fault {
        &self.0.fault
    }

    /// Where the declaration at fault stands, if one is.
    pub fn location(&self) -> Option<Location> {
        self.0.culprit.as_ref().map(|(_, location)| *location)
    }

    /// Blames this declaration, unless a deeper one is blamed already.
    #[cold]
    pub(super) fn blaming(self, name: Option<&Name>, location: Location) -> Self {
        if self.0.culprit.is_some() {
            return self;
        }
        let name = name.cloned().unwrap_or(Name::new_static("<unnamed>"));
        Self(Arc::new(Blame { fault: self.0.fault.clone(), culprit: Some((name, location)) }))
    }
}

impl From<Fault> for LayoutError {
    #[cold]
    fn from(fault: Fault) -> Self {
        Self(Arc::new(Blame { fault, culprit: None }))
    }
}
