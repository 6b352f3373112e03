//! Lays out one record: reads its attributes, chooses the rule family and gives it the members.

use std::ops::Range;

use super::declaration::{Resolver, alignment, repeat};
use super::field::{Builder, Field, Frame, Placement, Progress};
use super::gnu_ms_struct::GnuMsStruct;
use super::llvm_ms_struct::LlvmMsStruct;
use super::microsoft::Microsoft;
use super::pragmas::InForce;
use super::register::Register;
use super::shape::{Kind, Shape, object_size};
use super::system_v::SystemV;
use super::{Fault, LayoutError, Pack, Rule};
use crate::abi::{Abi, Brace, MsStructRules, RecordRules};
use crate::ctype::{Align, Attribute, Bits, ByteOrder, Record, RecordKind, Size};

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

    /// Places `fields`, and gives the record's extent with its tail padding.
    fn place(&self, fields: &[Field], placed: impl FnMut(Placement)) -> Progress {
        match self.family {
            RuleFamily::SystemV => self.place_with(SystemV, fields, placed),
            RuleFamily::GnuMsStruct => self.place_with(GnuMsStruct::default(), fields, placed),
            RuleFamily::LlvmMsStruct => self.place_with(LlvmMsStruct::default(), fields, placed),
            RuleFamily::Microsoft => self.place_with(Microsoft::default(), fields, placed),
        }
    }

    fn place_with(&self, mut builder: impl Builder, fields: &[Field], mut placed: impl FnMut(Placement)) -> Progress {
        let mut record = Progress::start(&self.frame);
        for field in fields {
            placed(builder.place(&self.frame, &mut record, field));
        }
        builder.finish(&mut record);
        if self.family == RuleFamily::Microsoft {
            record.align.explicit = self.frame.align.is_some();
        }
        record
    }
}

/// Lays out `record`, and appends its members' placements. `fields` is scratch space.
pub(super) fn lay_out(
    record: &Record,
    [open, close]: [&InForce; 2],
    resolver: &mut Resolver,
    fields: &mut Vec<Field>,
    placements: &mut Vec<Placement>,
) -> Result<RecordLayout, LayoutError> {
    let abi = resolver.abi;
    let heading = Heading::read(record.kind, &record.attributes, open, close, abi);
    fields.clear();
    for (index, member) in record.members.iter().enumerate() {
        let blame = |error: LayoutError| error.blaming(member.name.as_ref(), member.location);
        let field = resolver.field(member, heading.frame.packed).map_err(blame)?;
        if field.shape.kind == Kind::Flexible && !heading.frame.is_union && index + 1 < record.members.len() {
            return Err(blame(Fault::Invalid("a flexible array must be the last member").into()));
        }
        if heading.family == RuleFamily::LlvmMsStruct
            && field.width.is_some()
            && !field.shape.size.bytes().is_power_of_two()
        {
            let reason = "under `ms_struct` the compiler gives this bit-field an alignment that is no power of two";
            return Err(blame(Fault::Unmodelled(reason.into()).into()));
        }
        fields.push(field);
    }

    let (first, mut used) = (placements.len(), Bits::ZERO);
    let coverage = &mut *resolver.coverage;
    let progress = heading.place(fields, |placement| {
        coverage.note(placement.rule);
        used = used.max(placement.offset + placement.size);
        placements.push(placement);
    });
    let size = object_size(progress.end, abi)
        .map_err(|fault| LayoutError::from(fault).blaming(record.tag.as_ref(), record.location))?;
    let align = progress.align.value;
    coverage.note_if(progress.end > used.align_up(Align::ONE), Rule::TailPadding);
    coverage.note_if(heading.frame.align == Some(align), Rule::RecordAttribute);
    coverage.note_if(align == abi.min_record_align && align > Align::ONE, Rule::MinRecordAlign);
    coverage.note_if(heading.family == RuleFamily::Microsoft && used == Bits::ZERO, Rule::EmptyRecord);
    coverage.note_if(heading.byte_order != abi.byte_order, Rule::StorageOrder);

    Ok(RecordLayout {
        size,
        align,
        family: heading.family,
        pack: heading.pack,
        byte_order: heading.byte_order,
        has_tag: record.tag.is_some(),
        shape: shape(&heading.frame, fields, size, progress),
        placements: first..placements.len(),
    })
}

/// The offset of a member of this shape after one `char`, in a struct with no attribute or pragma.
pub(super) fn member_align(byte: Shape, shape: Shape, abi: &Abi) -> Align {
    let in_force = InForce::initial(abi);
    let heading = Heading::read(RecordKind::Struct, &[], &in_force, &in_force, abi);
    let field = |shape| Field { shape, width: None, named: true, packed: heading.frame.packed, align: None };
    let mut offset = Bits::ZERO;
    heading.place(&[field(byte), field(shape)], |placement| offset = placement.offset);
    Align::covering(Size::from_bytes(offset.byte()))
}

fn shape(frame: &Frame, fields: &[Field], size: Size, progress: Progress) -> Shape {
    let abi = frame.abi;
    let (register, register_align) = register(frame, fields, size);
    let (register, align) = register.at(register_align, progress.align, abi);
    Shape { required_align: progress.required_align, register_align, ..Shape::new(size, align, Kind::Other, register) }
}

/// A struct fits the register of a member that fills it. Any other record fits an integer register of its size.
fn register(frame: &Frame, fields: &[Field], size: Size) -> (Register, Align) {
    let integer = Register::integer(size, frame.abi);
    let (widest_scalar_pair, none) = (Size::from_bytes(32), (Register::Memory, Align::ONE));
    let in_memory =
        |shape: &Shape| shape.kind == Kind::Flexible || (shape.register == Register::Memory && shape.size > Size::ZERO);
    if size > widest_scalar_pair || fields.iter().any(|field| in_memory(&field.shape)) {
        return none;
    }
    let fills = |field: &&Field| field.width.is_none() && field.shape.size == size && field.shape.register.exists();
    match fields.iter().find(fills).filter(|_| !frame.is_union) {
        Some(field) => (field.shape.register, field.shape.register_align),
        None => (integer, Register::align(size, frame.abi)),
    }
}
