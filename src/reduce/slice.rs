//! Cuts a unit down to some of its definitions and what they need.

use std::mem::discriminant;

use rustc_hash::{FxHashMap as HashMap, FxHashSet as HashSet};

use crate::ctype::{
    Event, Location, Member, Name, PackAction, PackArgument, Pragma, PragmaKind, Record, RecordKind, Scalar, Subject,
    Type, Typedef, Unit,
};

/// The type that an event defines.
fn defined(event: &Event) -> Option<Type> {
    match *event {
        Event::Open(id) | Event::Close(id) => Some(id.into()),
        Event::Enum(id) => Some(id.into()),
        Event::Typedef(id) => Some(id.into()),
        Event::Pragma(_) => None,
    }
}

fn is_definition(ty: &Type) -> bool {
    matches!(ty, Type::Record(_) | Type::Enum(_) | Type::Typedef(_))
}

/// The types that are written in the definition of `definition`.
fn written<'a>(unit: &'a Unit, definition: &Type) -> Vec<&'a Type> {
    match *definition {
        Type::Record(id) => unit[id].members.iter().map(|member| &member.ty).collect(),
        Type::Enum(id) => unit[id].fixed.iter().collect(),
        Type::Typedef(id) => vec![&unit[id].ty],
        _ => Vec::new(),
    }
}

pub(super) fn definitions(unit: &Unit) -> impl Iterator<Item = Type> {
    unit.events.iter().filter(|event| !matches!(event, Event::Open(_))).filter_map(defined)
}

/// The definitions that no later one mentions.
pub(super) fn roots(unit: &Unit) -> Vec<Type> {
    let mut unmentioned = HashSet::default();
    for definition in definitions(unit) {
        for ty in written(unit, &definition) {
            unmentioned.remove(ty.base());
        }
        unmentioned.insert(definition);
    }
    definitions(unit).filter(|definition| unmentioned.contains(definition)).collect()
}

/// A unit of its own with `subject`, the types that it holds, and the pragmas before its end.
///
/// What its pointers point at is left out, since in a real header that leads everywhere.
pub fn slice(unit: &Unit, subject: Subject) -> Unit {
    let mut sliced = slice_all(unit, &[subject]);
    // A typedef can change a record's alignment, which shows only in a record that holds it.
    if let Some(&Event::Typedef(id)) = sliced.events.last()
        && !sliced[id].attributes.is_empty()
    {
        let members = [Member::new("lead", Scalar::Char), Member::new("value", id)];
        sliced.define_record(Record::new(RecordKind::Struct, &format!("{}_holder", sliced[id].name), members));
    }
    sliced
}

/// As [`slice()`], for several subjects in one unit.
pub fn slice_all(unit: &Unit, subjects: &[Subject]) -> Unit {
    Copier::new(unit, false).copy(&subjects.iter().map(|subject| subject.ty()).collect::<Vec<_>>())
}

/// Drops the pragmas that no compiler could let reach a definition: those after the last one, a push and its pop with
/// nothing but settings between them, and those that a later one overrides before the next definition.
fn without_idle_pragmas<'a>(events: impl Iterator<Item = &'a Event>) -> Vec<&'a Event> {
    let (mut kept, mut pending) = (Vec::new(), Vec::<&Event>::new());
    // The most values that any compiler can have on its pack stack: now, and at the last definition.
    let (mut depth, mut kept_depth) = (0usize, 0);
    for event in events {
        let Some(kind) = pragma(event) else {
            kept.extend(pending.drain(..).chain([event]));
            kept_depth = depth;
            continue;
        };
        let overrides = match pack(event) {
            Some((PackAction::Push, _)) => {
                depth += 1;
                false
            }
            Some((PackAction::Pop, [])) => {
                depth = depth.saturating_sub(1);
                if let Some(push) = pending.iter().rposition(|event| !matches!(pack(event), Some((PackAction::Set, _))))
                    && let Some((PackAction::Push, [] | [PackArgument::Number(1 | 2 | 4 | 8 | 16)])) =
                        pack(pending[push])
                {
                    pending.truncate(push);
                    continue;
                }
                false
            }
            Some((action, arguments)) => action == PackAction::Set && arguments.is_empty() && depth + kept_depth == 0,
            None => true,
        };
        if overrides {
            pending.retain(|earlier| pragma(earlier).map(discriminant) != Some(discriminant(kind)));
        }
        pending.push(event);
    }
    kept
}

fn pragma(event: &Event) -> Option<&PragmaKind> {
    if let Event::Pragma(pragma) = event { Some(&pragma.kind) } else { None }
}

fn pack(event: &Event) -> Option<(PackAction, &[PackArgument])> {
    if let PragmaKind::Pack(action, arguments) = pragma(event)? { Some((*action, arguments)) } else { None }
}

/// `roots` and all that they mention, with every pragma.
pub(super) fn keep(unit: &Unit, roots: &[Type]) -> Unit {
    Copier::new(unit, true).copy(roots)
}

struct Copier<'a> {
    from: &'a Unit,
    /// Whether what pointers point at, and every pragma, is kept too.
    keep_all: bool,
    to: Unit,
    tags: HashSet<Name>,
    /// Each definition that is kept, and what it has become.
    copies: HashMap<Type, Type>,
}

impl<'a> Copier<'a> {
    fn new(from: &'a Unit, keep_all: bool) -> Self {
        let tags = from
            .records
            .iter()
            .filter_map(|record| record.tag.clone())
            .filter(|tag| tag.starts_with("untagged"))
            .collect();
        Self { from, keep_all, to: Unit::default(), tags, copies: HashMap::default() }
    }

