//! Small records in which rare constructs meet. Chance alone makes each once in thousands of cases, and `sensitivity`
//! shows that some parameter is seen only there.

use super::case::{Case, Class, Made, name};
use super::types::qualified;
use super::{Feature, Features};
use crate::ctype::{
    Align, Attribute, Location, Member, PackAction, PackArgument, PragmaKind, Qualifiers, Record, RecordKind, Scalar,
    Size, Type, Typedef,
};

type Motif = fn(&mut Case) -> Option<Member>;

/// Each makes a member to follow a `char`, with the features that it needs.
const MOTIFS: [(Motif, &[Feature]); 11] = [
    (
        qualified_mode,
        &[Feature::Typedefs, Feature::AlignedTypedefs, Feature::Qualifiers, Feature::Mode, Feature::Arrays],
    ),
    (atomic_bytes, &[Feature::Atomic, Feature::Arrays, Feature::Nesting]),
    (
        whole_bit_field,
        &[Feature::BitFields, Feature::BitFieldTypes, Feature::Typedefs, Feature::AlignedTypedefs, Feature::Nesting],
    ),
    (incomplete_typedef, &[Feature::Typedefs, Feature::AlignedTypedefs, Feature::Nesting, Feature::Flexible]),
    (flexible_scalars, &[Feature::Flexible, Feature::Typedefs, Feature::Mode]),
    (flexible_scalars, &[Feature::Flexible]),
    (requalified_typedef, &[Feature::Typedefs, Feature::AlignedTypedefs, Feature::Qualifiers]),
    (realigned_bit_field, &[Feature::BitFields, Feature::BitFieldTypes, Feature::Typedefs, Feature::AlignedTypedefs]),
    (widened_byte, &[Feature::Mode, Feature::Packed, Feature::Typedefs]),
    (register_beside_vector, &[Feature::Nesting, Feature::Aligned, Feature::Vectors]),
    (aligned_by_bit_field, &[Feature::Nesting, Feature::Aligned, Feature::BitFields, Feature::Pack]),
];

impl Case<'_> {
    /// Appends one motif, if the compiler takes it.
    pub(super) fn motif(&mut self) {
        let (motif, needs) = self.dice.pick(&MOTIFS);
        if needs.iter().all(|&feature| self.allows(feature)) {
            self.features = self
                .dialect
                .features
                .and(Features(self.dice.bits() | self.dice.bits() | Features::from_iter(needs.iter().copied()).0));
            self.insert_at = self.unit.events.len();
            if let Some(member) = motif(self) {
                let attributes = self.record_attributes();
                self.small_struct([Member::new("m0", Scalar::Char), member], attributes);
            }
        }
    }

    fn small_struct(&mut self, members: impl IntoIterator<Item = Member>, attributes: Vec<Attribute>) -> Type {
        let record = Record::new(RecordKind::Struct, &name(b'S', self.unit.records.len()), members);
        self.unit.define_record(Record { attributes, ..record }).into()
    }

    fn small_alignment(&mut self) -> Align {
        Align::covering(Size::from_bytes(1 << self.dice.below(4)))
    }
}

fn last(ty: Type) -> Member {
    Member::new("m1", ty)
}

fn flexible_scalars(case: &mut Case) -> Option<Member> {
    let element = match case.dice.below(3) {
        0 => case.unusual_scalar()?,
        1 if case.has(Feature::ExtraFloats) => case.scalar(Scalar::GnuFloat128).or_else(|| case.floating())?,
        _ => {
            let mut made = case.has(Feature::Typedefs).then(|| case.integer())?;
            let mode = case.mode(&mut made, 1)?;
            case.define_typedef(made, Some(mode))
        }
    };
    case.can_repeat(&element).then(|| last(case.array_of(element, None).ty))
}

/// A typedef that holds a qualifier and an alignment, under another qualifier or in an array.
fn requalified_typedef(case: &mut Case) -> Option<Member> {
    let scalar = if case.uses(Feature::BuiltinTypes, 2) { case.scalar(Scalar::VaList)? } else { case.integer() };
    let mut made = qualified(case.atomic(scalar), true);
    if case.uses(Feature::Arrays, 4) && (!made.atomic || case.allows(Feature::AtomicArrayTypedefs)) {
        made = case.array_of(made, Some(2));
    }
    let typedef = case.define_typedef(made, None);
    let in_array = case.can_repeat(&typedef) && case.uses(Feature::Arrays, 2);
    Some(last(if in_array { case.array_of(typedef, Some(2)) } else { qualified(typedef, false) }.ty))
}

