//! Clang's imitation of Microsoft's bit-fields on targets that are not Microsoft's: `ms_struct` and MinGW.
//!
//! Storage units are shared as under GCC's, but a unit is aligned to its size whatever its type and `packed` say, and
//! in a union it has its whole size and no alignment (corpus: ms-union-bit-field).

use super::field::{Builder, Field, Frame, Progress, Spot, aligned};
use super::microsoft::OpenUnit;
use super::shape::Shape;
use super::system_v::place_plain;
use super::{Coverage, Fault, Rule};
use crate::ctype::{Align, Bits, Size};

/// Clang counts a unit's bits in a byte, and so forgets a unit of this size at once (corpus: ms-bitint-bits).
const NEVER_SHARED: Size = Size::from_bytes(32);

#[derive(Default)]
pub(super) struct LlvmMsStruct {
    unit: Option<OpenUnit>,
    /// The end of the units that a zero-width bit-field has moved back into.
    least_end: Bits,
}

impl Builder for LlvmMsStruct {
    fn check_bit_field(&self, frame: &Frame, shape: &Shape) -> Result<(), Fault> {
        let size = shape.size.bytes();
        if frame.is_union || size.is_power_of_two() || frame.pack.bytes() < size {
            return Ok(());
        }
        let reason = "under `ms_struct` the compiler gives this bit-field an alignment that is no power of two";
        Err(Fault::Unmodelled(reason.into()))
    }

    fn place(&mut self, frame: &Frame, record: &mut Progress, field: &Field) -> Spot {
        let open = self.unit.take();
        let Some(width) = field.width else {
            return place_scalar_aligned(frame, record, field);
        };
        let size = field.shape.size;
        if frame.is_union {
            record.reach(if width == Bits::ZERO { Align::ONE.bits() } else { size.bits() });
            return Spot::new(Bits::ZERO, None, Rule::UnitStarted);
        }
        let by_size = Align::covering(size);
        if width == Bits::ZERO {
            // It counts from the first free bit of a unit of its own size, and so may not leave it (corpus:
            // ms-pack-zero-width).
            let align = open.map(|_| by_size).max(field.align);
            let next = open.filter(|unit| unit.size == size).map_or(record.end, |unit| unit.next);
            record.raise(align.unwrap_or(Align::ONE));
            let offset = aligned(next, align);
            self.least_end = self.least_end.max(std::mem::replace(&mut record.end, offset));
            return Spot::new(offset, align, if open.is_some() { Rule::ZeroWidth } else { Rule::ZeroWidthIgnored });
        }
        let align = field.align.map_or(by_size, |own| own.max(by_size)).min(frame.pack);
        record.raise(align);
        let (unit, spot) = OpenUnit::place(open, record, field, width, align);
        self.unit = Some(unit).filter(|unit| unit.size < NEVER_SHARED);
        spot
    }

    fn finish(&mut self, _: &Frame, record: &mut Progress, coverage: &mut Coverage) {
        record.reach(self.least_end);
        record.pad_tail(coverage);
    }
}

/// A built-in scalar, or an array of them, is aligned to the scalar's size (corpus: ms-double).
fn place_scalar_aligned(frame: &Frame, record: &mut Progress, field: &Field) -> Spot {
    let mut raised = *field.shape;
    raised.align.value = field.shape.align.value.max(field.shape.scalar_size.unwrap_or(Align::ONE));
    let placed = place_plain(frame, record, &Field { shape: &raised, ..*field });
    record.reach(placed.offset + field.size());
    let by_size = placed.align > Some(field.shape.align.value) && placed.align > field.align;
    Spot::new(placed.offset, placed.align, if by_size { Rule::AlignedToSize } else { placed.rule })
}
