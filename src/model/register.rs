//! The kind of register that a type fits, which GCC calls its machine mode.
//!
//! It should not matter to a layout, but it does twice: it chooses what `member_align_cap` applies to (corpus:
//! atomic-in-record), and under `strict_alignment` it decides whether a record counts as aligned by an attribute
//! (corpus: alignof-forgets-attribute).

use std::cmp::Ordering;
use std::hint::select_unpredictable;

use super::field::Field;
use super::shape::{Alignment, Shape};
use crate::abi::{Abi, CapScope};
use crate::ctype::{Align, Size};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Register {
    /// None, and neither does anything that holds it.
    Memory,
    /// None, but only for want of alignment or of any size: what holds it may fit one.
    Unfit,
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
        select_unpredictable(size.bytes().is_power_of_two() & (size.bytes() <= widest), Self::Integer, Self::Memory)
    }

    /// The alignment of a register of this size.
    pub fn align(size: Size, abi: &Abi) -> Align {
        Align::covering(size).capped(abi.biggest_align)
    }

    pub fn exists(self) -> bool {
        !matches!(self, Self::Memory | Self::Unfit)
    }
}

/// The register of a type, and the alignment that it needs under `strict_alignment`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Fit {
    pub register: Register,
    pub needs: Align,
}

impl Fit {
    pub const MEMORY: Self = Self { register: Register::Memory, needs: Align::ONE };
    const EMPTY: Self = Self { register: Register::Unfit, needs: Align::ONE };

    /// Whether any rule of `abi` asks what an array or record fits.
    fn matters(abi: &Abi) -> bool {
        abi.strict_alignment || (abi.member_align_cap.is_some() && abi.member_cap_scope != CapScope::Scalars)
    }

    /// An array or record fits the register of a part that fills it, or else an integer register of its size.
    fn of_parts(size: Size, filled: bool, part: Self, any_in_memory: bool, abi: &Abi) -> Self {
        if size == Size::ZERO {
            return Self::EMPTY;
        }
        let needs = if abi.strict_alignment { Register::align(size, abi) } else { Align::ONE };
        let fit = select_unpredictable(filled, part, Self { register: Register::integer(size, abi), needs });
        select_unpredictable(any_in_memory, Self::MEMORY, fit)
    }

    /// That of an array, which has no size if it is flexible.
    pub fn of_array(element: &Shape, size: Option<Size>, abi: &Abi) -> Self {
        let register = element.fit.register;
        size.filter(|_| Self::matters(abi)).map_or(Self::MEMORY, |size| {
            let filled = (size == element.size) & register.exists();
            Self::of_parts(size, filled, element.fit, register == Register::Memory, abi)
        })
    }

    /// What becomes of this fit and of `align` in a record or array that has both.
    pub fn at(self, align: Alignment, abi: &Abi) -> (Self, Alignment) {
        if !abi.strict_alignment || !self.register.exists() {
            return (self, align);
        }
        match align.value.cmp(&self.needs) {
            Ordering::Less => (Self { register: Register::Unfit, ..self }, align),
            Ordering::Equal => (self, Alignment::natural(self.needs)),
            Ordering::Greater => (self, align),
        }
    }
}

/// What the members of a record say about its register.
pub(super) struct MemberRegisters {
    any_in_memory: bool,
    /// The size of the largest plain member that fits a register.
    largest: Size,
    /// That of the first such member.
    fit: Fit,
}

impl MemberRegisters {
    /// Those of a record with no member yet, unless no rule will ask.
    pub fn new(abi: &Abi) -> Option<Self> {
        Fit::matters(abi).then_some(Self { any_in_memory: false, largest: Size::ZERO, fit: Fit::EMPTY })
    }

    #[inline(always)]
    pub fn add(&mut self, &Field { shape, width, .. }: &Field) {
        self.any_in_memory |= shape.fit.register == Register::Memory;
        if width.is_none() {
            let larger = shape.fit.register.exists() & (shape.size > self.largest);
            self.largest = select_unpredictable(larger, shape.size, self.largest);
            self.fit = select_unpredictable(larger, shape.fit, self.fit);
        }
    }

    /// A union takes only an integer register from a member.
    pub fn of_record(&self, size: Size, is_union: bool, abi: &Abi) -> Fit {
        let filled = (self.largest == size) & (!is_union | (self.fit.register == Register::Integer));
        Fit::of_parts(size, filled, self.fit, self.any_in_memory, abi)
    }
}
