//! What goes into a rule family and what comes out of it.

use std::hint::select_unpredictable;

use super::shape::{Alignment, Shape};
use super::{Coverage, Fault, Rule};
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
    /// Its width, or its type's size.
    pub fn size(&self) -> Bits {
        self.width.unwrap_or(self.shape.size.bits())
    }

    pub fn placed(&self, Spot { offset, align, rule }: Spot) -> Placement {
        Placement {
            offset,
            width: self.width.map(|width| width.count() as u32),
            type_size: self.shape.size,
            type_align: self.shape.align.value,
            requested_align: self.align,
            align,
            rule,
        }
    }
}

/// An alignment, and the rule that gave it.
#[derive(Clone, Copy)]
pub(super) struct Ruling {
    pub align: Align,
    pub rule: Rule,
}

impl Ruling {
    pub fn natural(align: Align) -> Self {
        Self { align, rule: Rule::Natural }
    }

    /// Lets a stronger rule decide, if it applies.
    pub fn unless(self, applies: bool, align: Align, rule: Rule) -> Self {
        select_unpredictable(applies, Self { align, rule }, self)
    }

    /// Lets a stronger rule lower the alignment.
    pub fn at_most(self, cap: Align, rule: Rule) -> Self {
        self.unless(cap < self.align, cap, rule)
    }
}

/// The part of a [`Placement`] that a rule family decides.
#[derive(Clone, Copy)]
pub(super) struct Spot {
    pub offset: Bits,
    pub align: Option<Align>,
    pub rule: Rule,
}

impl Spot {
    pub fn new(offset: Bits, align: Option<Align>, rule: Rule) -> Self {
        Self { offset, align, rule }
    }
}

/// Where a member is, and why.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Placement {
    /// Its first bit, in allocation order from the start of the record that declares it.
    pub offset: Bits,
    /// Its width, if it is a bit-field.
    pub width: Option<u32>,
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

impl Placement {
    /// Its width, or its type's size.
    pub fn size(&self) -> Bits {
        self.width.map_or(self.type_size.bits(), |width| Bits::new(width.into()))
    }
}

/// What holds for all the members of one record.
#[derive(Clone, Copy)]
pub(super) struct Frame<'a> {
    pub abi: &'a Abi,
    pub is_union: bool,
    pub packed: bool,
    /// The most that `#pragma pack` lets a member have, which is [`Align::MAX`] without one.
    pub pack: Align,
    /// What the record's attributes ask for.
    pub align: Option<Align>,
}

impl Frame<'_> {
    pub fn has_pack(&self) -> bool {
        self.pack < Align::MAX
    }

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
        let least = select_unpredictable(frame.packed, Align::ONE, frame.abi.min_record_align.min(frame.pack));
        let value = least.max(frame.align.unwrap_or(Align::ONE));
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
        self.end = select_unpredictable(self.end < end, end, self.end);
    }

    pub fn pad_tail(&mut self, coverage: &mut Coverage) {
        coverage.note_if(!self.end.align_up(Align::ONE).is_aligned(self.align.value), Rule::TailPadding);
        self.end = self.end.align_up(self.align.value);
    }

    pub fn raise_if(&mut self, counts: bool, align: Align) {
        self.raise(select_unpredictable(counts, align, Align::ONE));
    }

    pub fn raise(&mut self, align: Align) {
        self.align.value = self.align.value.max(align);
    }
}

/// A rule family: it places the members of one record, in order.
pub(super) trait Builder {
    /// Refuses a bit-field of a type that the family has no layout for.
    fn check_bit_field(&self, _: &Frame, _: &Shape) -> Result<(), Fault> {
        Ok(())
    }

    fn place(&mut self, frame: &Frame, record: &mut Progress, field: &Field) -> Spot;

    /// Adds the tail padding.
    fn finish(&mut self, _: &Frame, record: &mut Progress, coverage: &mut Coverage) {
        record.pad_tail(coverage);
    }
}

/// `position`, moved to a multiple of `align` if there is one.
pub(super) fn aligned(position: Bits, align: Option<Align>) -> Bits {
    align.map_or(position, |align| position.align_up(align))
}
