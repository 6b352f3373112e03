//! Groups any number of targets by the layout that they give each record of a header.

use std::collections::{HashMap, HashSet};

use super::diff::differing;
use super::{HeaderLayouts, LaidOut, RecordDiff, diff};
use crate::compare::{Sides, line_up};

/// A record that does not have the same layout on all targets. A target goes by its index.
pub struct Variants<'a> {
    /// The record on each target that has it.
    pub records: Vec<Option<&'a LaidOut>>,
    /// The first target, and those that agree with it.
    pub like_first: Vec<usize>,
    /// The targets of each other layout, and how each differs from the first of all.
    pub others: Vec<Vec<(usize, RecordDiff<'a>)>>,
}

/// Compares each target with the first, and what differs from that with the targets between. It also says how many
/// records it compared.
pub fn variants<'a>(headers: &[&'a HeaderLayouts<'a>]) -> (Vec<Variants<'a>>, usize) {
    let (mut from_first, mut compared) = (vec![HashMap::new()], 0);
    for &header in &headers[1..] {
        let (found, count) = diff([headers[0], header], Sides::Targets, |_| true);
        from_first.push(found.into_iter().map(|record| (record.name(), record)).collect());
        compared = compared.max(count);
    }
    let names: HashSet<_> = from_first.iter().flat_map(HashMap::keys).copied().collect();
    let mut between = HashMap::new();
    let mut differ = |a: usize, b: usize, name: &str| {
        let differing = || differing([headers[a], headers[b]], |name| names.contains(name));
        between.entry([a, b]).or_insert_with(differing).contains(name)
    };

    let named = |header: &&'a HeaderLayouts| header.records.iter().map(|it| (&*it.name, it)).collect();
    let mut all = Vec::new();
    for records in line_up(headers.iter().map(named).collect()) {
        let name = &*records.iter().flatten().next().expect("one target has it").name;
        let mut record = Variants { records, like_first: Vec::new(), others: Vec::new() };
        for (index, header) in headers.iter().enumerate().filter(|_| names.contains(name)) {
            let Some(difference) = from_first[index].remove(name) else {
                // It may have no layout there, which is reported as an error.
                let has_failed = header.errors.iter().any(|error| error.name == name);
                record.like_first.extend((!has_failed).then_some(index));
                continue;
            };
            match record.others.iter_mut().find(|targets| !differ(targets[0].0, index, name)) {
                Some(targets) => targets.push((index, difference)),
                None => record.others.push(vec![(index, difference)]),
            }
        }
        all.extend((!record.others.is_empty()).then_some(record));
    }
    let compared = compared.max(all.len());
    (all, compared)
}
