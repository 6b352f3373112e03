//! Gives type expressions their shapes, and applies the attributes of typedefs and members.

use super::field::Field;
use super::layouts::Definitions;
use super::shape::{Kind, Shape};
use super::{Coverage, Fault, LayoutError, Rule};
use crate::abi::{Abi, AnonymousAttributes, Binding, QualifiedElements, Repeated};
use crate::ctype::{Align, Attribute, Bits, Member, Qualifiers, Type, Typedef};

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
        let abi = self.abi;
        Ok(match ty {
            Type::Scalar(scalar) => {
                self.definitions.known(ty, abi).copied().ok_or(Fault::MissingType(scalar.spelling()))?
            }
            Type::Void => return Err(Fault::Incomplete(None).into()),
            Type::Function(_) => return Err(Fault::Invalid("a function has no layout").into()),
            Type::Unmodelled(reason) => return Err(Fault::Unmodelled(reason.clone()).into()),
            Type::BitInt { bits, .. } => Shape::bit_int(*bits, abi),
            Type::Complex(part) => self.shape(&Type::Scalar(*part))?.complex(),
            Type::Pointer(_) => Shape::pointer(abi),
            Type::Record(id) => self.definitions.record(*id)?.shape,
            Type::Enum(id) => self.definitions.enumeration(*id)?,
            Type::Typedef(id) => self.definitions.typedef(*id)?,
            Type::Atomic(inner) => self.shape(inner)?.atomic(abi, self.coverage),
            Type::Qualified(qualifiers, inner) => self.shape(inner)?.qualified(*qualifiers, abi, self.coverage),
            Type::Array(element, length) => self.array(element, *length)?,
            Type::Attributed(_, inner) if self.binds_to_declaration(inner) => self.shape(inner)?,
            Type::Attributed(attributes, inner) => {
                let shape = self.shape(inner)?;
                let shape = self.with_attributes(shape, attributes, None)?;
                Shape { bare_align: shape.align, ..shape }
            }
        })
    }

    /// GCC builds an array of the unqualified element and qualifies it afterwards. If the qualifier was inside a
    /// typedef, older versions drop the typedef's alignment with it (corpus: qualified-elements).
    fn array(&mut self, element: &Type, length: Option<u64>) -> Result<Shape, LayoutError> {
        let (named, shape) = match element {
            Type::Qualified(qualifiers, inner) => {
                self.shape(inner).map(|named| (named, named.qualified(*qualifiers, self.abi, self.coverage)))?
            }
            _ => self.shape(element).map(|shape| (shape, shape))?,
        };
        let align = match self.abi.qualified_elements {
            QualifiedElements::KeepAll => shape.align,
            QualifiedElements::LoseTypedef if named.qualifiers != Qualifiers::default() => named.bare_align,
            _ => named.align,
        };
        Ok(shape.array(align, length, self.abi, self.coverage)?)
    }

    fn binds_to_declaration(&self, attributed: &Type) -> bool {
        self.abi.pointer_attributes == Binding::Declaration && matches!(attributed, Type::Pointer(_))
    }

    /// The alignment that attributes after a `*` give the declaration (corpus: pointer-attribute).
    fn pointer_alignment(&self, ty: &Type) -> Option<Align> {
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
    fn replaced(&mut self, shape: Shape, attribute: &Attribute) -> Result<Option<Shape>, Fault> {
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
    pub fn typedef(&mut self, typedef: &Typedef, was_incomplete: bool) -> Result<Shape, LayoutError> {
        let shape = self.shape(&typedef.ty)?;
        let shape = self.with_attributes(shape, &typedef.attributes, self.pointer_alignment(&typedef.ty))?;
        Ok(match shape.kind {
            _ if !self.abi.incomplete_typedefs_are_weak => shape,
            Kind::Flexible => shape.bare(),
            _ if was_incomplete && shape.align.value < shape.bare_align.value => shape.aligned(shape.bare_align.value),
            _ => shape,
        })
    }

    /// Resolves a member. Most have a type whose shape is known already; that of any other is put in `spare`.
    #[inline(always)]
    pub fn field<'s>(
        &mut self,
        member: &Member,
        packed: bool,
        spare: &'s mut Option<Shape>,
    ) -> Result<Field<'s>, LayoutError>
    where
        'a: 's,
    {
        let (width, named) = (member.width.map(|width| Bits::new(width.into())), member.name.is_some());
        let field = match self.definitions.known(&member.ty, self.abi) {
            Some(shape) if member.attributes.is_empty() => Field { shape, width, named, packed, align: None },
            _ => {
                let (shape, packed, align) = self.attributed_member(member, packed)?;
                Field { shape: spare.insert(shape), width, named, packed, align }
            }
        };
        if let Some(width) = member.width {
            match field.shape.kind {
                Kind::Integer(most) if width > most => return Err(Fault::TooWide { width, most }.into()),
                Kind::Integer(_) if width == 0 && field.named => {
                    return Err(Fault::Invalid("a zero-width bit-field cannot have a name").into());
                }
                Kind::Integer(_) => {}
                _ => return Err(Fault::Invalid("a bit-field must have an integer or enum type").into()),
            }
        }
        Ok(field)
    }

    /// Whether an attribute has any effect on a member (corpus: anonymous-attributes).
    fn counts(&self, attribute: &Attribute, member: &Member) -> bool {
        !member.is_anonymous()
            || match (self.abi.anonymous_attributes, member.ty.base()) {
                (AnonymousAttributes::OnlyAlignas, _) => matches!(attribute, Attribute::Alignas(_)),
                (AnonymousAttributes::OnlyUntagged, Type::Record(id)) => {
                    self.definitions.record(*id).is_ok_and(|record| !record.has_tag)
                }
                (AnonymousAttributes::OnlyUntagged, _) => false,
            }
    }

    /// A member's shape, whether it is packed, and the alignment that it asks for.
    fn attributed_member(
        &mut self,
        member: &Member,
        mut packed: bool,
    ) -> Result<(Shape, bool, Option<Align>), LayoutError> {
        let declared = self.shape(&member.ty)?;
        let (mut shape, mut align, mut has_alignas) = (declared, self.pointer_alignment(&member.ty), false);
        for attribute in &member.attributes {
            if !self.counts(attribute, member) {
                continue;
            }
            shape = self.replaced(shape, attribute)?.unwrap_or(shape);
            align = align.max(alignment(attribute, self.abi));
            has_alignas |= matches!(attribute, Attribute::Alignas(_));
            // A later attribute may give the member a type that it would have mattered to (corpus: packed-then-mode).
            let forgotten = self.abi.packed_bytes_forget && member.width.is_none() && shape.align.value == Align::ONE;
            packed |= *attribute == Attribute::Packed && !forgotten;
        }
        // Compilers differ on whether `aligned` can make up for a weak `_Alignas`, so only the sure error is one.
        let least = || declared.alignof(self.abi).min(shape.alignof(self.abi));
        if has_alignas && align < Some(least()) {
            Err(Fault::AlignasLowers(least()).into())
        } else {
            Ok((shape, packed, align))
        }
    }
}
