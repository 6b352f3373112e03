//! Pragmas, with their raw arguments: compilers differ on what they mean, so only the model resolves them.

use super::{ByteOrder, Location, Name};

/// A pragma that can change a layout.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Pragma {
    /// What it says.
    pub kind: PragmaKind,
    /// Whether it is written `_Pragma("…")`, and not `#pragma`.
    pub operator: bool,
    /// Where it stands.
    pub location: Location,
}

impl From<PragmaKind> for Pragma {
    fn from(kind: PragmaKind) -> Self {
        Self { kind, operator: false, location: Location::default() }
    }
}

/// What a pragma says.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum PragmaKind {
    /// `pack(…)`, with the arguments that follow `push` or `pop`, or all of them if there is neither.
    Pack(PackAction, Vec<PackArgument>),
    /// `ms_struct on`, or `off` or `reset`.
    MsStruct(bool),
    /// `scalar_storage_order`, with no order for `default`.
    StorageOrder(Option<ByteOrder>),
}

/// What a `#pragma pack` does to the stack of values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PackAction {
    /// Nothing: `pack(n)` or `pack()`.
    Set,
    /// `pack(push, …)`
    Push,
    /// `pack(pop, …)`
    Pop,
}

/// An argument of `#pragma pack`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum PackArgument {
    /// A number, valid or not.
    Number(u64),
    /// An identifier that is no macro for a number.
    Label(Name),
    /// An identifier that is a macro for this number. Some compilers expand it, and some take it for a label.
    Macro(Name, u64),
}
