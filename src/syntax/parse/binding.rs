//! Which attributes stay with a type, and which with the declaration that they stand in.

use super::attribute::Attributes;
use super::qualifiers::may_be_qualified;
use super::{Parser, unmodelled};
use crate::ctype::{Attribute, Location, Qualifiers, Type};

/// Whether an attribute puts another type in the place of the one that it is on.
pub fn replaces_type(attribute: &Attribute) -> bool {
    attribute.makes_vector() || matches!(attribute, Attribute::Mode(_) | Attribute::PointerSize(_))
}

pub fn is_aligned(attribute: &Attribute) -> bool {
    matches!(attribute, Attribute::Aligned(_) | Attribute::AlignedMost)
}

pub fn attributed(ty: Type, list: Vec<Attribute>) -> Type {
    if list.is_empty() { ty } else { Type::Attributed(list.into(), Box::new(ty)) }
}

/// The type that a variable or member with these attributes has in an expression.
pub fn in_expression(ty: Type, attributes: Vec<Attribute>) -> Type {
    attributed(ty, attributes.into_iter().filter(replaces_type).collect())
}

impl Parser<'_> {
    /// The type that a cast to `ty` gives. Under GCC, a value does not keep a typedef's alignment.
    pub(super) fn without_type_alignment(&self, mut ty: Type) -> Type {
        while let (Type::Typedef(id), false) = (&ty, self.abi.attributes_declare()) {
            let typedef = &self.unit[*id];
            ty = attributed(typedef.ty.clone(), typedef.attributes.iter().copied().filter(replaces_type).collect());
        }
        ty
    }

    /// `ty` apart from its declaration. Under Clang, attributes after a `*` belong to that, and are lost.
    pub(super) fn without_declared_attributes(&self, mut ty: Type) -> Type {
        let mut next = Some(&mut ty).filter(|_| self.abi.attributes_declare());
        while let Some(layer) = next {
            if let Type::Attributed(list, pointer) = layer
                && matches!(**pointer, Type::Pointer(_))
            {
                *layer = in_expression(std::mem::replace(&mut **pointer, Type::Void), list.to_vec());
            }
            next = layer.inner_mut();
        }
        ty
    }

    /// `ty`, unless it is atomic and of a typedef with `aligned` before and after a `mode` or `vector_size`. GCC looks
    /// for that type among those that it has built, even in function bodies, and may take one with another alignment.
    pub(super) fn unless_realigned_atomic(&self, ty: Type) -> Type {
        let is_atomic = matches!(ty, Type::Atomic(_) | Type::Qualified(Qualifiers { atomic: true, .. }, _));
        let (true, Some(&Type::Typedef(id))) = (is_atomic && self.abi.realigned_atomics_vary, ty.inner()) else {
            return ty;
        };
        let mut rest = self.unit[id].attributes.iter();
        if rest.any(is_aligned) && rest.any(replaces_type) && rest.any(is_aligned) {
            let reason = "this compiler aligns `_Atomic` of a typedef with `aligned` before and after `mode` or \
                          `vector_size` in either of two ways, depending on the code before it";
            return Type::Unmodelled(reason.into());
        }
        ty
    }

    fn is_packed_enum(&self, ty: &Type) -> bool {
        matches!(*self.unit.unwrapped(ty), Type::Enum(id) if self.unit[id].attributes.contains(&Attribute::Packed))
    }

    /// GCC builds such an array anew each time it is qualified, and may keep or lose the alignment.
    fn aligns_qualified_array(&self, ty: &Type, attributes: &Attributes) -> bool {
        !self.abi.attributes_declare()
            && attributes.list.iter().any(is_aligned)
            && matches!(self.unit.unwrapped(ty), Type::Array(..))
            && may_be_qualified(&self.unit, ty)
    }

    /// As [`Self::with_type_attributes`], for the type that a declaration's specifiers name.
    pub(super) fn named_with_attributes(&self, ty: Type, attributes: Attributes) -> Type {
        if self.aligns_qualified_array(&ty, &attributes) {
            return unmodelled("`aligned` on a named array of pointers or qualified elements, outside a typedef,");
        }
        self.with_type_attributes(ty, attributes)
    }

    /// The same for the type name `at`. GCC can give its alignment to later arrays of the same elements.
    pub(super) fn type_name_with_attributes(&mut self, at: Location, ty: Type, attributes: Attributes) -> Type {
        if self.aligns_qualified_array(&ty, &attributes) {
            let place = format!("{}:{}", self.lexer.files.names[at.file as usize], at.line);
            let unknown = unmodelled(format!("the effect of the aligned array type at {place} on what follows"));
            return self.pragmas.lasting.get_or_insert(unknown).clone();
        }
        self.with_type_attributes(ty, attributes)
    }

    /// `ty` with attributes that belong to no declaration. Clang aligns only declarations, and drops `aligned`.
    pub(super) fn with_type_attributes(&self, ty: Type, mut attributes: Attributes) -> Type {
        if self.abi.attributes_declare() {
            attributes.list.retain(Attribute::makes_vector);
        } else if attributes.list.iter().any(is_aligned) {
            // GCC may align it again, if it has seen the type without the attribute.
            if self.unit.is_atomic(&ty) && !matches!(self.unit.unwrapped(&ty), Type::Array(..)) {
                return unmodelled("`aligned` on an atomic type, outside a typedef,");
            }
            // To GCC the two attributes conflict, and the first stays.
            if self.is_packed_enum(&ty) {
                attributes.list.retain(|attribute| !is_aligned(attribute));
            }
        }
        attributes.take_address_space().or(attributes.unmodelled).unwrap_or_else(|| attributed(ty, attributes.list))
    }
}
