//! The records of a unit that C code can name, and the members that it can reach in them.

use super::{Event, Member, RecordId, Type, TypedefId, Unit};

/// A record under one of its names: what is laid out, probed and compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Subject {
    /// The record.
    pub record: RecordId,
    /// The typedef that names it, or none if its tag does or it is [unnamed](Unit::unnamed).
    pub typedef: Option<TypedefId>,
}

impl From<RecordId> for Subject {
    fn from(record: RecordId) -> Self {
        Self { record, typedef: None }
    }
}

impl Subject {
    /// The type that the name stands for. A typedef can change the record's alignment.
    pub fn ty(self) -> Type {
        self.typedef.map_or(Type::Record(self.record), Type::Typedef)
    }

    /// How C names it at file scope: `struct tag`, `union tag` or the typedef name, or else `__typeof__(…)`.
    pub fn name(self, unit: &Unit) -> String {
        let record = &unit[self.record];
        match (self.typedef, self.expression(unit)) {
            (Some(id), _) => unit[id].name.to_string(),
            (_, Some(expression)) => format!("__typeof__({expression})"),
            _ => format!("{} {}", record.kind.keyword(), record.tag.as_deref().unwrap_or("<anonymous>")),
        }
    }

    /// An expression of its type, if it is [unnamed](Unit::unnamed).
    pub fn expression(self, unit: &Unit) -> Option<&str> {
        unit.unnamed.get(&self.record).map(|expression| &**expression)
    }
}

/// A member that `value.name` reaches.
#[derive(Clone, Copy, Debug)]
pub struct Reached<'a> {
    /// Its name.
    pub name: &'a str,
    /// The member.
    pub member: &'a Member,
}

impl Unit {
    /// Every defined record with a tag, and every typedef name of one without, in the order of the text.
    pub fn subjects(&self) -> impl Iterator<Item = Subject> {
        self.events.iter().filter_map(|event| match *event {
            Event::Close(record) if self[record].tag.is_some() => Some(Subject { record, typedef: None }),
            Event::Typedef(id) => {
                let record = self.record_of(&self[id].ty).filter(|&record| self[record].tag.is_none())?;
                Some(Subject { record, typedef: Some(id) })
            }
            _ => None,
        })
    }

    /// The record whose members `member` brings into its parent, if it is anonymous.
    pub fn anonymous_record(&self, member: &Member) -> Option<RecordId> {
        if member.is_anonymous() { self.record_of(&member.ty) } else { None }
    }

    /// The named members of a record, with those of its anonymous structs and unions, in order.
    pub fn reached(&self, record: RecordId) -> Vec<Reached<'_>> {
        let mut reached = Vec::with_capacity(self[record].members.len());
        self.reach(record, &mut reached);
        reached
    }

    fn reach<'a>(&'a self, record: RecordId, reached: &mut Vec<Reached<'a>>) {
        for member in &self[record].members {
            if let Some(name) = &member.name {
                reached.push(Reached { name, member });
            } else if let Some(inner) = self.anonymous_record(member) {
                self.reach(inner, reached);
            }
        }
    }
}
