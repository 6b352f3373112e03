//! Adds, finds and drops the qualifiers of a type, which its typedefs may hide.

use crate::ctype::{AddressSpace, Qualifiers, Type, Unit};

pub fn qualified(ty: Type, qualifiers: Qualifiers) -> Type {
    if qualifiers == Qualifiers::default() { ty } else { Type::Qualified(qualifiers, Box::new(ty)) }
}

/// The qualifiers of `ty` but `_Atomic`, with those of its typedefs.
pub fn qualifiers_of<'a>(unit: &'a Unit, mut ty: &'a Type) -> Qualifiers {
    let mut qualifiers = Qualifiers::default();
    loop {
        ty = match ty {
            Type::Typedef(id) => &unit[*id].ty,
            Type::Attributed(_, inner) => inner,
            Type::Qualified(more, inner) => {
                qualifiers = qualifiers | *more;
                inner
            }
            _ => return Qualifiers { atomic: false, ..qualifiers },
        };
    }
}

/// The address space of `ty` or its elements, which a typedef may hide.
pub fn address_space(unit: &Unit, ty: &Type) -> Option<AddressSpace> {
    qualifiers_of(unit, ty).space.or_else(|| match unit.unwrapped(ty) {
        Type::Array(element, _) => address_space(unit, element),
        _ => None,
    })
}

/// `ty` without its outermost qualifiers, but for those under a typedef that has attributes.
pub fn unqualified(unit: &Unit, mut ty: Type) -> Type {
    loop {
        ty = match ty {
            Type::Qualified(_, inner) => *inner,
            Type::Typedef(id) if unit[id].attributes.is_empty() && is_qualified(unit, &ty) => unit[id].ty.clone(),
            _ => return ty,
        };
    }
}

pub fn is_qualified(unit: &Unit, ty: &Type) -> bool {
    qualifiers_of(unit, ty) != Qualifiers::default()
}

/// Whether `ty`, or its element at any depth, may be qualified. A pointer may be, since some qualifiers are not kept.
pub fn may_be_qualified(unit: &Unit, ty: &Type) -> bool {
    is_qualified(unit, ty)
        || match unit.unwrapped(ty) {
            Type::Array(element, _) => may_be_qualified(unit, element),
            Type::Pointer(_) => true,
            _ => unit.is_atomic(ty),
        }
}
