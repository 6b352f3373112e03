//! What a wrong call is put down to.
//!
//! One fault of a compiler has hundreds of minimal signatures, so a finding's id cannot be a hash of its case. It is a
//! hash of three things that they share: the most unusual type that is passed, how it is passed, and by whom.

use crate::ctype::{Attribute, Member, Prototype, Scalar, Type, Unit};
use crate::reduce::{Construct, Constructs};
use crate::run::results::Evidence;
use crate::source::probe::calls::{WrongCall, element};

macro_rules! kinds {
    ($($variant:ident $name:literal $phrase:literal,)*) => {
        /// What a call passes, the plainest first. A case is of the last kind that it holds.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        enum Kind {
            $($variant,)*
        }

        impl Kind {
            /// Its name in ids, and in a sentence.
            const fn words(self) -> [&'static str; 2] {
                match self { $(Self::$variant => [$name, $phrase],)* }
            }
        }
    };
}

kinds! {
    Scalars "scalars" "ordinary scalars",
    NarrowInteger "narrow-integer" "a narrow integer",
    Struct "struct" "a plain struct",
    MixedStruct "mixed-struct" "a struct of integers and floats",
    Union "union" "a union",
    BitField "bit-field" "a record with a bit-field",
    Complex "complex" "a `_Complex` number",
    Int128 "int128" "a 128-bit integer",
    BitInt "bit-int" "a `_BitInt`",
    OtherFloat "other-float" "a floating type other than `float` and `double`",
    Atomic "atomic" "a record with an atomic member",
    Packed "packed" "a packed record",
    Aligned "aligned" "a type with an alignment attribute",
    VectorMember "vector-member" "a record with a vector",
    Vector "vector" "a vector",
    EmptyMember "empty-member" "a record that holds an empty one",
    ZeroLength "zero-length-array" "a record with an array of length 0",
    Flexible "flexible-array" "a record with a flexible array",
    UnnamedBitField "unnamed-bit-field" "a record with an unnamed bit-field",
    ZeroWidth "zero-width" "a record with a zero-width bit-field",
    OnlyPadding "only-padding" "a record of nothing but unnamed bit-fields",
    Empty "empty" "an empty record",
    Convention "convention" "values under a convention of its own",
}

impl Kind {
    fn of(unit: &Unit, prototype: &Prototype) -> Self {
        let members = unit.records.iter().flat_map(|record| &record.members).map(|member| &member.ty);
        let types = members.chain(unit.typedefs.iter().map(|typedef| &typedef.ty)).chain(prototype.types());
        let layers = types.flat_map(|ty| ty.layers().take_while(|layer| !matches!(layer, Type::Pointer(_))));
        (Constructs::of(unit).iter().map(Self::of_construct))
            .chain(layers.map(Self::of_scalar))
            .chain(prototype.types().map(|ty| Self::of_passed(unit, ty)))
            .chain((!prototype.convention.is_empty()).then_some(Self::Convention))
            .fold(Self::Scalars, Self::max)
    }

    fn of_construct(construct: Construct) -> Self {
        match construct {
            Construct::Union => Self::Union,
            Construct::BitField => Self::BitField,
            Construct::Atomic => Self::Atomic,
            Construct::Packed | Construct::Pack => Self::Packed,
            Construct::AlignedMember | Construct::AlignedRecord | Construct::AlignedTypedef => Self::Aligned,
            Construct::Vector => Self::VectorMember,
            Construct::EmptyRecord => Self::EmptyMember,
            Construct::ZeroLength => Self::ZeroLength,
            Construct::Flexible => Self::Flexible,
            Construct::UnnamedBitField => Self::UnnamedBitField,
            Construct::ZeroWidth => Self::ZeroWidth,
            _ => Self::Scalars,
        }
    }

    /// Calls tell apart some types that are one construct to layouts.
    fn of_scalar(ty: &Type) -> Self {
        match ty {
            Type::Scalar(Scalar::Int128 | Scalar::UnsignedInt128) => Self::Int128,
            Type::Scalar(Scalar::Float | Scalar::Double) => Self::Scalars,
            Type::Scalar(scalar) if scalar.is_floating() => Self::OtherFloat,
            Type::Complex(_) => Self::Complex,
            Type::BitInt { .. } => Self::BitInt,
            Type::Attributed(attributes, _) if attributes.iter().any(Attribute::makes_vector) => Self::VectorMember,
            _ => Self::Scalars,
        }
    }

