//! Gives type expressions and typedefs their shapes.

use super::definitions::Definitions;
use super::shape::{Kind, Shape};
use super::{Coverage, Fault, LayoutError, Rule};
use crate::abi::{Abi, Binding, QualifiedElements, Repeated};
use crate::ctype::{Align, Attribute, Qualifiers, Type, Typedef};

/// The alignment that an attribute asks for.
pub(super) fn alignment(attribute: &Attribute, abi: &Abi) -> Option<Align> {
    match *attribute {
        Attribute::Aligned(align) | Attribute::Alignas(align) => Some(align),
        Attribute::DeclspecAlign(align) if abi.declspec_align => Some(align),
        Attribute::AlignedMost => Some(abi.bare_aligned),
        _ => None,
    }
}

/// The alignment of a type after one more attribute (corpus: repeated-aligned).
pub(super) fn repeat(earlier: Option<Align>, later: Option<Align>, abi: &Abi) -> Option<Align> {
    match abi.repeated_align {
        Repeated::Last => later.or(earlier),
        Repeated::Greatest => later.max(earlier),
    }
}

pub(super) struct Resolver<'a> {
    pub abi: &'a Abi,
    pub definitions: &'a Definitions,
    pub coverage: &'a mut Coverage,
}

impl<'a> Resolver<'a> {
    pub fn shape(&mut self, ty: &Type) -> Result<Shape, LayoutError> {
        self.lend(ty, &mut None).copied()
    }

