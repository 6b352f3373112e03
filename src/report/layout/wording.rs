//! The words for positions, lengths and types that all views share.

use crate::ctype::{Bits, Member, Type, Unit};
use crate::report::plural::plural_ending;
use crate::syntax::declaration;

/// `1 hole`, `2 holes`.
pub(super) fn counted(count: impl Into<u128>, noun: &str) -> String {
    let count = count.into();
    [itoa::Buffer::new().format(count), " ", noun, plural_ending(count)].concat()
}

/// `3 bytes`, `5 bits`, `3 bytes 5 bits`.
pub(super) fn amount(bits: Bits) -> String {
    match (bits.byte(), bits.bit()) {
        (bytes, 0) => counted(bytes, "byte"),
        (0, bits) => counted(bits, "bit"),
        (bytes, bits) => format!("{} {}", counted(bytes, "byte"), counted(bits, "bit")),
    }
}

/// `4`, or `4:3` for bit 3 of byte 4.
pub(super) fn position(offset: Bits, with_bit: bool) -> String {
    if with_bit || offset.bit() != 0 {
        format!("{}:{}", offset.byte(), offset.bit())
    } else {
        offset.byte().to_string()
    }
}

/// A member's declaration, without attributes.
pub(super) fn declared(unit: &Unit, member: &Member) -> String {
    let text = declaration(unit, &member.ty, member.name.as_deref().unwrap_or_default());
    match member.width {
        Some(width) => format!("{text} : {width}"),
        None => text,
    }
}

/// A type's name in backquotes.
pub(super) fn quoted(unit: &Unit, ty: &Type) -> String {
    format!("`{}`", declaration(unit, ty, ""))
}

/// The innermost element of an array, or else the type itself.
pub(super) fn element<'a>(unit: &'a Unit, mut ty: &'a Type) -> &'a Type {
    while let Type::Array(inner, _) = unit.unwrapped(ty) {
        ty = inner;
    }
    ty
}
