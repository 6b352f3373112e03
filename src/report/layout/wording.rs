//! The words for positions, lengths and types that all views share.

use std::collections::HashSet;

use crate::ctype::{Bits, Member, Type, Unit};
use crate::header::outline::{Content, Outline, Row};
use crate::header::{Authority, HeaderLayouts};
use crate::report::plural_ending;
use crate::syntax::declaration;

/// `1 hole`, `2 holes`.
pub(super) fn counted(count: impl Into<u128>, noun: &str) -> String {
    let count = count.into();
    format!("{count} {noun}{}", plural_ending(count))
}

/// The first few `names` in backquotes, and how many more there are.
pub(super) fn listed(names: &[&str]) -> String {
    const SHOWN: usize = 6;
    let mut shown: Vec<_> = names.iter().take(SHOWN).map(|name| format!("`{name}`")).collect();
    shown.extend((names.len() > SHOWN).then(|| format!("{} more", names.len() - SHOWN)));
    let last = shown.pop().unwrap_or_default();
    if shown.is_empty() { last } else { format!("{} and {last}", shown.join(", ")) }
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
fn declared(unit: &Unit, member: &Member) -> String {
    let text = declaration(unit, &member.ty, member.name.as_deref().unwrap_or_default());
    match member.width {
        Some(width) => format!("{text} : {width}"),
        None => text,
    }
}

/// What marks a record whose numbers are the compiler's alone.
pub(super) fn mark(authority: Authority) -> Option<&'static str> {
    (authority == Authority::Compiler).then_some("by the compiler alone")
}

/// The sentence that says whose word the layouts of each target are.
pub(super) fn authorities<'a>(headers: impl IntoIterator<Item = &'a HeaderLayouts<'a>>) -> String {
    let (mut judges, mut unconfirmed, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
    for HeaderLayouts { target, judge, .. } in headers.into_iter().filter(|header| seen.insert(header.target)) {
        match judge {
            Some(judge) => judges.push(format!("{judge} for {target}")),
            None => unconfirmed.push(*target),
        }
    }
    let sentences = [
        (!judges.is_empty()).then(|| format!("Confirmed by {}.", judges.join(", and by "))),
        (!unconfirmed.is_empty())
            .then(|| format!("By the model alone for {}: not confirmed by a compiler.", unconfirmed.join(", "))),
    ];
    sentences.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

/// A type's name in backquotes.
pub(super) fn quoted(unit: &Unit, ty: &Type) -> String {
    format!("`{}`", declaration(unit, ty, ""))
}

impl Row<'_> {
    pub fn offset_text(&self) -> String {
        position(self.offset, self.is_bit_field())
    }

    /// Its length, with the unit.
    pub fn length_text(&self) -> String {
        if self.is_bit_field() { counted(self.size.count(), "bit") } else { amount(self.size) }
    }

    /// Its length in a column: bytes as a bare number, and bits with their unit.
    pub fn size_text(&self) -> String {
        match self.size.bit() {
            0 if !self.is_bit_field() => self.size.byte().to_string(),
            _ if self.size.byte() < 8 => counted(self.size.count(), "bit"),
            _ => self.length_text(),
        }
    }
}

impl Outline<'_> {
    /// What a row is, indented by its depth.
    pub fn label(&self, row: &Row) -> String {
        let text = match &row.content {
            Content::Member(slot) => declared(self.header.unit, slot.member),
            _ if !self.is_unused(row) => "(padding, shared with the union)".to_owned(),
            Content::Hole => "(hole)".to_owned(),
            Content::Tail(_) => "(tail padding)".to_owned(),
        };
        if row.depth == 0 { text } else { "  ".repeat(row.depth) + &text }
    }
}
