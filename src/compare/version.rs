//! One version of some headers on one target: all that its translation units define, each definition once.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;

use super::origin::{Origin, abbreviations};
use super::{Element, RecordSnapshot, Snapshot};

/// The types of one version. A name may have several definitions, as when two files each have a `struct state`.
#[derive(Clone, Debug, Default)]
pub struct Version {
    /// Their layouts.
    pub snapshot: Snapshot,
    /// Their names.
    pub definitions: Vec<Definition>,
}

/// What a name stands for in some files.
#[derive(Clone, Debug)]
pub struct Definition {
    /// The name of a record, an enum or a typedef.
    pub name: String,
    /// What it stands for.
    pub meaning: Meaning,
    /// Where it stands for that. A [baseline](Version::into_baseline) says so only where that tells definitions apart.
    pub origins: Vec<Origin>,
}

/// What a name stands for.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Meaning {
    /// The record with this index in [`Snapshot::records`]. If that has another name, this one is an alias.
    Record(usize),
    /// The enum with this index in [`Snapshot::enums`].
    Enum(usize),
    /// The record with this name, which is not defined there.
    Incomplete(String),
    /// Any other type, as C spells it. A lock has no spelling.
    Other(String),
}

/// Numbers values in the order in which they first come.
#[derive(Debug)]
pub struct Numbering<T>(HashMap<T, usize>);

impl<T> Default for Numbering<T> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

impl<T: Eq + Hash> Numbering<T> {
    /// The number of `value`, which is the next one if it is new.
    pub fn number(&mut self, value: T) -> usize {
        let next = self.0.len();
        *self.0.entry(value).or_insert(next)
    }

    /// The values, each at the index of its number.
    pub fn into_values(self) -> Vec<T> {
        let mut values = Vec::from_iter(self.0);
        values.sort_unstable_by_key(|&(_, number)| number);
        values.into_iter().map(|(value, _)| value).collect()
    }
}

/// `record`, given the new index of each nested record and each enum.
fn renumbered(mut record: RecordSnapshot, nested: &[usize], enums: &[usize]) -> RecordSnapshot {
    for ty in record.members.iter_mut().flat_map(|member| &mut member.ty) {
        match &mut ty.element {
            Element::Record(index) => *index = nested[*index],
            Element::Scalar(scalar) => scalar.enumeration = scalar.enumeration.map(|index| enums[index]),
            Element::Unknown => {}
        }
    }
    record
}

impl Version {
    /// All that some `units` of one target have. In each, a nested record must come before those that hold it.
    pub fn join(units: impl IntoIterator<Item = Self>) -> Self {
        let (mut records, mut nested, mut enums) = (Numbering::default(), Numbering::default(), Numbering::default());
        let (mut names, mut all_origins, mut byte_order) = (Numbering::default(), Vec::new(), None);
        for Self { snapshot: mut unit, definitions } in units {
            if *byte_order.get_or_insert(unit.byte_order) != unit.byte_order {
                let members = unit.records.iter_mut().chain(&mut unit.nested).flat_map(|record| &mut record.members);
                members.for_each(|member| member.reversed = !member.reversed);
            }
            let new_enums = Vec::from_iter(unit.enums.into_iter().map(|it| enums.number(it)));
            let mut new_nested = Vec::new();
            for record in unit.nested {
                new_nested.push(nested.number(renumbered(record, &new_nested, &new_enums)));
            }
            let new_records =
                unit.records.into_iter().map(|it| records.number(renumbered(it, &new_nested, &new_enums)));
            let new_records = Vec::from_iter(new_records);
            for Definition { name, meaning, origins } in definitions {
                let meaning = match meaning {
                    Meaning::Record(index) => Meaning::Record(new_records[index]),
                    Meaning::Enum(index) => Meaning::Enum(new_enums[index]),
                    other => other,
                };
                let number = names.number((name, meaning));
                all_origins.resize_with(all_origins.len().max(number + 1), Vec::new);
                all_origins[number].extend(origins);
            }
        }
        let definition = |((name, meaning), origins)| Definition { name, meaning, origins: Origin::merged(origins) };
        let (records, nested, enums) = (records.into_values(), nested.into_values(), enums.into_values());
        Self {
            snapshot: Snapshot { byte_order: byte_order.unwrap_or_default(), records, nested, enums },
            definitions: names.into_values().into_iter().zip(all_origins).map(definition).collect(),
        }
    }

