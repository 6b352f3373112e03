//! Finds the records that two targets lay out differently, and why.

use std::collections::{HashMap, HashSet};

use serde::Serialize;

use super::diff_cause::{Cause, pin_causes};
use super::outline::{Outline, Row, Slot};
use super::side_by_side::line_up;
use super::wording::{amount, element, quoted};
use super::{Entry, Sheet, explain};
use crate::ctype::{Align, Bits, ByteOrder, RecordId, Size, Subject, Type};

/// A record that differs. Pairs hold the first target's value and then the second's.
#[derive(Serialize)]
pub struct Difference {
    pub(super) name: String,
    pub(super) file: String,
    pub(super) line: u32,
    /// None on a target that has no such record.
    pub(super) size: [Option<Size>; 2],
    pub(super) align: [Option<Align>; 2],
    /// The first thing that differs, and then the first member that moves if that is another.
    pub(super) differences: Vec<Aspect>,
    /// The one parameter whose change gives the first target what the second has.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) cause: Option<Cause>,
}

/// One thing that differs in a record.
#[derive(Serialize)]
pub(super) struct Aspect {
    pub kind: Kind,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub member: Option<String>,
    pub sides: [Option<Finding>; 2],
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Kind {
    /// A member is on one target only.
    Missing,
    Offset,
    MemberSize,
    /// A member is in the same place, but its elements or its own members are not.
    Inside,
    ByteOrder,
    Size,
    Align,
}

/// What one target does.
#[derive(Serialize)]
pub(super) struct Finding {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bit_offset: Option<Bits>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bit_size: Option<Bits>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rule: Option<&'static str>,
    #[serde(skip)]
    pub place: String,
    pub why: String,
}

type Pair = [RecordId; 2];
type Named<'a> = (&'a Row<'a>, &'a Slot<'a>);

/// Compares the records of two sheets.
pub(super) struct Comparison<'a> {
    sheets: [&'a Sheet<'a>; 2],
    /// Whether each pair of records that members hold differs within.
    inner: HashMap<Pair, bool>,
}

/// The records that differ between two sheets of one header, and how many were compared.
///
/// A record that has no layout on either target is left out: the sheet has its fault.
pub fn differences(sheets: [&Sheet; 2]) -> (Vec<Difference>, usize) {
    let faulty: HashSet<_> = sheets.iter().flat_map(|sheet| sheet.named_faults()).map(|(name, _)| name).collect();
    let sound = |entry: &&Entry| !faulty.contains(&entry.name);
    let lists = sheets.map(|sheet| sheet.entries.iter().filter(sound).map(|entry| (&entry.name, entry)).collect());
    let lines = line_up(lists.into());
    let mut comparison = Comparison::new(sheets);
    let (mut found, mut pairs) = (Vec::new(), Vec::new());
    for entries in lines.iter().map(|line| [line[0], line[1]]) {
        let differences = match entries {
            [Some(a), Some(b)] => match comparison.aspects([a, b]) {
                aspects if aspects.is_empty() => continue,
                aspects => {
                    pairs.push((found.len(), [a, b]));
                    aspects
                }
            },
            _ => Vec::new(),
        };
        let Some((sheet, entry)) = sheets.iter().zip(entries).find_map(|(sheet, entry)| Some((sheet, entry?))) else {
            continue;
        };
        let (file, line) = sheet.origin(entry.subject.record);
        found.push(Difference {
            name: entry.name.clone(),
            file: file.to_owned(),
            line,
            size: entries.map(|entry| Some(entry?.measure.size)),
            align: entries.map(|entry| Some(entry?.measure.align)),
            differences,
            cause: None,
        });
    }
    pin_causes(sheets, &pairs, &mut found);
    (found, lines.len())
}

/// The named members of two outlines, matched by name.
fn matched<'a>(outlines: &'a [Outline<'a>; 2]) -> Vec<[Option<Named<'a>>; 2]> {
    let named =
        |outline: &'a Outline| outline.slots().filter_map(|named| Some((named.1.path.as_ref()?, named))).collect();
    line_up(outlines.iter().map(named).collect()).into_iter().map(|line| [line[0], line[1]]).collect()
}

impl<'a> Comparison<'a> {
    pub fn new(sheets: [&'a Sheet<'a>; 2]) -> Self {
        Self { sheets, inner: HashMap::new() }
    }

    pub fn aspects(&mut self, entries: [&Entry; 2]) -> Vec<Aspect> {
        let sheets = self.sheets;
        let outlines = [0, 1].map(|side| Outline::of(sheets[side], entries[side]));
        let members = matched(&outlines);
        self.settle(members.iter().filter_map(|&member| self.held(member)).collect());

        let mut differing = self.differing(&members);
        if let Some(first) = differing.next() {
            let moved = differing.find(|&(kind, _)| kind == Kind::Offset).filter(|_| first.0 != Kind::Offset);
            return [first].into_iter().chain(moved).map(|(kind, member)| self.member_aspect(kind, member)).collect();
        }
        let [a, b] = entries.map(|entry| entry.measure);
        let kind = match () {
            () if a.size != b.size => Kind::Size,
            () if (a.align, a.member_align) != (b.align, b.member_align) => Kind::Align,
            () => return Vec::new(),
        };
        let sides = outlines.each_ref().map(|outline| {
            let tail = outline.rows.last().filter(|row| kind == Kind::Size && row.slot().is_none());
            let place = match (kind, tail) {
                (_, Some(tail)) => format!("{} of tail padding", amount(tail.size)),
                (Kind::Size, None) => "no tail padding".to_owned(),
                _ => String::new(),
            };
            let why = tail.map_or_else(
                || explain::alignment(outline.sheet, outline.entry),
                |row| explain::row(outline.sheet, row),
            );
            Some(Finding { bit_offset: None, bit_size: None, rule: None, place, why })
        });
        vec![Aspect { kind, member: None, sides }]
    }

