//! Microsoft's rules, as Clang implements them for `*-windows-msvc`.
//!
//! A bit-field takes a whole storage unit of its type, and shares it only with the next ones whose types have the same
//! size. An alignment that an attribute asks for is *required*: no packing lowers it, here or in any outer record.

use super::Rule;
use super::field::{Builder, Field, Frame, Placement, Progress};
use crate::ctype::{Align, Bits, Size};

/// The size of a record that would have none.
const EMPTY_RECORD: Size = Size::from_bytes(4);

/// The storage unit that the last member, a bit-field, is in. It ends where the record does.
#[derive(Clone, Copy)]
pub(super) struct OpenUnit {
    pub size: Size,
    /// Its first free bit.
    pub next: Bits,
}

impl OpenUnit {
    /// Puts a bit-field in the open unit, or in a new one aligned to `align` (corpus: ms-units).
    #[inline(always)]
    pub fn place(
        open: Option<Self>,
        record: &mut Progress,
        field: &Field,
        width: Bits,
        align: Align,
    ) -> (Self, Placement) {
        let size = field.shape.size;
        let rule = match open {
            Some(unit) if unit.size == size && unit.next + width <= record.end => {
                return (Self { size, next: unit.next + width }, field.place(unit.next, None, Rule::UnitShared));
            }
            Some(unit) if unit.size == size => Rule::UnitFull,
            Some(_) => Rule::UnitSizeChanged,
            None => Rule::UnitStarted,
        };
        let offset = record.end.align_up(align);
        record.end = offset + size.bits();
        (Self { size, next: offset + width }, field.place(offset, Some(align), rule))
    }
}

#[derive(Default)]
pub(super) struct Microsoft {
    unit: Option<OpenUnit>,
}

impl Builder for Microsoft {
    #[inline(always)]
    fn place(&mut self, frame: &Frame, record: &mut Progress, field: &Field) -> Placement {
        let open = self.unit.take();
        let required = required_alignment(field);
        let (align, rule) = alignment(frame, field, required);
        let size = field.shape.size;
        match field.width {
            None => {
                record.required_align = record.required_align.max(required);
                record.raise(align);
                let offset = record.next(frame).align_up(align);
                record.reach(offset + size.bits());
                field.place(offset, Some(align), rule)
            }
            Some(Bits::ZERO) if open.is_none() => field.place(record.next(frame), None, Rule::ZeroWidthIgnored),
            // A bit-field gives a union its type's size, but no alignment (corpus: ms-union-bit-field).
            Some(width) if frame.is_union => {
                self.unit = (width > Bits::ZERO).then_some(OpenUnit { size, next: width });
                record.reach(size.bits());
                field.place(Bits::ZERO, None, Rule::UnitStarted)
            }
            Some(Bits::ZERO) => {
                record.raise(align);
                record.end = record.end.align_up(align);
                field.place(record.end, Some(align), Rule::ZeroWidth)
            }
            Some(width) => {
                let (unit, placement) = OpenUnit::place(open, record, field, width, align);
                record.raise(placement.align.unwrap_or(Align::ONE));
                self.unit = Some(unit);
                placement
            }
        }
    }

    fn finish(&mut self, record: &mut Progress) {
        record.pad_tail();
        if record.end == Bits::ZERO {
            let roomy = record.required_align.is_some_and(|required| required.bytes() >= EMPTY_RECORD.bytes());
            record.end = if roomy { record.align.value.bits() } else { EMPTY_RECORD.bits() };
        }
    }
}

/// What the attributes of a member and its type ask for. A record with an attribute of its own requires its whole
/// alignment, even if the attribute asked for less (corpus: ms-required-align).
fn required_alignment(field: &Field) -> Option<Align> {
    let of_type = field.shape.align;
    field.align.max(of_type.explicit.then_some(of_type.value)).max(field.shape.required_align)
}

/// A typedef cannot lower an alignment, since packing applies to that of the bare type.
fn alignment(frame: &Frame, field: &Field, required: Option<Align>) -> (Align, Rule) {
    let natural = field.shape.bare_align.value;
    let packed = if field.packed { Align::ONE } else { natural.capped(frame.pack) };
    match required.filter(|&required| required > packed) {
        Some(required) if field.packed || frame.pack.is_some_and(|pack| pack < required) => {
            (required, Rule::RequiredAlign)
        }
        Some(required) if field.align == Some(required) => (required, Rule::MemberAttribute),
        Some(required) => (required, Rule::TypeAttribute),
        None if field.packed => (packed, Rule::Packed),
        None if packed < natural => (packed, Rule::PackCap),
        None => (packed, Rule::Natural),
    }
}
