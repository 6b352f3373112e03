//! The System V rules, with the AAPCS and the other ABIs that vary them.
//!
//! A plain member goes at the next multiple of its alignment. A bit-field takes the next free bit, and shares bytes
//! with members of any type, unless it would then cross a boundary of its declared type.

use super::Rule;
use super::field::{Builder, Field, Frame, Placement, Progress, aligned};
use super::register::Register;
use super::shape::Alignment;
use crate::abi::BitFieldFit;
use crate::ctype::{Align, Bits, Size};

pub(super) struct SystemV;

impl Builder for SystemV {
    #[inline(always)]
    fn place(&mut self, frame: &Frame, record: &mut Progress, field: &Field) -> Placement {
        let placement = match field.width {
            None => place_plain(frame, record, field),
            Some(Bits::ZERO) => place_zero_width(frame, record, field),
            Some(width) => place_bit_field(frame, record, field, width),
        };
        record.reach(placement.offset + placement.size);
        placement
    }
}

/// The alignment of a plain member. Its attributes beat `packed`, but `#pragma pack` beats them (corpus:
/// packed-with-aligned-member, pack-caps-aligned).
#[inline(always)]
pub(super) fn plain_alignment(frame: &Frame, field: &Field) -> (Alignment, Rule) {
    let of_type = field.shape.align;
    let (mut align, mut rule) = match field.align {
        Some(own) if field.packed || own >= of_type.value => (Alignment::explicit(own), Rule::MemberAttribute),
        None if field.packed => (Alignment { value: Align::ONE, ..of_type }, Rule::Packed),
        _ if of_type.explicit => (of_type, Rule::TypeAttribute),
        _ => {
            let value = field.shape.member_align(frame.abi);
            (Alignment::natural(value), if value < of_type.value { Rule::MemberCap } else { Rule::Natural })
        }
    };
    if let Some(pack) = frame.pack.filter(|&pack| pack < align.value) {
        (align.value, rule) = (pack, Rule::PackCap);
    }
    (align, rule)
}

#[inline(always)]
pub(super) fn place_plain(frame: &Frame, record: &mut Progress, field: &Field) -> Placement {
    let (align, rule) = plain_alignment(frame, field);
    record.raise(align.value);
    record.align.explicit |= align.explicit;
    field.place(record.next(frame).align_up(align.value), Some(align.value), rule)
}

/// A zero-width bit-field moves on to a boundary, and neither `packed` nor `#pragma pack` stops it (corpus:
/// zero-width-under-pack).
fn place_zero_width(frame: &Frame, record: &mut Progress, field: &Field) -> Placement {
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
    field.place(aligned(record.next(frame), align), align, Rule::ZeroWidth)
}

/// The alignment of the integer that a bit-field at `position` is treated as, if it is. It aligns the record even
/// where the bit-field's own type would not (corpus: aligned-typedef-bits).
pub(super) fn whole_integer(frame: &Frame, field: &Field, width: Bits, position: Bits) -> Option<Align> {
    let abi = frame.abi;
    if !abi.whole_bit_fields_are_integers || width.bit() != 0 || field.shape.register != Register::Integer {
        return None;
    }
    let size = Size::from_bytes(width.byte());
    let align = Register::align(size, abi);
    let fits = Register::integer(size, abi).exists() && position.is_aligned(align);
    (fits && (!field.packed || align == Align::ONE)).then_some(align)
}

/// The alignment that a bit-field has apart from its type's.
pub(super) fn own_alignment(frame: &Frame, field: &Field, whole: Option<Align>) -> Option<Align> {
    let align = match field.align {
        Some(_) => field.align.max(whole),
        None => whole.map(|align| field.shape.cap_member(align, frame.abi)),
    };
    align.map(|align| align.capped(frame.pack))
}

#[inline(always)]
fn place_bit_field(frame: &Frame, record: &mut Progress, field: &Field, width: Bits) -> Placement {
    let abi = frame.abi;
    let next = record.next(frame);
    let whole = whole_integer(frame, field, width, next);
    let own = own_alignment(frame, field, whole);
    let unit = field.shape.member_align(abi);
    // Any `#pragma pack` lets a bit-field straddle, even one that lowers nothing (corpus: pack-straddle).
    let confined = abi.bit_field_types_matter && whole.is_none() && !field.packed && frame.pack.is_none();

    if field.named || abi.unnamed_bit_fields_align {
        record.raise(own.unwrap_or(Align::ONE));
        // With a `#pragma pack` as well, `packed` no longer keeps the type from aligning the record (corpus:
        // packed-under-pack).
        if abi.bit_field_types_matter && (!field.packed || frame.pack.is_some()) {
            record.raise(unit.capped(frame.pack));
        }
        record.align.explicit |= abi.bit_field_types_matter && field.shape.align.explicit;
    }
    record.align.explicit |= field.align.is_some() || (confined && !frame.is_union && field.shape.align.explicit);

    // Where `aligned` comes last, a `#pragma pack` below it cancels it (corpus: aligned-attr-bits).
    let boundary = own.filter(|_| abi.bit_fields_align_first || own == field.align);
    let start = aligned(next, boundary);
    let (tested, unit) =
        if abi.bit_fields_align_first { (start, unit) } else { (next, own.map_or(unit, |own| own.max(unit))) };
    let crosses = crosses_unit(frame, field, tested, width, unit);
    if crosses && confined {
        let offset = align_in_window(frame, if boundary >= frame.window() { start } else { next }, tested, unit);
        return field.place(offset, Some(unit), Rule::BitFieldMoves);
    }
    let rule = match whole {
        _ if start != next => Rule::BitFieldAligned,
        Some(_) => Rule::BitFieldWhole,
        None if !abi.bit_field_types_matter => Rule::BitFieldUntyped,
        None if crosses => Rule::BitFieldStraddles,
        None => Rule::BitFieldFollows,
    };
    field.place(start, boundary, rule)
}

/// Whether a bit-field at `position` would reach beyond a storage unit of its type.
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
pub(super) fn align_in_window(frame: &Frame, anchor: Bits, position: Bits, align: Align) -> Bits {
    let base = frame.window().map_or(Bits::ZERO, |window| anchor - anchor.past(window));
    base + (position.max(base) - base).align_up(align)
}
