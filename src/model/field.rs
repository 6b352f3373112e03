//! What goes into a rule family and what comes out of it.

use super::Rule;
use super::shape::{Alignment, Shape};
use crate::abi::Abi;
use crate::ctype::{Align, Bits, Size};

/// A member, with its type and attributes resolved.
#[derive(Clone, Copy, Debug)]
pub(super) struct Field<'a> {
    pub shape: &'a Shape,
    pub width: Option<Bits>,
    pub named: bool,
    /// Whether it or its record is `packed`.
    pub packed: bool,
    /// What its own attributes ask for.
    pub align: Option<Align>,
}

impl Field<'_> {
    pub fn place(&self, offset: Bits, align: Option<Align>, rule: Rule) -> Placement {
        Placement {
            offset,
            size: self.width.unwrap_or(self.shape.size.bits()),
            type_size: self.shape.size,
            type_align: self.shape.align.value,
            requested_align: self.align,
            align,
            rule,
        }
    }
}

/// Where a member is, and why.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Placement {
    /// Its first bit, in allocation order from the start of the record that declares it.
    pub offset: Bits,
    /// Its width, or its type's size.
    pub size: Bits,
    /// The size of its type, and so of a bit-field's storage unit.
    pub type_size: Size,
    /// The alignment of its type.
    pub type_align: Align,
    /// The alignment that its own attributes ask for.
    pub requested_align: Option<Align>,
    /// The boundary that it was moved to, or none for a bit-field that took the next free bit.
    pub align: Option<Align>,
    /// The rule that decided.
    pub rule: Rule,
}

/// What holds for all the members of one record.
#[derive(Clone, Copy)]
pub(super) struct Frame<'a> {
    pub abi: &'a Abi,
    pub is_union: bool,
    pub packed: bool,
    pub pack: Option<Align>,
    /// What the record's attributes ask for.
    pub align: Option<Align>,
}

impl Frame<'_> {
    /// See [`align_in_window`](super::system_v::align_in_window).
    pub fn window(&self) -> Option<Align> {
        self.abi.biggest_align.map(|biggest| self.align.map_or(biggest, |align| align.max(biggest)))
    }
}

/// A record so far.
#[derive(Clone, Copy)]
pub(super) struct Progress {
    /// The first bit after all members.
    pub end: Bits,
    pub align: Alignment,
    /// See [`Shape::required_align`].
    pub required_align: Option<Align>,
}

impl Progress {
    pub fn start(frame: &Frame) -> Self {
        let least = if frame.packed { Align::ONE } else { frame.abi.min_record_align.capped(frame.pack) };
        let value = frame.align.map_or(least, |align| align.max(least));
        Self {
            end: Bits::ZERO,
            align: Alignment { value, explicit: frame.align.is_some() },
            required_align: frame.align,
        }
    }

    /// The first bit that the next member may take.
    pub fn next(&self, frame: &Frame) -> Bits {
        if frame.is_union { Bits::ZERO } else { self.end }
    }

    pub fn reach(&mut self, end: Bits) {
        self.end = self.end.max(end);
    }

    pub fn pad_tail(&mut self) {
        self.end = self.end.align_up(self.align.value);
    }

    pub fn raise(&mut self, align: Align) {
        self.align.value = self.align.value.max(align);
    }
}

/// A rule family: it places the members of one record, in order.
pub(super) trait Builder {
    fn place(&mut self, frame: &Frame, record: &mut Progress, field: &Field) -> Placement;

    /// Adds the tail padding.
    fn finish(&mut self, record: &mut Progress) {
        record.pad_tail();
    }
}

/// `position`, moved to a multiple of `align` if there is one.
pub(super) fn aligned(position: Bits, align: Option<Align>) -> Bits {
    align.map_or(position, |align| position.align_up(align))
}
