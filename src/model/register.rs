//! The kind of register that a type fits, which GCC calls its machine mode.
//!
//! It should not matter to a layout, but it does twice: it chooses what `member_align_cap` applies to (corpus:
//! atomic-in-record), and under `strict_alignment` it decides whether a record counts as aligned by an attribute
//! (corpus: alignof-forgets-attribute).

use std::cmp::Ordering;

use super::field::Field;
use super::shape::{Alignment, Kind};
use crate::abi::Abi;
use crate::ctype::{Align, Size};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Register {
    /// None, and neither does anything that holds it.
    Memory,
    /// None, but only for want of alignment: what holds it may fit one.
    Unaligned,
    Integer,
    /// A `double`, or a pair of them or of integers.
    Double,
    /// Any other floating or vector register.
    Other,
}

impl Register {
    /// The integer register of this size, if there is one.
    pub fn integer(size: Size, abi: &Abi) -> Self {
        let widest = if abi.word.size().bytes() >= 8 { 16 } else { 8 };
        if size.bytes().is_power_of_two() && size.bytes() <= widest { Self::Integer } else { Self::Memory }
    }

    /// The alignment of a register of this size.
    pub fn align(size: Size, abi: &Abi) -> Align {
        Align::covering(size).capped(abi.biggest_align)
    }

    /// The register and alignment of a record or array that would fit this register, which `needs` an alignment.
    pub fn at(self, needs: Align, align: Alignment, abi: &Abi) -> (Self, Alignment) {
        match align.value.cmp(&needs) {
            Ordering::Less if abi.strict_alignment && self.exists() => (Self::Unaligned, align),
            Ordering::Equal if abi.strict_alignment && self.exists() => (self, Alignment::natural(needs)),
            _ => (self, align),
        }
    }

    pub fn exists(self) -> bool {
        !matches!(self, Self::Memory | Self::Unaligned)
    }
}

/// What the members of a record say about its register.
#[derive(Clone, Copy, Default)]
pub(super) struct MemberRegisters {
    any_in_memory: bool,
    /// The size, register and its alignment of the first of the largest plain members that fit one.
    largest: Option<(Size, Register, Align)>,
}

impl MemberRegisters {
    #[inline(always)]
    pub fn add(&mut self, field: &Field) {
        let shape = field.shape;
        self.any_in_memory |=
            (shape.kind == Kind::Flexible) | ((shape.register == Register::Memory) & (shape.size > Size::ZERO));
        if field.width.is_none() && shape.register.exists() && self.largest.is_none_or(|(size, ..)| shape.size > size) {
            self.largest = Some((shape.size, shape.register, shape.register_align));
        }
    }

    /// A struct fits the register of a member that fills it. Any other record fits an integer register of its size.
    pub fn of_record(self, size: Size, is_union: bool, abi: &Abi) -> (Register, Align) {
        match self.largest {
            _ if self.any_in_memory => (Register::Memory, Align::ONE),
            Some((filled, register, align)) if filled == size && (!is_union || register == Register::Integer) => {
                (register, align)
            }
            _ => (Register::integer(size, abi), Register::align(size, abi)),
        }
    }
}