    /// Most types have a shape that is known already. That of any other is put in `spare`.
    #[inline(always)]
    pub fn lend<'s>(&mut self, ty: &Type, spare: &'s mut Option<Shape>) -> Result<&'s Shape, LayoutError>
    where
        'a: 's,
    {
        match (self.definitions.shape(ty), ty) {
            (Some(shape), _) => Ok(shape),
            (None, Type::Array(element, length)) => self.array(element, *length, spare),
            (None, _) => Ok(spare.insert(self.derive(ty)?)),
        }
    }

    #[inline(never)]
    fn derive(&mut self, ty: &Type) -> Result<Shape, LayoutError> {
        let abi = self.abi;
        Ok(match ty {
            Type::Scalar(_) | Type::Record(_) | Type::Enum(_) | Type::Typedef(_) => {
                return Err(self.definitions.fault(ty));
            }
            Type::Void => return Err(Fault::Incomplete(None).into()),
            Type::Function(_) => return Err(Fault::Invalid("a function has no layout").into()),
            Type::Unmodelled(reason) => return Err(Fault::Unmodelled(reason.clone()).into()),
            Type::BitInt { bits, .. } => Shape::bit_int(*bits, abi),
            Type::Complex(part) => self.shape(&Type::Scalar(*part))?.complex(),
            Type::Pointer(_) => Shape::pointer(abi),
            Type::Atomic(inner) => self.shape(inner)?.atomic(abi, self.coverage),
            Type::Qualified(qualifiers, inner) => self.shape(inner)?.qualified(*qualifiers, abi, self.coverage),
            Type::Array(element, length) => *self.array(element, *length, &mut None)?,
            Type::Attributed(_, inner) if self.binds_to_declaration(inner) => self.shape(inner)?,
            Type::Attributed(attributes, inner) => {
                let plain = self.shape(inner)?;
                let shape = self.with_attributes(plain, attributes, None)?;
                // GCC lays a flexible array out again as a member, which undoes a lower alignment.
                let is_undone = abi.incomplete_typedefs_are_weak
                    && shape.kind == Kind::Flexible
                    && shape.align.value < plain.align.value;
                if is_undone { plain } else { Shape { bare_align: shape.align, ..shape } }
            }
        })
    }

    /// GCC builds an array of the unqualified element and qualifies it afterwards. If the qualifier was inside a
    /// typedef, older versions drop the typedef's alignment with it (corpus: qualified-elements).
    #[inline(never)]
    fn array<'s>(
        &mut self,
        element: &Type,
        length: Option<u64>,
        out: &'s mut Option<Shape>,
    ) -> Result<&'s Shape, LayoutError> {
        let (mut spare, mut qualified) = (None, None);
        let (named, shape) = match element {
            Type::Qualified(added, inner) => {
                let named = self.lend(inner, &mut spare)?;
                (named, &*qualified.insert(named.qualified(*added, self.abi, self.coverage)))
            }
            _ => self.lend(element, &mut spare).map(|shape| (shape, shape))?,
        };
        let align = match self.abi.qualified_elements {
            QualifiedElements::KeepAll => shape.align,
            QualifiedElements::LoseTypedef if named.qualifiers != Qualifiers::default() => named.bare_align,
            _ => named.align,
        };
        Ok(out.insert(shape.array(align, length, self.abi, self.coverage)?))
    }

    fn binds_to_declaration(&self, attributed: &Type) -> bool {
        self.abi.pointer_attributes == Binding::Declaration && matches!(attributed, Type::Pointer(_))
    }

    /// The alignment that attributes after a `*` give the declaration (corpus: pointer-attribute).
    pub fn pointer_alignment(&self, ty: &Type) -> Option<Align> {
        if self.abi.pointer_attributes == Binding::Type {
            return None;
        }
        let declarator = ty.layers().take_while(|layer| !matches!(layer, Type::Atomic(_)));
        let attributes = declarator.filter_map(|layer| match layer {
            Type::Attributed(attributes, inner) if self.binds_to_declaration(inner) => Some(attributes),
            _ => None,
        });
        attributes.flatten().filter_map(|attribute| alignment(attribute, self.abi)).max()
    }

    /// The type that `mode` or `vector_size` puts in the place of `shape`.
    pub fn replaced(&mut self, shape: Shape, attribute: &Attribute) -> Result<Option<Shape>, Fault> {
        match *attribute {
            Attribute::Mode(mode) => shape.with_mode(mode, self.abi).map(Some),
            Attribute::VectorSize(size) => shape.vector(size, self.abi, self.coverage).map(Some),
            _ => Ok(None),
        }
    }

    fn with_attributes(
        &mut self,
        mut shape: Shape,
        list: &[Attribute],
        mut align: Option<Align>,
    ) -> Result<Shape, Fault> {
        let declared = shape.align.value;
        for attribute in list {
            if matches!(attribute, Attribute::StorageOrder(_)) && self.abi.storage_order {
                return Err(Fault::Unmodelled("`scalar_storage_order` on a typedef is not modelled".into()));
            }
            shape = self.replaced(shape, attribute)?.unwrap_or(shape);
            align = align.max(alignment(attribute, self.abi));
            // Where the last counts, each applies at once, and a later `mode` or `vector_size` can undo it.
            if self.abi.repeated_align == Repeated::Last {
                shape = align.take().map_or(shape, |align| shape.aligned(align));
            }
        }
        shape = align.map_or(shape, |align| shape.aligned(align));
        self.coverage.note_if(shape.align.explicit && shape.align.value != declared, Rule::TypedefAligned);
        Ok(shape)
    }

    /// `was_incomplete` says that the type was defined only after the typedef (corpus: incomplete-typedefs).
    #[inline(always)]
    pub fn typedef(&mut self, typedef: &Typedef, was_incomplete: bool) -> Result<Shape, LayoutError> {
        let shape = match self.definitions.shape(&typedef.ty) {
            Some(&shape) if typedef.attributes.is_empty() => shape,
            _ => {
                let shape = self.shape(&typedef.ty)?;
                self.with_attributes(shape, &typedef.attributes, self.pointer_alignment(&typedef.ty))?
            }
        };
        Ok(match shape.kind {
            _ if !self.abi.incomplete_typedefs_are_weak => shape,
            Kind::Flexible => shape.bare(),
            _ if was_incomplete && shape.align.value < shape.bare_align.value => shape.aligned(shape.bare_align.value),
            _ => shape,
        })
    }
}