/// An array of an aligned typedef of a qualified type that `mode` has replaced.
fn qualified_mode(case: &mut Case) -> Option<Member> {
    let mut made = qualified(case.integer(), true);
    let mode = case.mode(&mut made, 1)?;
    let align = case.small_alignment().min(made.bounds.grain);
    let name = name(b'T', case.unit.typedefs.len());
    let attributes = vec![mode, Attribute::Aligned(align)];
    let typedef = case.unit.define_typedef(Typedef { name, ty: made.ty, attributes, location: Location::default() });
    Some(last(Type::from(typedef).array(2)))
}

/// A typedef of a flexible array, or of a record that is defined after it.
fn incomplete_typedef(case: &mut Case) -> Option<Member> {
    let member = case.integer();
    let made = if case.dice.one_in(2) {
        case.array_of(member, None)
    } else {
        Made::new(case.small_struct([Member::new("m0", member.ty)], Vec::new()), member.bounds, Class::Other)
    };
    Some(last(case.define_typedef(made, None).ty))
}

fn realigned_bit_field(case: &mut Case) -> Option<Member> {
    let integer = case.integer();
    let Made { ty, bits, .. } = case.define_typedef(integer, None);
    let width = case.width(bits, 8);
    Some(Member { width: Some(width), ..last(ty) })
}

/// A bit-field as wide as its realigned type, at the start of a record.
fn whole_bit_field(case: &mut Case) -> Option<Member> {
    let integer = case.integer();
    let Made { ty, bits, .. } = case.define_typedef(integer, None);
    let attributes = Vec::from_iter(case.has(Feature::GccStruct).then_some(Attribute::GccStruct));
    Some(last(case.small_struct([Member::bit_field("m0", ty, bits)], attributes)))
}

/// An array of records of bytes, which `_Atomic` aligns.
fn atomic_bytes(case: &mut Case) -> Option<Member> {
    let bytes = Type::from(Scalar::Char).array(case.dice.pick(&[2, 3, 4, 8, 16]));
    let record = case.small_struct([Member::new("m0", bytes)], Vec::new());
    let qualifiers = Qualifiers { atomic: true, ..Qualifiers::default() };
    Some(last(Type::Qualified(qualifiers, Box::new(record)).array(2)))
}

/// A `mode` on a type that is aligned to one byte, or by a typedef.
fn widened_byte(case: &mut Case) -> Option<Member> {
    let mut made = case.scalar(Scalar::Char)?;
    if case.dice.one_in(2) {
        made = case.define_typedef(made, None);
    }
    let ty = made.ty.clone();
    let attributes =
        case.dice.one_in(2).then_some(Attribute::Packed).into_iter().chain([case.mode(&mut made, 1)?]).collect();
    Some(Member { attributes, ..last(ty) })
}

/// A record that an attribute aligns to its size, beside a vector that is aligned to more than any register.
fn register_beside_vector(case: &mut Case) -> Option<Member> {
    let align = case.small_alignment();
    let register = case.small_struct([Member::new("m0", Scalar::Char)], vec![Attribute::Aligned(align)]);
    let mut element = Some(case.integer()).filter(|made| made.class == Class::Integer)?;
    let (ty, attributes) = (element.ty.clone(), vec![case.vector_size(&mut element)?]);
    Some(last(case.small_struct([Member::new("m0", register), Member { attributes, ..last(ty) }], Vec::new())))
}

/// A record whose only alignment is that of a bit-field, under a `#pragma pack`.
fn aligned_by_bit_field(case: &mut Case) -> Option<Member> {
    let attributes = vec![Attribute::Aligned(case.alignment())];
    let inner = case.small_struct([Member { attributes, ..Member::bit_field("m0", Scalar::Int, 1) }], Vec::new());
    let value = PackArgument::Number(2 << case.dice.below(4));
    case.unit.push_pragma(PragmaKind::Pack(PackAction::Set, vec![value]));
    Some(last(inner))
}
