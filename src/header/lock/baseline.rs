//! Compares a new version with what a lock or an older header has.

use std::collections::HashSet;

use super::LockedTarget;
use crate::compare::{Changed, Meaning, Version, changes};
use crate::ctype::{Enum, EnumId, Name, Subject};
use crate::header::{Header, HeaderLayouts, Reading, ReadingError, Selection, name_matches};

/// The old version, on each target.
pub struct Baseline<'a> {
    targets: Vec<LockedTarget>,
    selection: &'a Selection,
    /// The names of its records, and their aliases.
    pub names: HashSet<String>,
}

impl<'a> Baseline<'a> {
    /// Those records of `targets` that match one of `patterns`, or all if there is none. `selection` chooses from the new
    /// version.
    pub fn new(mut targets: Vec<LockedTarget>, patterns: &[String], selection: &'a Selection) -> Self {
        for target in targets.iter_mut().filter(|_| !patterns.is_empty()) {
            target.version.keep_only(|name| patterns.iter().any(|pattern| name_matches(pattern, name)));
        }
        let names = targets.iter().flat_map(|target| target.version.record_names()).map(str::to_owned).collect();
        Self { targets, selection, names }
    }

    /// How many records it has, not counting their aliases.
    pub fn record_count(&self) -> usize {
        let versions = self.targets.iter().map(|target| &target.version);
        let records = versions.flat_map(|version| version.definitions.iter().filter_map(|it| version.record(it)));
        HashSet::<_>::from_iter(records.map(|record| &record.name)).len()
    }

    /// `chosen`, and the other records of `header` that have its names: a definition may move to another file.
    pub fn with_moved(&self, header: &Header, mut chosen: Vec<Subject>) -> Vec<Subject> {
        let taken: HashSet<_> = chosen.iter().copied().collect();
        let others = header.subjects(true, None).into_iter().chain(header.aliases(true));
        chosen.extend(others.filter(|it| !taken.contains(it) && self.names.contains(&it.name(&header.unit))));
        chosen
    }

    /// Drops what [`Baseline::with_moved`] added to the `readings` of one target, if that name is chosen from any of them.
    /// One FILE may include another under other macros, and the baseline does not have that view.
    pub fn drop_unmoved(&self, readings: &mut [Reading]) {
        let chosen = readings.iter().map(|it| HashSet::from_iter(it.header.selected_with_aliases(self.selection)));
        let (chosen, mut names) = (Vec::<HashSet<_>>::from_iter(chosen), HashSet::new());
        for (reading, chosen) in readings.iter().zip(&chosen) {
            names.extend(chosen.iter().map(|subject| subject.name(&reading.header.unit)));
        }
        for (Reading { subjects, header, .. }, chosen) in readings.iter_mut().zip(chosen) {
            subjects.retain(|subject| chosen.contains(subject) || !names.contains(&subject.name(&header.unit)));
        }
    }

    /// The new version on the target with this index, given its `units`, and what changed in it.
    pub fn compare(&self, index: usize, units: &[HeaderLayouts]) -> Result<(LockedTarget, Vec<Changed>), ReadingError> {
        let (old, chosen) =
            (&self.targets[index].version, |it: &Reading| it.header.selected_enums(self.selection, &it.subjects));
        let mut new = LockedTarget::with(units, chosen, &self.names)?;
        // Constants too may have moved to another file.
        let lost = &constant_names(old) - &constant_names(&new.version);
        if !lost.is_empty() {
            new = LockedTarget::with(units, |unit| [chosen(unit), enums_with(unit, &lost)].concat(), &self.names)?;
        }
        let found = changes([old, &new.version]);
        Ok((new, found))
    }
}

fn constant_names(version: &Version) -> HashSet<Name> {
    let enums = version.definitions.iter().filter_map(|definition| match definition.meaning {
        Meaning::Enum(index) => Some(&version.snapshot.enums[index]),
        _ => None,
    });
    enums.flat_map(|it| &it.constants).map(|(name, _)| name.clone()).collect()
}

/// The enums that have one of these `constants`.
fn enums_with(Reading { header, subjects, .. }: &Reading, constants: &HashSet<Name>) -> Vec<EnumId> {
    let has_one = |&id: &EnumId| {
        let Enum { enumerators, unevaluated, .. } = &header.unit[id];
        enumerators.iter().map(|it| &it.name).chain(unevaluated).any(|name| constants.contains(name))
    };
    header.every_enum(subjects).into_iter().filter(has_one).collect()
}
