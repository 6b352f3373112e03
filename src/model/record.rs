//! Lays out one record: reads its attributes, chooses the rule family and gives it the members.

use std::ops::Range;

use super::declaration::{Resolver, alignment, repeat};
use super::field::{Builder, Field, Frame, Placement, Progress};
use super::gnu_ms_struct::GnuMsStruct;
use super::llvm_ms_struct::{self, LlvmMsStruct};
use super::microsoft::Microsoft;
use super::pragmas::InForce;
use super::register::MemberRegisters;
use super::shape::{Kind, Shape, object_size};
use super::system_v::SystemV;
use super::{Fault, LayoutError, Pack, Rule};
use crate::abi::{Abi, Brace, MsStructRules, RecordRules};
use crate::ctype::{Align, Attribute, Bits, ByteOrder, Member, Record, RecordKind, Size};

/// The set of rules that laid a record out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RuleFamily {
    /// System V's, or a variation such as the AAPCS.
    SystemV,
    /// GCC's `ms_struct`.
    GnuMsStruct,
    /// Clang's `ms_struct`.
    LlvmMsStruct,
    /// Microsoft's.
    Microsoft,
}

/// The layout of a record as a whole. [`Layouts::placements`](super::Layouts::placements) has its members.
#[derive(Clone, Debug)]
pub struct RecordLayout {
    /// `sizeof`
    pub size: Size,
    /// The alignment that its size is a multiple of. `_Alignof` may say less: see [`Measure`](super::Measure).
    pub align: Align,
    /// The rules that applied.
    pub family: RuleFamily,
    /// The `#pragma pack` that applied.
    pub pack: Option<Pack>,
    /// The byte order of its scalars.
    pub byte_order: ByteOrder,
    pub(super) has_tag: bool,
    pub(super) shape: Shape,
    pub(super) placements: Range<usize>,
}

/// What a record's attributes and the pragmas around it ask for.
struct Heading<'a> {
    frame: Frame<'a>,
    family: RuleFamily,
    pack: Option<Pack>,
    byte_order: ByteOrder,
}

impl<'a> Heading<'a> {
    fn read(kind: RecordKind, attributes: &[Attribute], open: &InForce, close: &InForce, abi: &'a Abi) -> Self {
        let pack = if abi.pack_read_at == Brace::Open { open.pack } else { close.pack };
        let mut frame = Frame {
            abi,
            is_union: kind == RecordKind::Union,
            packed: abi.pack_everything,
            pack: pack.map(|pack| pack.align),
            align: None,
        };
        let (mut ms_struct, mut byte_order) = (None, close.byte_order);
        for attribute in attributes {
            match *attribute {
                Attribute::Packed => frame.packed = true,
                Attribute::MsStruct => ms_struct = ms_struct.or(Some(true)),
                Attribute::GccStruct if abi.gcc_struct => ms_struct = ms_struct.or(Some(false)),
                Attribute::StorageOrder(order) => byte_order = Some(order),
                _ => frame.align = repeat(frame.align, alignment(attribute, abi), abi),
            }
        }
        let ms_struct = ms_struct.unwrap_or(open.ms_struct || abi.record_rules == RecordRules::MsStruct);
        let family = match abi.ms_struct {
            _ if abi.record_rules == RecordRules::Microsoft => RuleFamily::Microsoft,
            MsStructRules::Gnu if ms_struct => RuleFamily::GnuMsStruct,
            MsStructRules::Llvm if ms_struct => RuleFamily::LlvmMsStruct,
            _ => RuleFamily::SystemV,
        };
        Self { frame, family, pack, byte_order: byte_order.filter(|_| abi.storage_order).unwrap_or(abi.byte_order) }
    }

    /// Gives `members` the family's builder, and then adds the tail padding.
    #[inline]
    fn build(&self, members: &mut impl Members) -> Result<Progress, LayoutError> {
        let mut record = match self.family {
            RuleFamily::SystemV => self.build_with(SystemV, members),
            RuleFamily::GnuMsStruct => self.build_with(GnuMsStruct::default(), members),
            RuleFamily::LlvmMsStruct => self.build_with(LlvmMsStruct::default(), members),
            RuleFamily::Microsoft => self.build_with(Microsoft::default(), members),
        }?;
        if self.family == RuleFamily::Microsoft {
            record.align.explicit = self.frame.align.is_some();
        }
        Ok(record)
    }

    #[inline]
    fn build_with(&self, mut builder: impl Builder, members: &mut impl Members) -> Result<Progress, LayoutError> {
        let mut record = Progress::start(&self.frame);
        members.place_each(self, |field| builder.place(&self.frame, &mut record, field))?;
        builder.finish(&mut record);
        Ok(record)
    }
}