    /// The definitions that `roots` need, and those of them that are anonymous members.
    fn closure(&self, roots: &[Type]) -> (HashSet<Type>, HashSet<Type>) {
        let (mut needed, mut anonymous, mut waiting) = (HashSet::default(), HashSet::default(), roots.to_vec());
        let held = |ty: &&Type| self.keep_all || !ty.layers().any(|layer| matches!(layer, Type::Pointer(_)));
        while let Some(definition) = waiting.pop() {
            if !is_definition(&definition) || !needed.insert(definition.clone()) {
                continue;
            }
            waiting.extend(written(self.from, &definition).into_iter().filter(held).map(|ty| ty.base().clone()));
            if let Type::Record(id) = definition {
                let members = self.from[id].members.iter().filter(|member| member.is_anonymous());
                anonymous.extend(members.map(|member| member.ty.base().clone()));
            }
        }
        (needed, anonymous)
    }

    fn copy(mut self, roots: &[Type]) -> Unit {
        let (needed, anonymous) = self.closure(roots);
        // Ids follow the order of the text, so that equal texts are equal units.
        let kept = |event: &&Event| defined(event).is_none_or(|definition| needed.contains(&definition));
        let events = self.from.events.iter().filter(kept);
        let events = if self.keep_all { events.collect() } else { without_idle_pragmas(events) };
        let events = events.into_iter().map(|event| self.copy_event(event, &anonymous)).collect();
        let (mut to, copies) = (Unit { events, ..self.to }, self.copies);
        let members = to.records.iter_mut().flat_map(|record| &mut record.members).map(|member| &mut member.ty);
        let typedefs = to.typedefs.iter_mut().map(|typedef| &mut typedef.ty);
        let fixed = to.enums.iter_mut().filter_map(|definition| definition.fixed.as_mut());
        for ty in members.chain(typedefs).chain(fixed) {
            relink(ty, &copies, self.keep_all);
        }
        to
    }

    fn copy_event(&mut self, event: &Event, anonymous: &HashSet<Type>) -> Event {
        let location = Location::default();
        let (copy, event_copy): (Type, _) = match *event {
            Event::Pragma(ref pragma) => return Event::Pragma(Pragma { location, ..Pragma::clone(pragma) }.into()),
            Event::Close(id) => {
                let Type::Record(copy) = self.copies[&id.into()] else { unreachable!("a record's copy is a record") };
                return Event::Close(copy);
            }
            Event::Open(id) => {
                let mut record = Record { location, ..self.from[id].clone() };
                record.members.iter_mut().for_each(|member| member.location = location);
                // With a tag it is probed, as any record that is not anonymous should be.
                if record.tag.is_none() && !anonymous.contains(&id.into()) {
                    let mut tags = (id.index()..).map(|number| Name::from(format!("untagged{number}")));
                    record.tag = tags.find(|tag| self.tags.insert(tag.clone()));
                }
                let copy = self.to.declare_record(record);
                (copy.into(), Event::Open(copy))
            }
            Event::Enum(id) => {
                let copy = self.to.declare_enum(self.from[id].clone());
                (copy.into(), Event::Enum(copy))
            }
            Event::Typedef(id) => {
                let copy = self.to.declare_typedef(Typedef { location, ..self.from[id].clone() });
                (copy.into(), Event::Typedef(copy))
            }
        };
        self.copies.extend(defined(event).map(|original| (original, copy)));
        event_copy
    }
}

/// Makes `ty` refer to the copies. A pointer to what was not copied points at `void`.
fn relink(ty: &mut Type, copies: &HashMap<Type, Type>, keep_all: bool) {
    let is_lost = |base: &Type| is_definition(base) && !(keep_all && copies.contains_key(base));
    match ty {
        Type::Pointer(pointee) if is_lost(pointee.base()) => **pointee = Type::Void,
        _ if is_definition(ty) => *ty = copies.get(ty).cloned().unwrap_or(Type::Void),
        _ => ty.inner_mut().into_iter().for_each(|inner| relink(inner, copies, keep_all)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::abi::Catalog;
    use crate::generate::{Dialect, generate};
    use crate::header::Header;
    use crate::model::Layouts;
    use crate::syntax::Printer;

    #[test]
    fn a_slice_keeps_its_layout_and_few_of_the_earlier_pragmas() {
        for target in ["i686-gcc", "i686-clang"] {
            let (abi, mut text) = (Catalog::built_in().target(target).unwrap().abi(), String::new());
            let dialect = Dialect::imagined(&abi);
            for index in 0..200 {
                Printer::new(&generate(1, index, &dialect), &format!("_{index}"), &mut text).isolated_unit();
            }
            let header = Header::parse("cases.h", text.as_bytes(), &abi).unwrap();
            let (unit, model) = (&header.unit, header.layouts());
            for subject in unit.subjects().filter(|subject| subject.typedef.is_none()) {
                let sliced = slice(unit, subject);
                let copy = sliced.subjects().find(|copy| copy.name(&sliced) == subject.name(unit)).unwrap();
                assert_eq!(Layouts::of(&sliced, &abi).predict(&sliced, copy).ok(), model.predict(unit, subject).ok());
                assert!(sliced.pragmas().count() < unit.pragmas().count() / 10);
            }
        }
    }
}