    /// The records that a member holds on both targets, unless its rows show them.
    fn held(&self, member: [Option<Named>; 2]) -> Option<Pair> {
        let [(_, a), (_, b)] = [member[0]?, member[1]?];
        let pair = [self.sheets[0].element_record(&a.member.ty)?, self.sheets[1].element_record(&b.member.ty)?];
        (!a.opened || !b.opened).then_some(pair)
    }

    /// Compares these pairs and all that they hold, innermost first. Chains of records can be too long to recurse.
    fn settle(&mut self, mut waiting: Vec<Pair>) {
        let sheets = self.sheets;
        while let Some(pair) = waiting.pop() {
            if self.inner.contains_key(&pair) {
                continue;
            }
            let entries = [0, 1].map(|side| {
                let subject = Subject { record: pair[side], typedef: None };
                let measure = sheets[side].layouts.measure(&subject.ty()).expect("a member's type has a layout");
                Entry { subject, name: String::new(), measure }
            });
            let outlines = [0, 1].map(|side| Outline::of(sheets[side], &entries[side]));
            let members = matched(&outlines);
            let held = members.iter().filter_map(|&member| self.held(member));
            let unsettled: Vec<_> = held.filter(|held| !self.inner.contains_key(held)).collect();
            if unsettled.is_empty() {
                let differs = self.differing(&members).next().is_some();
                self.inner.insert(pair, differs);
            } else {
                waiting.push(pair);
                waiting.extend(unsettled);
            }
        }
    }

    /// The members that differ, and how. The size of an opened one comes last, since a member in it says more.
    fn differing<'m>(
        &self,
        members: &[[Option<Named<'m>>; 2]],
    ) -> impl Iterator<Item = (Kind, [Option<Named<'m>>; 2])> {
        let resized =
            members.iter().filter(|member| matches!(member, [Some((a, _)), Some((b, _))] if a.size != b.size));
        let differing = members.iter().filter_map(|&member| Some((self.member_differs(member)?, member)));
        differing.chain(resized.map(|&member| (Kind::MemberSize, member)))
    }

    fn member_differs(&self, member: [Option<Named>; 2]) -> Option<Kind> {
        let [Some((row_a, a)), Some((row_b, b))] = member else { return Some(Kind::Missing) };
        let [left, right] = self.sheets;
        let orders = [left.record(a.parent).byte_order, right.record(b.parent).byte_order];
        // Where each target keeps its own byte order, that is said once for the whole header.
        let own_orders: [ByteOrder; 2] = self.sheets.map(|sheet| sheet.layouts.abi().byte_order);
        if row_a.offset != row_b.offset {
            Some(Kind::Offset)
        } else if a.opened && b.opened {
            None
        } else if row_a.size != row_b.size {
            Some(Kind::MemberSize)
        } else if orders[0] != orders[1] && orders != own_orders {
            Some(Kind::ByteOrder)
        } else {
            let inside = stride(left, &a.member.ty).zip(stride(right, &b.member.ty)).is_some_and(|(a, b)| a != b);
            (inside || self.held(member).is_some_and(|pair| self.inner[&pair])).then_some(Kind::Inside)
        }
    }

    fn member_aspect(&self, kind: Kind, member: [Option<Named>; 2]) -> Aspect {
        let sides = [0, 1].map(|side| {
            let (sheet, (row, slot)) = (self.sheets[side], member[side]?);
            let length = row.length_text();
            let why = match kind {
                Kind::MemberSize | Kind::Inside => type_facts(sheet, slot),
                Kind::ByteOrder => format!("stored {}", sheet.record(slot.parent).byte_order),
                _ => explain::member(sheet, slot),
            };
            let (bit_offset, bit_size, rule) = (Some(row.offset), Some(row.size), Some(slot.placement.rule.name()));
            Some(Finding { bit_offset, bit_size, rule, place: format!("offset {}, {length}", row.offset_text()), why })
        });
        Aspect { kind, member: member.iter().flatten().find_map(|(_, slot)| slot.path.clone()), sides }
    }
}

/// The size of the innermost element, if `ty` is an array.
pub(super) fn stride(sheet: &Sheet, ty: &Type) -> Option<Size> {
    let is_array = matches!(sheet.unit.unwrapped(ty), Type::Array(..));
    is_array.then(|| sheet.layouts.measure(element(sheet.unit, ty)).ok()).flatten().map(|measure| measure.size)
}

/// A member's type, what a typedef stands for, and its size.
fn type_facts(sheet: &Sheet, slot: &Slot) -> String {
    let (unit, ty) = (sheet.unit, &slot.member.ty);
    if let Some(width) = slot.member.width {
        return format!("its width is {width}");
    }
    let inner = element(unit, ty);
    let bare = unit.unwrapped(inner);
    let is_alias = matches!(inner, Type::Typedef(_)) && matches!(bare, Type::Scalar(_) | Type::Pointer(_));
    let meaning = if is_alias { format!(", which is {},", quoted(unit, bare)) } else { String::new() };
    let size = amount(stride(sheet, ty).unwrap_or(slot.placement.type_size).bits());
    let array = if inner == ty { String::new() } else { format!("it is {}, and ", quoted(unit, ty)) };
    format!("{array}{}{meaning} has {size}", quoted(unit, inner))
}
