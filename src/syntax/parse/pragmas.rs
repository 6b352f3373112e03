//! The pragmas that are not modelled, and the types whose layouts they put in doubt.

use rustc_hash::FxHashSet;

use super::{Measures, Parser, unmodelled};
use crate::ctype::{Attribute, Event, Member, RecordId, Scalar, Size, Type};
use crate::syntax::lex::{Effect, Registers};

const OTHER_PROCESSOR: &str = "`#pragma GCC target` can change how this is aligned, which is not modelled; name the \
                               processor with --cflags too, such as -mavx2";
const LESSER_PROCESSOR: &str = "a `#pragma GCC target` that may take registers away can change how this is aligned, \
                                which is not modelled; give the pragma's options with --cflags in its place";

/// A vector that no processor has a register for.
const HUGE_VECTOR: Size = Size::from_bytes(1024);
/// A vector that is aligned alike whether it has a register or not.
const STEADY_VECTOR: Size = Size::from_bytes(16);

/// What the pragmas so far have left in force.
#[derive(Default)]
pub struct Doubts {
    /// What stands for all that follows the first pragma or attribute whose effect on it is unknown.
    pub unknown: Option<Type>,
    /// How many `#pragma options align` have not been reset.
    align_options: usize,
    /// What `#pragma GCC target` has made of the processor, now and at each `push_options`.
    registers: Registers,
    pushed: Vec<Registers>,
    by_more: Changeable,
    by_fewer: Changeable,
}

/// The records and typedefs that a processor can change, among those of the first `events_seen` events.
#[derive(Default)]
struct Changeable {
    types: FxHashSet<Type>,
    events_seen: usize,
}

impl Doubts {
    fn changeable(&mut self) -> &mut Changeable {
        if self.registers == Registers::PerhapsFewer { &mut self.by_fewer } else { &mut self.by_more }
    }

    fn about_processor(&self) -> &'static str {
        if self.registers == Registers::PerhapsFewer { LESSER_PROCESSOR } else { OTHER_PROCESSOR }
    }
}

impl Parser<'_> {
    pub(super) fn obey(&mut self, effect: Effect) {
        let doubts = &mut self.doubts;
        match effect {
            Effect::Modelled(pragma) => self.unit.push_pragma(pragma),
            Effect::AlignOption { resets: false } => doubts.align_options += 1,
            Effect::AlignOption { resets: true } => doubts.align_options = doubts.align_options.saturating_sub(1),
            Effect::Processor(Registers::Same) => doubts.registers = Registers::Same,
            Effect::Processor(registers) => doubts.registers = doubts.registers.max(registers),
            Effect::PushOptions => doubts.pushed.push(doubts.registers),
            Effect::PopOptions => doubts.registers = doubts.pushed.pop().unwrap_or(doubts.registers),
            Effect::Unmodelled(what) => drop(doubts.unknown.get_or_insert_with(|| unmodelled(what))),
        }
    }

    /// What stands for a record that is defined here, if a pragma that is not modelled is in force.
    pub(super) fn unsure_pragma(&self) -> Option<Type> {
        let Doubts { unknown, align_options, .. } = &self.doubts;
        unknown.clone().or_else(|| (*align_options > 0).then(|| unmodelled("`#pragma options align`")))
    }

    /// Takes the layout from a record that ends here, if the processor that a pragma has named can change it.
    pub(super) fn doubt_processor(&mut self, id: RecordId) {
        if self.processor_changes(&id.into())
            && let Some(index) = self.changeable_member(id)
        {
            self.unit[id].members[index].ty = Type::Unmodelled(self.doubts.about_processor().into());
        }
    }

    /// A processor that stays in force also changes the `_Alignof` of the records before its pragma.
    pub(super) fn doubt_last_processor(&mut self) {
        if self.doubts.registers != Registers::Same {
            self.unit.defined_records().collect::<Vec<_>>().into_iter().for_each(|id| self.doubt_processor(id));
        }
    }

    /// The measures of a type whose alignment is asked for.
    pub(super) fn alignments(&mut self, ty: &Type) -> Result<Measures, String> {
        if self.processor_changes(ty) {
            Err(self.doubts.about_processor().into())
        } else {
            self.measurer.measure(&self.unit, ty)
        }
    }

    fn processor_changes(&mut self, ty: &Type) -> bool {
        if self.doubts.registers == Registers::Same {
            return false;
        }
        while let Some(event) = self.unit.events.get(self.doubts.changeable().events_seen) {
            self.doubts.changeable().events_seen += 1;
            let (defined, is_changeable) = match *event {
                Event::Typedef(id) => {
                    let typedef = self.unit[id].clone();
                    (id.into(), self.is_changeable(&typedef.ty, &typedef.attributes))
                }
                Event::Close(id) => (id.into(), self.changeable_member(id).is_some()),
                _ => continue,
            };
            self.doubts.changeable().types.extend(is_changeable.then_some(defined));
        }
        self.is_changeable(ty, &[])
    }

    /// Whether a value of `ty`, declared with `attributes`, holds a vector that may gain or lose a register.
    fn is_changeable(&mut self, ty: &Type, attributes: &[Attribute]) -> bool {
        let has_vector = attributes.iter().any(|attribute| match *attribute {
            Attribute::VectorSize(size) => self.is_capped(size) || self.may_lose_register(size),
            _ => false,
        });
        has_vector
            || match ty {
                Type::Record(_) | Type::Typedef(_) => self.doubts.changeable().types.contains(ty),
                Type::Attributed(attributes, inner) => self.is_changeable(inner, attributes),
                Type::Array(inner, _) | Type::Atomic(inner) | Type::Qualified(_, inner) => {
                    self.is_changeable(inner, &[])
                }
                _ => false,
            }
    }

    fn changeable_member(&mut self, id: RecordId) -> Option<usize> {
        self.unit[id].members.clone().iter().position(|member| self.is_changeable_member(member))
    }

    /// GCC counts a bit-field's offset from a multiple of the widest register, which shows if it is aligned to more.
    fn is_changeable_member(&mut self, member: &Member) -> bool {
        if member.width.is_none() {
            return self.is_changeable(&member.ty, &member.attributes);
        }
        let Ok(of_type) = self.measurer.measure(&self.unit, &member.ty) else { return false };
        let asked = member.attributes.iter().filter_map(|attribute| match *attribute {
            Attribute::Aligned(align) => Some(align),
            _ => None,
        });
        let boundary = Size::from_bytes(asked.fold(of_type.align, Ord::max).bytes());
        self.is_capped(boundary) || (boundary > of_type.size && self.may_lose_register(boundary))
    }

    fn may_lose_register(&mut self, size: Size) -> bool {
        self.doubts.registers == Registers::PerhapsFewer && size != STEADY_VECTOR && self.is_capped(HUGE_VECTOR)
    }

    /// Whether the ABI caps the alignment of a vector of `size` bytes. Only GCC's do, and only GCC has the pragma.
    fn is_capped(&mut self, size: Size) -> bool {
        let vector = Type::Attributed([Attribute::VectorSize(size)].into(), Box::new(Scalar::Char.into()));
        self.measurer.measure(&self.unit, &vector).is_ok_and(|measures| measures.align < measures.preferred_align)
    }
}
