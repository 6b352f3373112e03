//! The single steps that might make a case smaller.
//!
//! A step need not be valid C, nor smaller: the search drops what is not smaller, and the test what is not valid.

use std::ops::Range;

use super::slice::{definitions, keep};
use super::{pragma_edits, record_edits, type_edits};
use crate::ctype::{Align, Attribute, EnumId, Mode, RecordId, Size, Type, TypedefId, Unit};

/// A case that is being edited. What its roots no longer need is dropped afterwards.
pub(super) struct Draft {
    unit: Unit,
    roots: Vec<Type>,
}

pub(super) type Edit = Box<dyn Fn(&mut Draft)>;

#[derive(Default)]
pub(super) struct Edits(Vec<Edit>);

impl Edits {
    pub fn add(&mut self, edit: impl Fn(&mut Unit) + 'static) {
        self.0.push(Box::new(move |draft| edit(&mut draft.unit)));
    }
}

/// The case that `edit` makes of `unit`.
pub(super) fn apply(edit: &Edit, unit: &Unit, roots: &[Type]) -> Unit {
    let mut draft = Draft { unit: unit.clone(), roots: roots.to_vec() };
    edit(&mut draft);
    keep(&draft.unit, &draft.roots)
}

/// Every step from `unit`, those that remove the most first.
pub(super) fn all(unit: &Unit, roots: &[Type]) -> Vec<Edit> {
    let mut edits = Edits::default();
    for range in ranges(roots.len()) {
        edits.0.push(Box::new(move |draft| drop(draft.roots.drain(range.clone()))));
    }
    for definition in definitions(unit) {
        edits.0.push(Box::new(move |draft| draft.roots = vec![definition.clone()]));
    }
    pragma_edits::drop_pragmas(unit, &mut edits);
    unit.defined_records().for_each(|id| record_edits::drop_members(unit, id, &mut edits));
    unit.defined_records().for_each(|id| record_edits::simplify(unit, id, &mut edits));
    pragma_edits::simplify(unit, &mut edits);
    for owner in Owner::all(unit) {
        attribute_edits(unit, owner, &mut edits);
        type_edits::simplify(unit, owner, &mut edits);
    }
    edits.0
}

/// All of `0..length`, then its halves, its quarters, and so on down to each index.
pub(super) fn ranges(length: usize) -> impl Iterator<Item = Range<usize>> {
    let sizes = std::iter::successors((length > 0).then_some(length), |&size| (size > 1).then(|| size.div_ceil(2)));
    sizes.flat_map(move |size| (0..length).step_by(size).map(move |start| start..length.min(start + size)))
}

/// Numbers below `number` that are worth trying in its place.
pub(super) fn smaller(number: u64) -> impl Iterator<Item = u64> {
    let powers = (0..number.checked_ilog2().map_or(0, |log| log + 1)).flat_map(|log| [1 << log, (1 << log) + 1]);
    let approaching = (1..8).map(move |shift| number - (number >> shift).max(1).min(number));
    std::iter::once(0).chain(powers).chain(approaching).filter(move |&smaller| smaller < number)
}

/// What has attributes, and perhaps a type.
#[derive(Clone, Copy)]
pub(super) enum Owner {
    Record(RecordId),
    Member(RecordId, usize),
    Enum(EnumId),
    Typedef(TypedefId),
}

impl Owner {
    pub fn all(unit: &Unit) -> Vec<Self> {
        let owners = definitions(unit).flat_map(|definition| match definition {
            Type::Record(id) => {
                (0..unit[id].members.len()).map(|index| Self::Member(id, index)).chain([Self::Record(id)]).collect()
            }
            Type::Enum(id) => vec![Self::Enum(id)],
            Type::Typedef(id) => vec![Self::Typedef(id)],
            _ => Vec::new(),
        });
        owners.collect()
    }

    pub fn read(self, unit: &Unit) -> (Option<&Type>, &[Attribute]) {
        match self {
            Self::Record(id) => (None, &unit[id].attributes),
            Self::Member(id, index) => (Some(&unit[id].members[index].ty), &unit[id].members[index].attributes),
            Self::Enum(id) => (unit[id].fixed.as_ref(), &unit[id].attributes),
            Self::Typedef(id) => (Some(&unit[id].ty), &unit[id].attributes),
        }
    }

    pub fn write(self, unit: &mut Unit) -> (Option<&mut Type>, &mut Vec<Attribute>) {
        match self {
            Self::Record(id) => (None, &mut unit[id].attributes),
            Self::Member(id, index) => {
                let member = &mut unit[id].members[index];
                (Some(&mut member.ty), &mut member.attributes)
            }
            Self::Enum(id) => {
                let definition = &mut unit[id];
                (definition.fixed.as_mut(), &mut definition.attributes)
            }
            Self::Typedef(id) => {
                let typedef = &mut unit[id];
                (Some(&mut typedef.ty), &mut typedef.attributes)
            }
        }
    }
}

fn attribute_edits(unit: &Unit, owner: Owner, edits: &mut Edits) {
    let attributes = owner.read(unit).1;
    for range in ranges(attributes.len()) {
        edits.add(move |unit| drop(owner.write(unit).1.drain(range.clone())));
    }
    for (index, attribute) in attributes.iter().enumerate() {
        for simpler in simpler_attributes(*attribute) {
            edits.add(move |unit| owner.write(unit).1[index] = simpler);
        }
    }
}

pub(super) fn simpler_attributes(attribute: Attribute) -> Vec<Attribute> {
    let up_to = |most: u64| smaller(most).chain([most]).filter_map(Align::from_bytes);
    match attribute {
        Attribute::Aligned(align) => up_to(align.bytes()).map(Attribute::Aligned).collect(),
        Attribute::AlignedMost => up_to(16).map(Attribute::Aligned).collect(),
        Attribute::Alignas(align) => {
            up_to(align.bytes()).flat_map(|n| [Attribute::Aligned(n), Attribute::Alignas(n)]).collect()
        }
        Attribute::DeclspecAlign(align) => {
            up_to(align.bytes()).flat_map(|n| [Attribute::Aligned(n), Attribute::DeclspecAlign(n)]).collect()
        }
        Attribute::VectorSize(size) => {
            up_to(size.bytes()).map(|n| Attribute::VectorSize(Size::from_bytes(n.bytes()))).collect()
        }
        Attribute::Mode(mode) => Mode::ALL[..mode as usize].iter().copied().map(Attribute::Mode).collect(),
        _ => Vec::new(),
    }
}
