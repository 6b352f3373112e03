//! A record whose members are being placed: checks each, gives it to the rule family and keeps its placement.

use super::declaration::Resolver;
use super::field::{Builder, Field, Frame, Placement, Progress};
use super::member::Spares;
use super::register::MemberRegisters;
use super::shape::{Kind, Shape};
use super::{Fault, LayoutError};
use crate::ctype::{Bits, Member};

pub(super) struct Draft<'r, 'a> {
    pub frame: Frame<'a>,
    pub progress: Progress,
    pub registers: Option<MemberRegisters>,
    pub resolver: Resolver<'a>,
    pub placements: &'r mut Vec<Placement>,
}

impl Draft<'_, '_> {
    /// Places `members` and adds the tail padding.
    #[inline(always)]
    pub fn complete(&mut self, members: &[Member], mut builder: impl Builder) -> Result<(), LayoutError> {
        let mut rest = members;
        while let Some(member) = rest.split_off_first() {
            self.add(member, rest, &mut builder)
                .map_err(|error| error.blaming(member.name.as_ref(), member.location))?;
        }
        builder.finish(&self.frame, &mut self.progress, self.resolver.coverage);
        Ok(())
    }

    #[inline(always)]
    fn add(&mut self, member: &Member, later: &[Member], builder: &mut impl Builder) -> Result<(), LayoutError> {
        let mut spares = Spares::default();
        let field = self.resolver.field(member, self.frame.packed, &mut spares)?;
        match member.width {
            None => {
                if field.shape.kind == Kind::Flexible {
                    check_flexible(later, &self.frame)?;
                }
                self.place(&field, builder);
            }
            Some(width) => {
                let named = member.name.is_some();
                check_width(width, named, field.shape)?;
                builder.check_bit_field(&self.frame, field.shape)?;
                self.place(&Field { width: Some(Bits::new(width.into())), named, ..field }, builder);
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn place(&mut self, field: &Field, builder: &mut impl Builder) {
        if let Some(registers) = &mut self.registers {
            registers.add(field);
        }
        let spot = builder.place(&self.frame, &mut self.progress, field);
        self.resolver.coverage.note(spot.rule);
        self.placements.push(field.placed(spot));
    }
}

#[cold]
#[inline(never)]
fn check_flexible(later: &[Member], frame: &Frame) -> Result<(), LayoutError> {
    if later.is_empty() || frame.is_union {
        Ok(())
    } else {
        Err(Fault::Invalid("a flexible array must be the last member").into())
    }
}

#[inline(always)]
fn check_width(width: u32, named: bool, shape: &Shape) -> Result<(), Fault> {
    match shape.kind {
        Kind::Integer(most) if width > most => Err(Fault::TooWide { width, most }),
        Kind::Integer(_) if width < named.into() => Err(Fault::Invalid("a zero-width bit-field cannot have a name")),
        Kind::Integer(_) => Ok(()),
        _ => Err(Fault::Invalid("a bit-field must have an integer or enum type")),
    }
}