/// The members of one record, and what becomes of their placements.
trait Members {
    fn place_each(&mut self, heading: &Heading, place: impl FnMut(&Field) -> Placement) -> Result<(), LayoutError>;
}

/// The members of a record of the unit.
struct Declared<'r, 'a> {
    members: &'r [Member],
    resolver: &'r mut Resolver<'a>,
    placements: &'r mut Vec<Placement>,
    /// The end of the last bit that a member has.
    used: Bits,
    registers: MemberRegisters,
}

impl Members for Declared<'_, '_> {
    #[inline(always)]
    fn place_each(&mut self, heading: &Heading, mut place: impl FnMut(&Field) -> Placement) -> Result<(), LayoutError> {
        for (index, member) in self.members.iter().enumerate() {
            let blame = |error: LayoutError| error.blaming(member.name.as_ref(), member.location);
            let mut spare = None;
            let field = self.resolver.field(member, heading.frame.packed, &mut spare).map_err(blame)?;
            if field.shape.kind == Kind::Flexible && !heading.frame.is_union && index + 1 < self.members.len() {
                return Err(blame(Fault::Invalid("a flexible array must be the last member").into()));
            }
            if heading.family == RuleFamily::LlvmMsStruct
                && field.width.is_some()
                && !llvm_ms_struct::can_align(&heading.frame, field.shape.size)
            {
                let reason = "under `ms_struct` the compiler gives this bit-field an alignment that is no power of two";
                return Err(blame(Fault::Unmodelled(reason.into()).into()));
            }
            let placement = place(&field);
            self.resolver.coverage.note(placement.rule);
            self.used = self.used.max(placement.offset + placement.size);
            self.registers.add(&field);
            self.placements.push(placement);
        }
        Ok(())
    }
}

/// A `char` and then one other member, whose offset is wanted.
struct AfterByte {
    shapes: [Shape; 2],
    offset: Bits,
}

impl Members for AfterByte {
    fn place_each(&mut self, heading: &Heading, mut place: impl FnMut(&Field) -> Placement) -> Result<(), LayoutError> {
        for shape in &self.shapes {
            self.offset =
                place(&Field { shape, width: None, named: true, packed: heading.frame.packed, align: None }).offset;
        }
        Ok(())
    }
}

/// Lays out `record`, and appends its members' placements.
pub(super) fn lay_out(
    record: &Record,
    [open, close]: [&InForce; 2],
    resolver: &mut Resolver,
    placements: &mut Vec<Placement>,
) -> Result<RecordLayout, LayoutError> {
    let abi = resolver.abi;
    let heading = Heading::read(record.kind, &record.attributes, open, close, abi);
    let first = placements.len();
    let mut members = Declared {
        members: &record.members,
        resolver,
        placements,
        used: Bits::ZERO,
        registers: MemberRegisters::default(),
    };
    let progress = heading.build(&mut members)?;
    let (used, registers, coverage) = (members.used, members.registers, &mut *resolver.coverage);
    let size = object_size(progress.end, abi)
        .map_err(|fault| LayoutError::from(fault).blaming(record.tag.as_ref(), record.location))?;
    let align = progress.align.value;
    coverage.note_if(progress.end > used.align_up(Align::ONE), Rule::TailPadding);
    coverage.note_if(heading.frame.align == Some(align), Rule::RecordAttribute);
    coverage.note_if(align == abi.min_record_align && align > Align::ONE, Rule::MinRecordAlign);
    coverage.note_if(heading.family == RuleFamily::Microsoft && used == Bits::ZERO, Rule::EmptyRecord);
    coverage.note_if(heading.byte_order != abi.byte_order, Rule::StorageOrder);

    let (register, register_align) = registers.of_record(size, heading.frame.is_union, abi);
    let (register, alignment) = register.at(register_align, progress.align, abi);
    let shape = Shape::new(size, alignment, Kind::Other, register);
    Ok(RecordLayout {
        size,
        align,
        family: heading.family,
        pack: heading.pack,
        byte_order: heading.byte_order,
        has_tag: record.tag.is_some(),
        shape: Shape { required_align: progress.required_align, register_align, ..shape },
        placements: first..placements.len(),
    })
}

/// The offset of a member of this shape after one `char`, in a struct with no attribute or pragma.
pub(super) fn member_align(byte: Shape, shape: Shape, abi: &Abi) -> Result<Align, LayoutError> {
    let in_force = InForce::initial(abi);
    let heading = Heading::read(RecordKind::Struct, &[], &in_force, &in_force, abi);
    let mut members = AfterByte { shapes: [byte, shape], offset: Bits::ZERO };
    heading.build(&mut members)?;
    Ok(Align::covering(Size::from_bytes(members.offset.byte())))
}
