//! Finds the pragmas that can reach some of a unit's definitions, without reading all the others.

use std::mem::discriminant;

use crate::ctype::{Event, PackAction, PackArgument, PragmaKind, Residue, Unit};

pub(super) struct PragmaIndex<'a> {
    events: &'a [Event],
    /// Where the pragmas are among the events.
    positions: Vec<usize>,
    /// Each number of pragmas after which nothing is in force.
    rests: Vec<usize>,
}

impl<'a> PragmaIndex<'a> {
    pub fn new(unit: &'a Unit) -> Self {
        let (mut positions, mut rests, mut left) = (Vec::new(), vec![0], Residue::default());
        for (position, event) in unit.events.iter().enumerate() {
            let Event::Pragma(pragma) = event else { continue };
            positions.push(position);
            left = left.after(pragma);
            rests.extend((left == Residue::default()).then_some(positions.len()));
        }
        Self { events: &unit.events, positions, rests }
    }

    /// The events at `definitions`, which are in order, with the pragmas that can reach them.
    pub fn with_pragmas(&self, definitions: &[usize]) -> Vec<&'a Event> {
        let (mut kept, mut start) = (Vec::new(), 0);
        for &definition in definitions {
            let end = self.positions.partition_point(|&position| position < definition);
            // The pragmas from one rest to another undo each other.
            let rests = &self.rests[self.rests.partition_point(|&rest| rest < start)..];
            let rests = &rests[..rests.partition_point(|&rest| rest <= end)];
            let [first, last] = [rests.first(), rests.last()].map(|rest| *rest.unwrap_or(&end));
            kept.extend(self.positions[start..first].iter().chain(&self.positions[last..end]).chain([&definition]));
            start = end;
        }
        without_idle_pragmas(kept.into_iter().map(|position: usize| &self.events[position]))
    }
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
                    && let Some((PackAction::Push, arguments)) = pack(pending[push])
                    && PackArgument::are_portable(arguments)
                {
                    pending.truncate(push);
                    continue;
                }
                false
            }
            Some((PackAction::Set, arguments)) if PackArgument::are_portable(arguments) => {
                while pending.pop_if(|earlier| matches!(pack(earlier), Some((PackAction::Set, _)))).is_some() {}
                arguments.is_empty() && depth + kept_depth == 0
            }
            Some(_) => false,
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
