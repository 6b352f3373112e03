//! GCC's imitation of Microsoft's bit-fields: `ms_struct`, `-mms-bitfields` and MinGW.
//!
//! Bit-fields whose types have one size share a storage unit while they fit. Anything else starts after the whole
//! unit. Unlike under Microsoft's own rules, `#pragma pack` caps every alignment, and a union has no units.

use super::field::{Builder, Field, Frame, Progress, Spot, aligned};
use super::system_v::{align_in_window, own_alignment, plain_alignment, whole_integer};
use super::{Coverage, Rule};
use crate::ctype::{Align, Bits, Size};

/// The storage unit that the last member, a bit-field, is in.
#[derive(Clone, Copy)]
struct OpenUnit {
    size: Size,
    end: Bits,
}

#[derive(Default)]
pub(super) struct GnuMsStruct {
    unit: Option<OpenUnit>,
    after_bit_field: bool,
}

impl Builder for GnuMsStruct {
    fn place(&mut self, frame: &Frame, record: &mut Progress, field: &Field) -> Spot {
        let (next, open) = (record.next(frame), self.unit.take());
        let after_bit_field = std::mem::replace(&mut self.after_bit_field, field.width.is_some());
        let (own, plain_rule) = align_record(frame, record, field, open.is_some());
        let same_size = open.filter(|unit| unit.size == field.shape.size);
        if let (Some(unit), Some(width)) = (same_size, field.width)
            && width > Bits::ZERO
            && next + width <= unit.end
        {
            self.unit = Some(unit);
            record.reach(next + width);
            return Spot::new(next, None, Rule::UnitShared);
        }

        // Whether the member needs its own alignment is decided before the rest of the unit is skipped (corpus:
        // ms-realign).
        let start = aligned(open.map_or(next, |unit| unit.end), own.filter(|&own| !next.is_aligned(own)));
        let (by_type, rule) = match (field.width, open) {
            (None, _) => (true, plain_rule),
            (Some(Bits::ZERO), None) => (false, Rule::ZeroWidthIgnored),
            (Some(Bits::ZERO), Some(_)) => (same_size.is_none(), Rule::ZeroWidth),
            (Some(_), None) => (true, Rule::UnitStarted),
            (Some(_), Some(_)) if same_size.is_some() => (false, Rule::UnitFull),
            (Some(_), Some(_)) => (true, Rule::UnitSizeChanged),
        };
        let of_type = by_type.then(|| type_alignment(frame, field));
        let anchor = if after_bit_field || own >= frame.window() { start } else { next };
        let offset = of_type.map_or(start, |align| align_in_window(frame, anchor, start, align));
        if field.width > Some(Bits::ZERO) && !frame.is_union {
            self.unit = Some(OpenUnit { size: field.shape.size, end: offset + field.shape.size.bits() });
        }
        let spot = Spot::new(offset, own.max(of_type), rule);
        record.reach(offset + field.size());
        spot
    }

    fn finish(&mut self, _: &Frame, record: &mut Progress, coverage: &mut Coverage) {
        self.unit.iter().for_each(|unit| record.reach(unit.end));
        record.pad_tail(coverage);
    }
}

/// The ABI's cap on members does not apply to it (corpus: ms-double).
fn type_alignment(frame: &Frame, field: &Field) -> Align {
    if field.packed { Align::ONE } else { field.shape.align.value.min(frame.pack) }
}

/// Raises the record's alignment for a member. It gives the alignment that the member has apart from its type's, and
/// the rule that places it if it is plain.
fn align_record(frame: &Frame, record: &mut Progress, field: &Field, ends_unit: bool) -> (Option<Align>, Rule) {
    let Some(width) = field.width else {
        let (own, rule) = plain_alignment(frame, field);
        record.align.explicit |= own.explicit;
        record.raise(own.value.max(type_alignment(frame, field)));
        return (Some(own.value), if rule == Rule::MemberCap { Rule::Natural } else { rule });
    };
    let own = own_alignment(frame, field, whole_integer(frame, field, width, record.next(frame)));
    record.align.explicit |= field.align.is_some();
    // A zero-width bit-field that ends a unit aligns the record even if it is packed (corpus: ms-pack-zero-width).
    let aligns_record = if width == Bits::ZERO { ends_unit } else { !field.packed };
    if aligns_record {
        record.raise(field.shape.align.value.min(frame.pack).max(own.unwrap_or(Align::ONE)));
    }
    (own, Rule::UnitStarted)
}
