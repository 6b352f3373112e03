//! GCC's imitation of Microsoft's bit-fields: `ms_struct`, `-mms-bitfields` and MinGW.
//!
//! Bit-fields whose types have one size share a storage unit while they fit. Anything else starts after the whole
//! unit. Unlike under Microsoft's own rules, `#pragma pack` caps every alignment, and a union has no units.

use super::Rule;
use super::field::{Builder, Field, Frame, Placement, Progress, aligned};
use super::system_v::{align_in_window, own_alignment, plain_alignment, whole_integer};
use crate::ctype::{Align, Bits, Size};

/// The storage unit that the last member, a bit-field, is in.
#[derive(Clone, Copy)]
struct Unit {
    size: Size,
    end: Bits,
}

#[derive(Default)]
pub(super) struct GnuMsStruct {
    unit: Option<Unit>,
}

impl Builder for GnuMsStruct {
    fn place(&mut self, frame: &Frame, record: &mut Progress, field: &Field) -> Placement {
        let next = record.next(frame);
        let open = self.unit.take().filter(|_| !frame.is_union);
        let of_type = if field.packed { Align::ONE } else { field.shape.align.value.capped(frame.pack) };
        let (own, plain_rule) = match field.width {
            None => {
                let (align, rule) = plain_alignment(frame, field);
                record.align.explicit |= align.explicit;
                (Some(align.value), if of_type > align.value { Rule::Natural } else { rule })
            }
            Some(width) => {
                record.align.explicit |= field.align.is_some();
                (own_alignment(frame, field, whole_integer(frame, field, width, next)), Rule::UnitStarted)
            }
        };

        // A zero-width bit-field that ends a unit aligns the record even if it is packed (corpus: ms-pack-zero-width).
        match field.width {
            None => record.raise(of_type),
            Some(Bits::ZERO) if open.is_some() => record.raise(field.shape.align.value.capped(frame.pack)),
            Some(width) if width > Bits::ZERO && !field.packed => record.raise(of_type),
            Some(_) => return self.position(frame, record, field, open, own, of_type, plain_rule),
        }
        record.raise(own.unwrap_or(Align::ONE));
        self.position(frame, record, field, open, own, of_type, plain_rule)
    }

    fn finish(&mut self, frame: &Frame, record: &mut Progress) {
        if let Some(unit) = self.unit.filter(|_| !frame.is_union) {
            record.reach(unit.end);
        }
        record.end = record.end.align_up(record.align.value);
    }
}

impl GnuMsStruct {
    #[expect(clippy::too_many_arguments, reason = "the second half of `place`")]
    fn position(
        &mut self,
        frame: &Frame,
        record: &mut Progress,
        field: &Field,
        open: Option<Unit>,
        own: Option<Align>,
        of_type: Align,
        plain_rule: Rule,
    ) -> Placement {
        let next = record.next(frame);
        let same_size = open.filter(|unit| unit.size == field.shape.size);
        if let (Some(unit), Some(width)) = (same_size, field.width)
            && width > Bits::ZERO
            && next + width <= unit.end
        {
            self.unit = Some(unit);
            record.reach(next + width);
            return field.place(next, None, Rule::UnitShared);
        }

        // Whether the member needs its own alignment is decided before the rest of the unit is skipped (corpus:
        // ms-realign).
        let own = own.filter(|&own| !next.is_aligned(own));
        let start = aligned(open.map_or(next, |unit| unit.end), own);
        let (by_type, rule) = match (field.width, open) {
            (None, _) => (true, plain_rule),
            (Some(Bits::ZERO), None) => (false, Rule::ZeroWidthIgnored),
            (Some(Bits::ZERO), Some(_)) => (same_size.is_none(), Rule::ZeroWidth),
            (Some(_), None) => (true, Rule::UnitStarted),
            (Some(_), Some(_)) if same_size.is_some() => (false, Rule::UnitFull),
            (Some(_), Some(_)) => (true, Rule::UnitSizeChanged),
        };
        let offset = if by_type { align_in_window(frame, start, start, of_type) } else { start };
        if field.width > Some(Bits::ZERO) {
            self.unit = Some(Unit { size: field.shape.size, end: offset + field.shape.size.bits() });
        }
        let placement = field.place(offset, own.max(by_type.then_some(of_type)), rule);
        record.reach(offset + placement.size);
        placement
    }
}