    /// That of an argument or result as a whole.
    fn of_passed(unit: &Unit, ty: &Type) -> Self {
        let is_float = |member: &Member| matches!(member.ty.base(), Type::Scalar(scalar) if scalar.is_floating());
        match element(unit, ty, &[]) {
            (_, Some(_)) => Self::Vector,
            _ if holds(unit, ty, &is_float) && holds(unit, ty, &|member| !is_float(member)) => Self::MixedStruct,
            (Type::Record(_), _) if holds(unit, ty, &|member| member.name.is_some()) => Self::Struct,
            (Type::Record(_), _) if holds(unit, ty, &|member| member.width != Some(0)) => Self::OnlyPadding,
            (Type::Record(_), _) => Self::Empty,
            (&Type::Scalar(scalar), _) if scalar < Scalar::Long || scalar == Scalar::Bool => Self::NarrowInteger,
            (Type::Enum(_), _) => Self::NarrowInteger,
            _ => Self::Scalars,
        }
    }
}

/// Whether an object of a record type holds, at any depth, a scalar member or bit-field that `is_wanted`.
fn holds(unit: &Unit, ty: &Type, is_wanted: &impl Fn(&Member) -> bool) -> bool {
    let members = unit.record_of(ty).map_or(&[][..], |id| &unit[id].members);
    members.iter().any(|member| {
        let mut ty = &member.ty;
        while let Type::Array(element, Some(1..)) = unit.unwrapped(ty) {
            ty = element;
        }
        match unit.unwrapped(ty) {
            Type::Array(..) => false,
            Type::Record(_) => holds(unit, ty, is_wanted),
            _ => is_wanted(member),
        }
    })
}

/// How a type is passed, the plainest way first. A minimal case has a result or a `...` only if it needs one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, derive_more::Display)]
#[display(rename_all = "lowercase")]
enum Role {
    Argument,
    Result,
    Variadic,
}

/// What a case passes, and how. Left alone, a reducer drifts from one fault to another that is easier to show, such as
/// that of an empty record. So a case may only be simplified to one whose shape is the same, or less.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Shape(Kind, Role);

impl Shape {
    pub fn of(case: &Unit) -> Self {
        let Some(prototype) = &case.prototype else { return Self(Kind::Scalars, Role::Argument) };
        let role = match (prototype.named, prototype.result()) {
            (Some(_), _) => Role::Variadic,
            (_, Some(_)) => Role::Result,
            _ => Role::Argument,
        };
        Self(Kind::of(case, prototype), role)
    }

    /// Whether the two pass the same kind of type.
    pub fn has_kind_of(self, other: Self) -> bool {
        self.0 == other.0
    }
}

/// What a wrong call passes, how, and the side that disagrees with itself on it, if one does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Cause {
    kind: Kind,
    /// Only a plain kind has one. A compiler that misjudges an unusual type does so in every role, but some seldom show it.
    role: Option<Role>,
    lone_side: Option<usize>,
}

impl Cause {
    pub fn of(case: &Unit, wrong: &WrongCall) -> Self {
        let (Shape(kind, role), lone_side) = (Shape::of(case), wrong.pairing().lone_side());
        // A compiler that passes a union as one of its members loses bytes of the others, whatever leaves a gap in it.
        let is_of_union = lone_side.is_some() && role != Role::Variadic && Constructs::of(case).has(Construct::Union);
        let kind = if is_of_union { Kind::Union } else { kind };
        Self { kind, role: (kind < Kind::Union).then_some(role), lone_side }
    }

    /// `evidence`, with what the id of its finding is a hash of. Known-findings files store ids, so this must not change.
    pub fn mark(self, evidence: Evidence) -> Evidence {
        let sides = self.lone_side.map_or("between the two", |side| ["within the target", "within the other"][side]);
        let role = self.role.map(|role| format!(": {role}")).unwrap_or_default();
        let constructs = vec![self.kind.words()[0].into()];
        Evidence { symptom: Some(format!("call {sides}{role}")), constructs, ..evidence }
    }

    /// How a sentence about `case`, which has this cause, starts.
    pub fn circumstance(self, case: &Unit) -> String {
        let role = match Shape::of(case).1 {
            Role::Argument => "as an argument",
            Role::Result => "as the result",
            Role::Variadic => "for `...`",
        };
        format!("{} {role}", self.kind.words()[1])
    }
}
