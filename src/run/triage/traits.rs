//! What a case holds, in fine detail, for telling with no compiler which cases will hit a known failure.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::mem::discriminant;

use rustc_hash::FxHashSet;

use crate::ctype::{Attribute, Event, Member, PackArgument, PragmaKind, Type, Unit};

/// A set of traits, each both in general ("a bit-field") and in particular ("a `short` of 3 bits").
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Traits(FxHashSet<u64>);

impl Traits {
    pub fn of(unit: &Unit) -> Self {
        let mut traits = Self::default();
        let mut depth = 0u32;
        for event in &unit.events {
            depth -= u32::from(matches!(event, Event::Close(_)));
            traits.note(discriminant(event));
            traits.note_if(depth > 0, ("nested", discriminant(event)));
            match event {
                Event::Open(_) => depth += 1,
                Event::Close(id) => {
                    let record = &unit[*id];
                    traits.note(record.kind.keyword());
                    traits.note_if(record.members.is_empty(), "empty");
                    traits.attributes("record", &record.attributes);
                    for (index, member) in record.members.iter().enumerate() {
                        traits.note(("members", index));
                        traits.member(member);
                    }
                }
                Event::Enum(id) => {
                    for constant in &unit[*id].enumerators {
                        traits.note_if(constant.value < 0, "negative");
                        traits.note_if(constant.value >> 32 > 0, "wide");
                    }
                    traits.note_if(unit[*id].fixed.is_some(), "fixed");
                    traits.attributes("enum", &unit[*id].attributes);
                }
                Event::Typedef(id) => {
                    traits.ty(&unit[*id].ty);
                    traits.attributes("typedef", &unit[*id].attributes);
                }
                Event::Pragma(pragma) => {
                    traits.note_if(pragma.operator, "operator");
                    traits.pragma(&pragma.kind);
                }
            }
        }
        if let Some(prototype) = &unit.prototype {
            traits.note_if(prototype.is_optimized, "optimized");
            traits.note_if(prototype.named.is_some(), "variadic");
            traits.note_if(prototype.result().is_some(), "result");
            (0..prototype.arguments.len()).for_each(|index| traits.note(("arguments", index)));
            prototype.types().for_each(|ty| traits.ty(ty));
        }
        traits
    }

    /// Whether `other` holds every detail that this does.
    pub fn is_in(&self, other: &Self) -> bool {
        self.0.is_subset(&other.0)
    }

    pub fn and(&self, other: &Self) -> Self {
        Self(&self.0 & &other.0)
    }

    fn note(&mut self, detail: impl Hash) {
        self.0.insert(BuildHasherDefault::<DefaultHasher>::new().hash_one(detail));
    }

    fn note_if(&mut self, present: bool, detail: impl Hash) {
        if present {
            self.note(detail);
        }
    }

    fn member(&mut self, member: &Member) {
        self.note_if(member.name.is_none(), ("unnamed", member.width.is_some()));
        self.ty(&member.ty);
        self.attributes(if member.width.is_some() { "bit-field" } else { "member" }, &member.attributes);
        if let Some(width) = member.width {
            let base = base_name(member.ty.base());
            self.note("bit-field");
            self.note(("bit-field", base));
            self.note(("width", width));
            self.note(("width", width, base));
            (0..=width.checked_ilog2().unwrap_or(0)).for_each(|log| self.note_if(width > 1 << log, ("wider", log)));
        }
    }

    fn ty(&mut self, ty: &Type) {
        self.note(base_name(ty.base()));
        for layer in ty.layers() {
            self.note(discriminant(layer));
            self.note_if(layer.inner().is_some(), (discriminant(layer), layer.inner().map(discriminant)));
            match layer {
                Type::Scalar(scalar) => self.note_if(scalar.spelling().contains("signed"), scalar),
                Type::Array(_, length) => self.note(("length", length)),
                Type::Qualified(qualifiers, _) => self.note(qualifiers),
                Type::Attributed(attributes, _) => self.attributes("pointer", attributes),
                _ => {}
            }
        }
    }

    fn attributes(&mut self, owner: &str, attributes: &[Attribute]) {
        for attribute in attributes {
            self.note(discriminant(attribute));
            self.note((owner, discriminant(attribute)));
            self.note(("attribute", attribute));
        }
    }

    fn pragma(&mut self, kind: &PragmaKind) {
        self.note(discriminant(kind));
        self.note_if(matches!(kind, PragmaKind::Align(_)), kind);
        if let PragmaKind::Pack(action, arguments) = kind {
            self.note(("action", action));
            self.note((action, Vec::from_iter(arguments.iter().map(discriminant))));
            if let [PackArgument::Number(value)] = arguments[..] {
                self.note((action, "only", value));
            }
            for argument in arguments {
                self.note(discriminant(argument));
                self.note_if(matches!(argument, PackArgument::Number(_)), (action, argument));
            }
        }
    }
}

/// A scalar's name without its sign, which seldom matters.
fn base_name(base: &Type) -> &'static str {
    match base {
        Type::Scalar(scalar) | Type::Complex(scalar) => {
            match scalar.spelling().trim_start_matches("unsigned").trim_start_matches("signed").trim() {
                "" => "int",
                name => name,
            }
        }
        Type::Enum(_) => "enum",
        _ => "other",
    }
}
