//! Lays out one record: reads its attributes, chooses the rule family and gives it the members.

use std::ops::Range;

use super::declaration::{Resolver, alignment, repeat};
use super::draft::Draft;
use super::field::{Builder, Field, Frame, Placement, Progress};
use super::gnu_ms_struct::GnuMsStruct;
use super::llvm_ms_struct::LlvmMsStruct;
use super::microsoft::Microsoft;
use super::pragmas::InForce;
use super::register::{Fit, MemberRegisters};
use super::shape::{Kind, Shape, object_size};
use super::system_v::SystemV;
use super::{LayoutError, Pack, Rule};
use crate::abi::{Abi, MsStructRules, RecordRules};
use crate::ctype::{Align, Attribute, ByteOrder, Record, RecordKind, Size};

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

impl RuleFamily {
    /// The family of a record that does or does not ask for `ms_struct`.
    pub(super) fn of(ms_struct: bool, abi: &Abi) -> Self {
        match abi.ms_struct {
            _ if abi.record_rules == RecordRules::Microsoft => Self::Microsoft,
            MsStructRules::Gnu if ms_struct => Self::GnuMsStruct,
            MsStructRules::Llvm if ms_struct => Self::LlvmMsStruct,
            _ => Self::SystemV,
        }
    }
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
    pub(super) placements: Range<usize>,
}

/// What a record's attributes ask for. They override the pragmas `in_force`.
#[inline(always)]
fn read_heading<'a>(kind: RecordKind, attributes: &[Attribute], in_force: &mut InForce, abi: &'a Abi) -> Frame<'a> {
    let mut frame = Frame {
        abi,
        is_union: kind == RecordKind::Union,
        packed: abi.pack_everything,
        align: None,
        pack: in_force.pack.map_or(Align::MAX, |pack| pack.align),
    };
    let mut asked = None;
    for attribute in attributes {
        match *attribute {
            Attribute::Packed => frame.packed = true,
            Attribute::MsStruct => in_force.family = *asked.get_or_insert(RuleFamily::of(true, abi)),
            Attribute::GccStruct if abi.gcc_struct => {
                in_force.family = *asked.get_or_insert(RuleFamily::of(false, abi))
            }
            Attribute::StorageOrder(order) if abi.storage_order => in_force.byte_order = order,
            _ => frame.align = repeat(frame.align, alignment(attribute, abi), abi),
        }
    }
    frame
}

/// Lays out `record`, and appends its members' placements.
#[inline(always)]
pub(super) fn lay_out(
    record: &Record,
    mut in_force: InForce,
    resolver: Resolver,
    placements: &mut Vec<Placement>,
) -> Result<(RecordLayout, Shape), LayoutError> {
    let (abi, first) = (resolver.abi, placements.len());
    let frame = read_heading(record.kind, &record.attributes, &mut in_force, abi);
    let registers = MemberRegisters::new(abi);
    let mut draft = Draft { frame, progress: Progress::start(&frame), registers, resolver, placements };
    match in_force.family {
        RuleFamily::SystemV => draft.complete(&record.members, SystemV),
        RuleFamily::GnuMsStruct => draft.complete(&record.members, GnuMsStruct::default()),
        RuleFamily::LlvmMsStruct => draft.complete(&record.members, LlvmMsStruct::default()),
        RuleFamily::Microsoft => draft.complete(&record.members, Microsoft::default()),
    }?;
    let Draft { frame, progress, registers, resolver: Resolver { coverage, .. }, placements } = draft;
    let size = object_size(progress.end, abi)
        .map_err(|fault| LayoutError::from(fault).blaming(record.tag.as_ref(), record.location))?;
    let align = progress.align.value;
    coverage.note_if(frame.align == Some(align), Rule::RecordAttribute);
    if abi.min_record_align > Align::ONE {
        coverage.note_if(align == abi.min_record_align, Rule::MinRecordAlign);
    }
    if in_force.byte_order != abi.byte_order {
        coverage.note(Rule::StorageOrder);
    }

    let fit = registers.map_or(Fit::MEMORY, |members| members.of_record(size, frame.is_union, abi));
    let (fit, alignment) = fit.at(progress.align, abi);
    let shape = Shape {
        required_align: progress.required_align,
        fit,
        ..Shape::new(size, alignment, Kind::Other, fit.register)
    };
    let layout = RecordLayout {
        size,
        align,
        family: in_force.family,
        pack: in_force.pack,
        byte_order: in_force.byte_order,
        has_tag: record.tag.is_some(),
        placements: first..placements.len(),
    };
    Ok((layout, shape))
}

/// The offset of a member of this shape after one `char`, in a struct with no attribute or pragma.
pub(super) fn member_align(shape: &Shape, abi: &Abi) -> Align {
    let mut in_force = InForce::initial(abi);
    let frame = read_heading(RecordKind::Struct, &[], &mut in_force, abi);
    let builder: &mut dyn Builder = match in_force.family {
        RuleFamily::SystemV => &mut SystemV,
        RuleFamily::GnuMsStruct => &mut GnuMsStruct::default(),
        RuleFamily::LlvmMsStruct => &mut LlvmMsStruct::default(),
        RuleFamily::Microsoft => &mut Microsoft::default(),
    };
    let mut progress = Progress::start(&frame);
    progress.reach(Size::from_bytes(1).bits());
    let field = Field { shape, width: None, named: true, packed: frame.packed, align: None };
    let offset = builder.place(&frame, &mut progress, &field).offset;
    Align::covering(Size::from_bytes(offset.byte()))
}
