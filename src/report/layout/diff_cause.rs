//! Finds the parameter that makes two targets differ on a record.

use rustc_hash::FxHashSet;
use serde::Serialize;

use super::diff::{Aspect, Comparison, Difference, stride};
use super::outline::Outline;
use super::{Entry, Sheet};
use crate::abi::Change;
use crate::ctype::{RecordId, Type};

#[derive(Serialize)]
pub(super) struct Cause {
    pub parameter: &'static str,
    /// Each target's line in a targets file.
    pub settings: [String; 2],
}

/// Lays the first target's unit out again under each parameter in which the second differs. A change that makes a
/// whole record agree is its cause; failing that, one that removes its first difference.
pub(super) fn pin_causes([a, b]: [&Sheet; 2], pairs: &[(usize, [&Entry; 2])], found: &mut [Difference]) {
    let mut open = pairs.to_vec();
    for change in a.layouts.abi().changes_to(b.layouts.abi()) {
        if open.is_empty() {
            break;
        }
        let abi = a.layouts.abi().with([&change]);
        let changed = Sheet::new(a.target, &abi, a.unit, []);
        let (touched, mut comparison) = (touched([a, &changed]), Comparison::new([&changed, b]));
        open.retain(|&(index, [old, other])| {
            let Ok(measure) = changed.layouts.measure(&old.subject.ty()) else { return true };
            // Most changes leave most records as they were, which is much quicker to see than to compare them again.
            if measure == old.measure && !touched.contains(&old.subject.record) {
                return true;
            }
            let entry = &Entry { subject: old.subject, name: old.name.clone(), measure };
            let (rest, difference) = (comparison.aspects([entry, other]), &mut found[index]);
            let first = &difference.differences[0];
            let moved_on = rest.first().is_some_and(|next| rank(&changed, entry, next) > rank(a, old, first));
            if rest.is_empty() || (moved_on && difference.cause.is_none()) {
                difference.cause = Some(cause(&change, a));
            }
            !rest.is_empty()
        });
    }
}

/// How far into the comparison of a record an aspect comes.
fn rank(sheet: &Sheet, entry: &Entry, aspect: &Aspect) -> (usize, u8) {
    let outline = Outline::of(sheet, entry);
    let index =
        aspect.member.as_ref().and_then(|name| outline.slots().position(|(_, slot)| slot.path.as_ref() == Some(name)));
    (index.unwrap_or(usize::MAX), aspect.kind as u8)
}

fn cause(change: &Change, first: &Sheet) -> Cause {
    let own = change.parameter().of(first.layouts.abi());
    Cause { parameter: change.parameter().name, settings: [own.to_string(), change.to_string()] }
}

/// The records that two sheets of one unit lay out differently, at any depth.
fn touched([old, new]: [&Sheet; 2]) -> FxHashSet<RecordId> {
    let mut touched = FxHashSet::default();
    for id in old.unit.defined_records() {
        let [before, after] = [old, new].map(|sheet| {
            let places = sheet.layouts.placements(id).unwrap_or_default().iter().map(|it| (it.offset, it.size()));
            (sheet.layouts.record(id).ok().map(|record| (record.size, record.byte_order)), places)
        });
        let is_touched = |ty: &Type| {
            old.element_record(ty).is_some_and(|held| touched.contains(&held)) || stride(old, ty) != stride(new, ty)
        };
        if before.0 != after.0 || before.1.ne(after.1) || old.unit[id].members.iter().any(|it| is_touched(&it.ty)) {
            touched.insert(id);
        }
    }
    touched
}
