//! The System V rules, with the AAPCS and the other ABIs that vary them.
//!
//! A plain member goes at the next multiple of its alignment. A bit-field takes the next free bit, and shares bytes
//! with members of any type, unless it would then cross a boundary of its declared type.

use super::Rule;
use super::field::{Builder, Field, Frame, Progress, Ruling, Spot, aligned};
use super::register::Register;
use super::shape::Alignment;
use crate::abi::BitFieldFit;
use crate::ctype::{Align, Bits, Size};

pub(super) struct SystemV;

impl Builder for SystemV {
    #[inline(always)]
    fn place(&mut self, frame: &Frame, record: &mut Progress, field: &Field) -> Spot {
        let spot = match field.width {
            None => place_plain(frame, record, field),
            Some(Bits::ZERO) => place_zero_width(frame, record, field),
            Some(width) => place_bit_field(frame, record, field, width),
        };
        record.reach(spot.offset + field.size());
        spot
    }
}

/// The alignment of a plain member. Its attributes beat `packed`, but `#pragma pack` beats them (corpus:
/// packed-with-aligned-member, pack-caps-aligned).
#[inline(always)]
pub(super) fn plain_alignment(frame: &Frame, field: &Field) -> (Alignment, Rule) {
    let of_type = field.shape.align;
    let own = field.align.unwrap_or(Align::ONE);
    let asked = field.align.is_some() & (field.packed | (own >= of_type.value));
    let Ruling { align, rule } = Ruling::natural(of_type.value)
        .at_most(field.shape.member_align(frame.abi), Rule::MemberCap)
        .unless(of_type.explicit, of_type.value, Rule::TypeAttribute)
        .unless(field.packed, Align::ONE, Rule::Packed)
        .unless(asked, own, Rule::MemberAttribute)
        .at_most(frame.pack, Rule::PackCap);
    (Alignment { value: align, explicit: of_type.explicit | asked }, rule)
}

#[inline(always)]
pub(super) fn place_plain(frame: &Frame, record: &mut Progress, field: &Field) -> Spot {
    let (align, rule) = plain_alignment(frame, field);
    record.raise(align.value);
    record.align.explicit |= align.explicit;
    Spot::new(record.next(frame).align_up(align.value), Some(align.value), rule)
}

/// A zero-width bit-field moves on to a boundary, and neither `packed` nor `#pragma pack` stops it (corpus:
/// zero-width-under-pack).
#[inline(always)]
fn place_zero_width(frame: &Frame, record: &mut Progress, field: &Field) -> Spot {
    let abi = frame.abi;
    let of_type = abi.zero_width_uses_type.then(|| field.shape.member_align(abi));
    let cap = abi.default_pack.filter(|_| abi.default_pack_caps_zero_width);
    let align = of_type.max(abi.zero_width_align).max(field.align).map(|align| align.capped(cap));
    if let Some(align) = align.filter(|_| abi.unnamed_bit_fields_align) {
        record.raise(align);
    }
    let unasked = if abi.zero_width_uses_type { Some(field.shape.align.value) } else { abi.zero_width_align };
    let typed = abi.zero_width_uses_type && field.shape.align.explicit;
    record.align.explicit |= (field.align.is_some() && field.align >= unasked) || typed;
    Spot::new(aligned(record.next(frame), align), align, Rule::ZeroWidth)
}

/// The alignment of the integer that a bit-field at `position` is treated as, if it is. It aligns the record even
/// where the bit-field's own type would not (corpus: aligned-typedef-bits).
#[inline(always)]
pub(super) fn whole_integer(frame: &Frame, field: &Field, width: Bits, position: Bits) -> Option<Align> {
    let abi = frame.abi;
    if !abi.whole_bit_fields_are_integers || width.bit() != 0 || field.shape.fit.register != Register::Integer {
        return None;
    }
    let size = Size::from_bytes(width.byte());
    let align = Register::align(size, abi);
    let fits = Register::integer(size, abi).exists() && position.is_aligned(align);
    (fits && (!field.packed || align == Align::ONE)).then_some(align)
}

/// The alignment that a bit-field has apart from its type's.
#[inline(always)]
pub(super) fn own_alignment(frame: &Frame, field: &Field, whole: Option<Align>) -> Option<Align> {
    let align = match field.align {
        Some(_) => field.align.max(whole),
        None => whole.map(|align| field.shape.cap_member(align, frame.abi)),
    };
    align.map(|align| align.min(frame.pack))
}

#[inline(always)]
fn place_bit_field(frame: &Frame, record: &mut Progress, field: &Field, width: Bits) -> Spot {
    let abi = frame.abi;
    let next = record.next(frame);
    let whole = whole_integer(frame, field, width, next);
    let own = own_alignment(frame, field, whole);
    let unit = field.shape.member_align(abi);
    // Any `#pragma pack` lets a bit-field straddle, even one that lowers nothing (corpus: pack-straddle).
    let confined = abi.bit_field_types_matter & whole.is_none() & !field.packed & !frame.has_pack();

    let aligns_record = field.named | abi.unnamed_bit_fields_align;
    let type_counts = aligns_record & abi.bit_field_types_matter;
    record.raise_if(aligns_record, own.unwrap_or(Align::ONE));
    // With a `#pragma pack` as well, `packed` no longer keeps the type from aligning the record (corpus:
    // packed-under-pack).
    record.raise_if(type_counts & (!field.packed | frame.has_pack()), unit.min(frame.pack));
    record.align.explicit |=
        field.align.is_some() | (field.shape.align.explicit & (type_counts | (confined & !frame.is_union)));

    // Where `aligned` comes last, a `#pragma pack` below it cancels it (corpus: aligned-attr-bits).
    let boundary = own.filter(|_| abi.bit_fields_align_first || own == field.align);
    let start = aligned(next, boundary);
    let (tested, unit) =
        if abi.bit_fields_align_first { (start, unit) } else { (next, own.map_or(unit, |own| own.max(unit))) };
    let crosses = crosses_unit(frame, field, tested, width, unit);
    if crosses && confined {
        let offset = align_in_window(frame, if boundary >= frame.window() { start } else { next }, tested, unit);
        return Spot::new(offset, Some(unit), Rule::BitFieldMoves);
    }
    let rule = match whole {
        _ if start != next => Rule::BitFieldAligned,
        Some(_) => Rule::BitFieldWhole,
        None if !abi.bit_field_types_matter => Rule::BitFieldUntyped,
        None if crosses => Rule::BitFieldStraddles,
        None => Rule::BitFieldFollows,
    };
    Spot::new(start, boundary, rule)
}

/// Whether a bit-field at `position` would reach beyond a storage unit of its type.
#[inline(always)]
fn crosses_unit(frame: &Frame, field: &Field, position: Bits, width: Bits, unit: Align) -> bool {
    let size = field.shape.size.bits();
    let room = match frame.abi.bit_field_fit {
        BitFieldFit::UnitsSpanned => size - size.past(unit),
        BitFieldFit::TypeSize => size,
    };
    position.past(unit) + width > room
}

/// `position`, moved to a multiple of `align` from the start of the window that holds `anchor`.
///
/// GCC keeps a position as whole windows of the machine's greatest alignment plus some bits, and rounds only the
/// bits. A bit-field whose type is aligned to more than that ends up misaligned (corpus: bit-field-window).
#[inline(always)]
pub(super) fn align_in_window(frame: &Frame, anchor: Bits, position: Bits, align: Align) -> Bits {
    let base = frame.window().map_or(Bits::ZERO, |window| anchor - anchor.past(window));
    base + (position.max(base) - base).align_up(align)
}
