//! The attributes that change a layout.

use super::{Align, ByteOrder, Size};

/// An attribute or alignment specifier.
///
/// Lists of them are in the order in which GCC applies them, since there the last can undo the first: on a member or
/// typedef, those after the declarator and then those among the specifiers; on a record or enum, as written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Attribute {
    /// `packed`
    Packed,
    /// `aligned(n)`
    Aligned(Align),
    /// `aligned` with no argument.
    AlignedMost,
    /// `_Alignas(n)`
    Alignas(Align),
    /// `__declspec(align(n))`
    DeclspecAlign(Align),
    /// `vector_size(n)`
    VectorSize(Size),
    /// `mode(m)`
    Mode(Mode),
    /// `ms_struct`
    MsStruct,
    /// `gcc_struct`
    GccStruct,
    /// `scalar_storage_order("…")`
    StorageOrder(ByteOrder),
}

/// A machine mode, as the `mode` attribute names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "`spelling` names each")]
pub enum Mode {
    Int8,
    Int16,
    Int32,
    Int64,
    Int128,
    Byte,
    Word,
    Pointer,
    Float32,
    Float64,
}

impl Mode {
    /// Every mode, in the order of their discriminants.
    pub const ALL: [Self; 10] = [
        Self::Int8,
        Self::Int16,
        Self::Int32,
        Self::Int64,
        Self::Int128,
        Self::Byte,
        Self::Word,
        Self::Pointer,
        Self::Float32,
        Self::Float64,
    ];

    /// Its name in the attribute, without underscores.
    pub const fn spelling(self) -> &'static str {
        match self {
            Self::Int8 => "QI",
            Self::Int16 => "HI",
            Self::Int32 => "SI",
            Self::Int64 => "DI",
            Self::Int128 => "TI",
            Self::Byte => "byte",
            Self::Word => "word",
            Self::Pointer => "pointer",
            Self::Float32 => "SF",
            Self::Float64 => "DF",
        }
    }

    /// Whether it is for floating types, and not integers.
    pub const fn is_floating(self) -> bool {
        matches!(self, Self::Float32 | Self::Float64)
    }
}