    /// This version with as little of its origins as a later one needs, so that most moves of a file change nothing.
    ///
    /// A definition keeps its files if it is private or shares a name with another, and its units if both are in one
    /// file. Each path is cut to the end that no other has. A typedef of another type stays only if its name is a
    /// record's elsewhere, to tell where that was so all along.
    #[must_use]
    pub fn into_baseline(mut self) -> Self {
        let records = HashSet::<_>::from_iter(self.record_names().map(str::to_owned));
        self.definitions.retain(|it| matches!(it.meaning, Meaning::Enum(_)) || records.contains(&it.name));
        let mut counts = HashMap::<(&str, Option<&str>), usize>::new();
        for definition in &self.definitions {
            for name in self.names_of(definition) {
                let files = definition.origins.iter().map(|origin| Some(&*origin.file));
                files.chain([None]).for_each(|file| *counts.entry((name, file)).or_default() += 1);
            }
        }
        let mut needed = Vec::new();
        for definition in &self.definitions {
            let is_shared = |file| self.names_of(definition).any(|name| counts[&(name, file)] > 1);
            let is_needed = is_shared(None) || definition.origins.iter().any(Origin::is_private);
            let origins = definition.origins.iter().filter(|_| is_needed).map(|Origin { file, units }| Origin {
                file: file.clone(),
                units: if is_shared(Some(file)) { units.clone() } else { Vec::new() },
            });
            needed.push(Vec::from_iter(origins));
        }
        let paths = needed.iter().flatten().flat_map(|origin| origin.units.iter().chain([&origin.file]));
        let short = abbreviations(paths.map(|path| &**path));
        for (definition, origins) in self.definitions.iter_mut().zip(&needed) {
            let abbreviated = |Origin { file, units }: &Origin| Origin {
                file: short[&**file].into(),
                units: units.iter().map(|unit| short[&**unit].into()).collect(),
            };
            definition.origins = origins.iter().map(abbreviated).collect();
        }
        self
    }

    /// The name of a definition, and those of its constants.
    fn names_of<'a>(&'a self, definition: &'a Definition) -> impl Iterator<Item = &'a str> {
        let constants = match definition.meaning {
            Meaning::Enum(index) => &*self.snapshot.enums[index].constants,
            _ => &[],
        };
        constants.iter().map(|(name, _)| &**name).chain([&*definition.name])
    }

    /// The record that a definition stands for, if it stands for one.
    pub fn record(&self, definition: &Definition) -> Option<&RecordSnapshot> {
        if let Meaning::Record(index) = definition.meaning { Some(&self.snapshot.records[index]) } else { None }
    }

    /// The name of the record for which a definition is only another name.
    pub fn aliased(&self, definition: &Definition) -> Option<&str> {
        self.record(definition).map(|record| &*record.name).filter(|&name| name != definition.name)
    }

    /// The names of its records, and their aliases.
    pub fn record_names(&self) -> impl Iterator<Item = &str> {
        self.definitions.iter().filter(|it| self.record(it).is_some()).map(|it| &*it.name)
    }

    /// Keeps the records whose names are `wanted`, and the enums that those hold.
    pub fn keep_only(&mut self, wanted: impl Fn(&str) -> bool) {
        let Snapshot { records, nested, .. } = &self.snapshot;
        let named = self.definitions.iter().filter(|it| wanted(&it.name)).filter_map(|it| self.record(it));
        let mut waiting = Vec::from_iter(named);
        let names: HashSet<_> = waiting.iter().map(|record| &record.name).collect();
        let (mut met, mut enums) = (HashSet::new(), HashSet::new());
        while let Some(record) = waiting.pop() {
            for member in &record.members {
                waiting.extend(member.nested().filter(|&index| met.insert(index)).map(|index| &nested[index]));
                enums.extend(member.ty.as_ref().and_then(|ty| ty.scalar()?.enumeration));
            }
        }
        let is_kept = |Definition { name, meaning, .. }: &Definition| match *meaning {
            Meaning::Record(index) => wanted(name) || records[index].name == *name && names.contains(name),
            Meaning::Enum(index) => enums.contains(&index),
            Meaning::Incomplete(_) | Meaning::Other(_) => wanted(name),
        };
        self.definitions = self.definitions.iter().filter(|it| is_kept(it)).cloned().collect();
    }
}
