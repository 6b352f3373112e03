//! Microsoft's rules, as Clang implements them for `*-windows-msvc`.
//!
//! A bit-field takes a whole storage unit of its type, and shares it only with the next ones whose types have the same
//! size. An alignment that an attribute asks for is *required*: no packing lowers it, here or in any outer record.

use super::field::{Builder, Field, Frame, Progress, Ruling, Spot};
use super::{Coverage, Rule};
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
    pub fn place(open: Option<Self>, record: &mut Progress, field: &Field, width: Bits, align: Align) -> (Self, Spot) {
        let size = field.shape.size;
        let rule = match open {
            Some(unit) if unit.size == size && unit.next + width <= record.end => {
                return (Self { size, next: unit.next + width }, Spot::new(unit.next, None, Rule::UnitShared));
            }
            Some(unit) if unit.size == size => Rule::UnitFull,
            Some(_) => Rule::UnitSizeChanged,
            None => Rule::UnitStarted,
        };
        let offset = record.end.align_up(align);
        record.end = offset + size.bits();
        (Self { size, next: offset + width }, Spot::new(offset, Some(align), rule))
    }
}

#[derive(Default)]
pub(super) struct Microsoft {
    unit: Option<OpenUnit>,
}

impl Builder for Microsoft {
    #[inline(always)]
    fn place(&mut self, frame: &Frame, record: &mut Progress, field: &Field) -> Spot {
        let open = self.unit.take();
        let required = required_alignment(field);
        let Ruling { align, rule } = alignment(frame, field, required);
        let size = field.shape.size;
        match field.width {
            None => {
                record.required_align = record.required_align.max(required);
                record.raise(align);
                let offset = record.next(frame).align_up(align);
                record.reach(offset + size.bits());
                Spot::new(offset, Some(align), rule)
            }
            Some(Bits::ZERO) if open.is_none() => Spot::new(record.next(frame), None, Rule::ZeroWidthIgnored),
            // A bit-field gives a union its type's size, but no alignment (corpus: ms-union-bit-field).
            Some(width) if frame.is_union => {
                self.unit = (width > Bits::ZERO).then_some(OpenUnit { size, next: width });
                record.reach(size.bits());
                Spot::new(Bits::ZERO, None, Rule::UnitStarted)
            }
            Some(Bits::ZERO) => {
                record.raise(align);
                record.end = record.end.align_up(align);
                Spot::new(record.end, Some(align), Rule::ZeroWidth)
            }
            Some(width) => {
                let (unit, spot) = OpenUnit::place(open, record, field, width, align);
                record.raise(spot.align.unwrap_or(Align::ONE));
                self.unit = Some(unit);
                spot
            }
        }
    }

    fn finish(&mut self, frame: &Frame, record: &mut Progress, coverage: &mut Coverage) {
        record.align.explicit = frame.align.is_some();
        record.pad_tail(coverage);
        if record.end == Bits::ZERO {
            coverage.note(Rule::EmptyRecord);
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
fn alignment(frame: &Frame, field: &Field, required: Option<Align>) -> Ruling {
    let packed = Ruling::natural(field.shape.bare_align.value).at_most(frame.pack, Rule::PackCap).unless(
        field.packed,
        Align::ONE,
        Rule::Packed,
    );
    let required = required.unwrap_or(Align::ONE);
    let raises = required > packed.align;
    packed
        .unless(raises, required, Rule::TypeAttribute)
        .unless(raises & (field.align == Some(required)), required, Rule::MemberAttribute)
        .unless(raises & (field.packed | (frame.pack < required)), required, Rule::RequiredAlign)
}
