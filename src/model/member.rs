//! Resolves a member's type and attributes.

use super::declaration::{Resolver, alignment};
use super::field::Field;
use super::shape::Shape;
use super::{Fault, LayoutError};
use crate::abi::AnonymousAttributes;
use crate::ctype::{Align, Attribute, Member, Type};

/// Room for the shapes of a member that no definition has, so that those of the others need no copy.
#[derive(Default)]
pub(super) struct Spares {
    /// That of its type.
    derived: Option<Shape>,
    /// That which `mode` or `vector_size` gives it.
    replaced: Option<Shape>,
}

impl<'a> Resolver<'a> {
    /// A member as if it were no bit-field.
    #[inline(always)]
    pub fn field<'s>(
        &mut self,
        member: &Member,
        packed: bool,
        Spares { derived, replaced }: &'s mut Spares,
    ) -> Result<Field<'s>, LayoutError>
    where
        'a: 's,
    {
        let (shape, align) = match self.definitions.shape(&member.ty) {
            Some(shape) => (shape, None),
            None => (self.lend(&member.ty, derived)?, self.pointer_alignment(&member.ty)),
        };
        let mut field = Field { shape, width: None, named: true, packed, align };
        if !member.attributes.is_empty() {
            self.apply_attributes(member, &mut field, replaced)?;
        }
        Ok(field)
    }

    /// Whether an attribute has any effect on an anonymous member (corpus: anonymous-attributes).
    fn counts_on_anonymous(&self, attribute: &Attribute, member: &Member) -> bool {
        match (self.abi.anonymous_attributes, member.ty.base()) {
            (AnonymousAttributes::OnlyAlignas, _) => matches!(attribute, Attribute::Alignas(_)),
            (AnonymousAttributes::OnlyUntagged, Type::Record(id)) => {
                self.definitions.record(*id).is_ok_and(|record| !record.has_tag)
            }
            (AnonymousAttributes::OnlyUntagged, _) => false,
        }
    }

    #[inline(always)]
    fn apply_attributes<'s>(
        &mut self,
        member: &Member,
        field: &mut Field<'s>,
        replaced: &'s mut Option<Shape>,
    ) -> Result<(), LayoutError> {
        let (abi, declared, mut has_alignas) = (self.abi, field.shape, false);
        for attribute in &member.attributes {
            if member.is_anonymous() && !self.counts_on_anonymous(attribute, member) {
                continue;
            }
            let shape = replaced.as_ref().unwrap_or(declared);
            // A later attribute may give the member a type that it would have mattered to (corpus: packed-then-mode).
            let forgotten = abi.packed_bytes_forget & member.width.is_none() & (shape.align.value == Align::ONE);
            field.packed |= matches!(attribute, Attribute::Packed) & !forgotten;
            field.align = field.align.max(alignment(attribute, abi));
            has_alignas |= matches!(attribute, Attribute::Alignas(_));
            if matches!(attribute, Attribute::Mode(_) | Attribute::VectorSize(_)) {
                *replaced = self.replaced(*shape, attribute)?;
            }
        }
        field.shape = replaced.as_ref().unwrap_or(declared);
        // Compilers differ on whether `aligned` can make up for a weak `_Alignas`, so only the sure error is one.
        let least = || declared.alignof(abi).min(field.shape.alignof(abi));
        if has_alignas && field.align < Some(least()) { Err(Fault::AlignasLowers(least()).into()) } else { Ok(()) }
    }
}
