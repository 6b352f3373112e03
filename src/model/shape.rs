//! What the rules need to know about a type, and how arrays, vectors, `_Atomic` and attributes change it.

use std::hint::select_unpredictable;

use super::register::{Fit, Register};
use super::{Coverage, Fault, Rule};
use crate::abi::{Abi, AtomicRule, CapScope, Extent, QualifiedElements, VaListKind};
use crate::ctype::{Align, Bits, Mode, Qualifiers, Scalar, Size};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// An integer or enum whose bit-fields can be this wide.
    Integer(u32),
    Floating,
    Pointer,
    Array,
    Flexible,
    Other,
}

/// An alignment, and whether an attribute had a part in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Alignment {
    pub value: Align,
    pub explicit: bool,
}

impl Alignment {
    pub const fn natural(value: Align) -> Self {
        Self { value, explicit: false }
    }

    pub const fn explicit(value: Align) -> Self {
        Self { value, explicit: true }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Shape {
    pub size: Size,
    pub kind: Kind,
    pub align: Alignment,
    /// The alignment without the typedefs and qualifiers around the type.
    pub bare_align: Alignment,
    /// `__alignof__`
    pub preferred_align: Align,
    /// The size of the built-in scalar that this is, or is an array of known length of, if that is a power of two.
    pub scalar_size: Option<Align>,
    /// The alignment that Microsoft's rules keep, whatever the packing.
    pub required_align: Option<Align>,
    pub fit: Fit,
    /// Whether it, or its innermost element, is of a kind that `member_align_cap` applies to.
    pub cappable: bool,
    /// Its qualifiers, or its innermost element's.
    pub qualifiers: Qualifiers,
}

impl Shape {
    pub fn new(size: Size, align: Alignment, kind: Kind, register: Register) -> Self {
        Self {
            size,
            kind,
            align,
            bare_align: align,
            preferred_align: align.value,
            scalar_size: None,
            required_align: None,
            fit: Fit { register, needs: align.value },
            cappable: matches!(register, Register::Integer | Register::Double),
            qualifiers: Qualifiers::default(),
        }
    }

    #[inline(always)]
    fn built_in(extent: Extent, kind: Kind, register: Register, abi: &Abi) -> Self {
        let mut shape = Self::new(extent.size(), Alignment::natural(extent.align()), kind, register);
        shape.scalar_size = Align::from_bytes(extent.size().bytes());
        if abi.member_cap_scope == CapScope::Scalars && shape.cappable && extent.size().bytes() <= 8 {
            shape.align.value = extent.align().capped(abi.member_align_cap);
            shape.bare_align = shape.align;
        }
        shape
    }

    #[inline(always)]
    pub fn integer(extent: Extent, abi: &Abi) -> Self {
        Self::built_in(extent, Kind::Integer(extent.size().bits().count() as u32), Register::Integer, abi)
    }

    #[inline(always)]
    fn floating(extent: Extent, abi: &Abi) -> Self {
        let register = if extent.size().bytes() == 8 { Register::Double } else { Register::Other };
        Self::built_in(extent, Kind::Floating, register, abi)
    }

    #[inline(always)]
    pub fn scalar(scalar: Scalar, abi: &Abi) -> Option<Self> {
        let extent = abi.scalar(scalar)?;
        Some(match scalar {
            Scalar::Bool => Self { kind: Kind::Integer(1), ..Self::integer(extent, abi) },
            Scalar::VaList => Self::va_list(abi),
            _ if scalar.is_floating() => Self::floating(extent, abi),
            _ => Self::integer(extent, abi),
        })
    }

    /// The compiler lays its own struct out under the default packing, and no pragma changes that (corpus: va-list).
    fn va_list(abi: &Abi) -> Self {
        let (kind, pack) = match abi.va_list_kind {
            VaListKind::Pointer => (Kind::Pointer, None),
            VaListKind::Struct => (Kind::Other, abi.default_pack),
            VaListKind::Array => (Kind::Array, abi.default_pack),
        };
        let (size, align) = (abi.va_list.size(), abi.va_list.align().capped(pack));
        Self::new(size, Alignment::natural(align), kind, Register::integer(size, abi))
    }

    pub fn pointer(abi: &Abi) -> Self {
        Self::new(abi.pointer.size(), Alignment::natural(abi.pointer.align()), Kind::Pointer, Register::Integer)
    }

    /// The standard integer types, smallest first.
    pub fn integers(abi: &Abi) -> impl Iterator<Item = Extent> {
        [Extent::BYTE, abi.short, abi.int, abi.long, abi.long_long].into_iter()
    }

    /// A `_BitInt` is aligned to the power of two that holds it, up to a limit, and padded to that (corpus: bit-int).
    pub fn bit_int(bits: u32, abi: &Abi) -> Self {
        let kind = Kind::Integer(bits);
        let width = Bits::new(bits.into());
        if abi.small_bit_ints_are_standard
            && let Some(extent) = Self::integers(abi).find(|extent| extent.size().bits() >= width)
        {
            return Self { kind, scalar_size: None, ..Self::integer(extent, abi) };
        }
        let align = Align::covering(Size::from_bytes(bits.div_ceil(8).into())).min(abi.bit_int_align);
        let size = Size::from_bytes(width.align_up(align).byte());
        Self::new(size, Alignment::natural(align), kind, Register::integer(size, abi))
    }

    pub fn complex(self) -> Self {
        let register = if self.fit.register == Register::Other { Register::Other } else { Register::Double };
        Self {
            size: Size::from_bytes(self.size.bytes() * 2),
            kind: Kind::Other,
            scalar_size: None,
            fit: Fit { register, ..self.fit },
            ..self
        }
    }

    /// `mode` replaces the type, and under most compilers any alignment that a typedef gave (corpus: mode).
    pub fn with_mode(self, mode: Mode, abi: &Abi) -> Result<Self, Fault> {
        let sized = |bytes| move |extent: &Extent| extent.size().bytes() == bytes;
        // Where `short` has the size of `int`, it is `int` that is taken.
        let integer = |bytes| [abi.int].into_iter().chain(Self::integers(abi)).chain(abi.int128).find(sized(bytes));
        let floating = |bytes| [abi.float, abi.double, abi.long_double].into_iter().find(sized(bytes));
        let extent = match mode {
            Mode::Int8 | Mode::Byte => integer(1),
            Mode::Int16 => integer(2),
            Mode::Int32 => integer(4),
            Mode::Int64 => integer(8),
            Mode::Int128 => integer(16),
            Mode::Word => Some(abi.word),
            Mode::Pointer => integer(abi.pointer.size().bytes()),
            Mode::Float32 => floating(4),
            Mode::Float64 => floating(8),
        };
        let extent = extent.ok_or(Fault::MissingType(mode.spelling()))?;
        let shape = match self.kind {
            Kind::Integer(_) if !mode.is_floating() => Self::integer(extent, abi),
            Kind::Floating if mode.is_floating() => Self::floating(extent, abi),
            _ => {
                return Err(Fault::Unmodelled(
                    format!("`mode({})` on this type is not modelled", mode.spelling()).into(),
                ));
            }
        };
        let kept = abi.mode_keeps_align && self.align.explicit && self.align.value != shape.align.value;
        let shape = if kept { shape.aligned(self.align.value) } else { shape };
        Ok(if abi.mode_drops_qualifiers { shape } else { Self { qualifiers: self.qualifiers, ..shape } })
    }

    /// A vector is aligned to its size, whatever its element's alignment (corpus: wide-vector).
    pub fn vector(self, size: Size, abi: &Abi, coverage: &mut Coverage) -> Result<Self, Fault> {
        if !matches!(self.kind, Kind::Integer(_) | Kind::Floating) {
            return Err(Fault::Invalid("a vector's elements must be integers or floating"));
        }
        if !self.size.bytes().is_power_of_two() || size == Size::ZERO || !size.bytes().is_multiple_of(self.size.bytes())
        {
            return Err(Fault::Unmodelled("a vector must be whole elements, each a power of two in size".into()));
        }
        // The compilers that take any other number of elements pad it to a power of two.
        let whole = Align::covering(size);
        let size = object_size(size.bits().align_up(whole), abi)?;
        let align = whole.capped(abi.vector_align_cap);
        coverage.note_if(align < whole, Rule::VectorCap);
        let register = match (self.kind, abi.member_cap_scope) {
            (Kind::Integer(_), CapScope::RegistersButVectors) if abi.member_align_cap.is_some() => Register::Other,
            // Those machines have no vector registers, and take several integer ones for a vector.
            (Kind::Integer(_), _) if abi.strict_alignment && size.bytes() <= 16 => Register::Integer,
            (Kind::Integer(_), _) => Register::integer(size, abi),
            _ => Register::Memory,
        };
        let shape = Self::new(size, Alignment::natural(align), Kind::Other, register);
        Ok(Self { qualifiers: self.qualifiers, fit: Fit { register, needs: Register::align(size, abi) }, ..shape })
    }

    /// `_Atomic` aligns a type so that one instruction can load it (corpus: atomic-sizes).
    pub fn atomic(self, abi: &Abi, coverage: &mut Coverage) -> Self {
        let bytes = self.size.bytes();
        let whole = Align::covering(self.size);
        let shape = match abi.atomic_rule {
            AtomicRule::Align => {
                let limit = abi.atomic_align_limit.filter(|_| bytes.is_power_of_two() && bytes <= 16);
                let value = self.align.value.max(limit.map_or(Align::ONE, |limit| whole.min(limit)));
                Self { align: Alignment { value, ..self.align }, preferred_align: value, ..self }
            }
            AtomicRule::Promote => {
                let (size, align) = match abi.atomic_align_limit {
                    _ if bytes == 0 => (1, self.align.value),
                    Some(limit) if whole <= limit => (whole.bytes(), whole),
                    _ => (bytes, self.align.value),
                };
                Self::new(Size::from_bytes(size), Alignment::natural(align), Kind::Other, self.fit.register)
            }
        };
        coverage.note_if(shape.align.value != self.align.value, Rule::AtomicAligns);
        coverage.note_if(shape.size != self.size, Rule::AtomicPads);
        Self {
            kind: Kind::Other,
            cappable: shape.cappable && abi.atomics_are_capped,
            qualifiers: Qualifiers { atomic: true, ..self.qualifiers },
            ..shape
        }
    }

    /// This type with more qualifiers. Under GCC a new one makes an atomic type aligned again, whatever its typedef
    /// said, and rebuilds an array that had qualifiers without its typedef (corpus: requalified-atomic).
    pub fn qualified(self, added: Qualifiers, abi: &Abi, coverage: &mut Coverage) -> Self {
        let qualifiers = self.qualifiers | added;
        let rebuilt =
            abi.qualified_elements == QualifiedElements::LoseTypedef && self.qualifiers != Qualifiers::default();
        let shape = match self.kind {
            _ if qualifiers == self.qualifiers => self,
            Kind::Array | Kind::Flexible if rebuilt => self.bare(),
            Kind::Array | Kind::Flexible => self,
            _ if qualifiers.atomic && (!self.qualifiers.atomic || abi.atomic_rule == AtomicRule::Align) => {
                self.atomic(abi, coverage)
            }
            _ => self,
        };
        Self { qualifiers, ..shape }
    }

    /// The type without the alignment that typedefs gave it.
    pub fn bare(self) -> Self {
        if self.align == self.bare_align {
            self
        } else {
            Self { align: self.bare_align, preferred_align: self.bare_align.value, ..self }
        }
    }

    /// The type under a typedef's `aligned`, which can lower an alignment and never pads (corpus: aligned-typedef).
    pub fn aligned(self, align: Align) -> Self {
        Self { align: Alignment::explicit(align), preferred_align: align, ..self }
    }

    /// An array whose elements are aligned to `align`, which is not always this type's (corpus: qualified-elements).
    #[inline(always)]
    pub fn array(
        &self,
        align: Alignment,
        length: Option<u64>,
        abi: &Abi,
        coverage: &mut Coverage,
    ) -> Result<Self, Fault> {
        if self.kind == Kind::Flexible {
            return Err(Fault::Incomplete(None));
        }
        coverage.note_if(!self.size.bits().is_aligned(align.value), Rule::MisalignedElements);
        let bytes = self.size.bytes().checked_mul(length.unwrap_or(0));
        let bits = Size::from_bytes(bytes.unwrap_or(u64::MAX)).bits();
        let size = object_size(if abi.arrays_round_up { bits.align_up(align.value) } else { bits }, abi)?;
        let (fit, align) = Fit::of_array(self, length.and(Some(size)), abi).at(align, abi);
        Ok(Self {
            size,
            kind: if length.is_some() { Kind::Array } else { Kind::Flexible },
            align,
            bare_align: align,
            preferred_align: if align.value == self.align.value { self.preferred_align } else { align.value },
            fit,
            scalar_size: self.scalar_size.filter(|_| length.is_some()),
            ..*self
        })
    }

    /// `align`, lowered if the ABI caps members of this type (corpus: i386-eight-byte-member).
    pub fn cap_member(&self, align: Align, abi: &Abi) -> Align {
        match abi.member_align_cap {
            Some(cap) if abi.member_cap_scope != CapScope::Scalars => {
                select_unpredictable(self.cappable, align.min(cap), align)
            }
            _ => align,
        }
    }

    /// The alignment of a member of this type, before packing.
    pub fn member_align(&self, abi: &Abi) -> Align {
        select_unpredictable(self.align.explicit, self.align.value, self.cap_member(self.align.value, abi))
    }

    /// `_Alignof`, which can be less than a member gets (corpus: wide-vector).
    pub fn alignof(&self, abi: &Abi) -> Align {
        if self.align.explicit { self.align.value } else { self.member_align(abi).capped(abi.biggest_align) }
    }
}

/// The size of an object of `bits`, if `size_t` can hold it and it is no more than 2<sup>63</sup> - 1 bytes.
#[inline(always)]
pub(super) fn object_size(bits: Bits, abi: &Abi) -> Result<Size, Fault> {
    let pointer = abi.pointer.size().bytes();
    let most = if pointer >= 8 { u64::MAX >> 1 } else { (1 << (pointer * 8)) - 1 };
    if bits.count() / 8 <= most.into() { Ok(Size::from_bytes(bits.byte())) } else { Err(Fault::TooLarge(most)) }
}
