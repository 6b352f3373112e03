//! Declares structs again with their members in a smaller order, and has the compiler confirm each declaration.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;

use super::{HeaderLayouts, Reading};
use crate::abi::RecordRules;
use crate::ctype::{Attribute, Event, Name, RecordId, Size, Type, Unit};
use crate::model::{Reordering, RuleFamily};
use crate::source::toolchain::Failure;
use crate::syntax::definition;

/// A struct with its members in a smaller order.
pub struct Reordered {
    /// Its definition, to take the place of the one in the header.
    pub declaration: String,
    pub size: Size,
}

impl Reading<'_> {
    /// Gives each record of `header` its smaller declaration, if it has one. A compiler that is asked must confirm it.
    /// The result names the records for which it does not.
    pub fn reorder(&self, header: &mut HeaderLayouts) -> Result<Vec<String>, Failure> {
        let (mut rewriter, mut found, mut claims) = (Rewriter::new(header), Vec::new(), Vec::new());
        for (index, entry) in header.records.iter().enumerate() {
            let Some(Reordering { members, size }) = header.smaller_order(entry) else { continue };
            let (id, text) = (entry.subject.record, rewriter.reordered(entry.subject.record, &members));
            let pack = header.record(id).pack.filter(|pack| pack.set_at.is_some());
            let packed = |text: &str| match pack {
                Some(pack) => format!("#pragma pack(push, {})\n{text}#pragma pack(pop)\n", pack.align),
                None => text.to_owned(),
            };
            // Within a function, the very definition that is shown can define the header's names again.
            let check = format!("return sizeof(char[sizeof(\n{text}\n) == {size} ? 1 : -1]);");
            claims.push(undefinitions(&text) + &packed(&format!("int ls_order{index}(void) {{ {check} }}\n")));
            let declaration = packed(&in_declaration(&text, self.header.surroundings(id)));
            found.push((index, Reordered { declaration, size }));
        }
        let claims = Vec::from_iter(claims.iter().map(String::as_str));
        let confirmed = match self.prober().filter(|_| header.judge.is_some()) {
            Some(prober) => prober.accepts(&self.text_without_assertions(), header.unit, &claims)?,
            None => vec![true; claims.len()],
        };
        let mut refuted = Vec::new();
        for ((index, reordered), is_confirmed) in found.into_iter().zip(confirmed) {
            let entry = &mut header.records[index];
            if is_confirmed { entry.reordered = Some(reordered) } else { refuted.push(entry.name.clone()) }
        }
        Ok(refuted)
    }
}

/// A record's `definition` with the typedef names or variables that the header declares with it.
fn in_declaration(definition: &str, surroundings: Option<[&str; 2]>) -> String {
    let Some([before, after]) = surroundings else { return format!("{definition};\n") };
    let warning = if after.contains('=') { " /* The initialiser is for the old order. */" } else { "" };
    format!("{before}{definition}{after}{warning}\n")
}

/// Sets aside the macros that have the names in `text`, which is expanded already. The compiler's own are kept:
/// `__WCHAR_TYPE__`, and words before a `(` such as MinGW's `__declspec`.
fn undefinitions(text: &str) -> String {
    let is_separator = |c: char| !c.is_alphanumeric() && c != '_' && c != '$';
    let words = text.split_inclusive(is_separator).filter(|word| !word.ends_with('('));
    let is_name = |word: &&str| word.starts_with(|c: char| !c.is_ascii_digit()) && *word != "defined";
    let is_own = |word: &&str| !(word.starts_with("__") && word.ends_with("__"));
    let names: BTreeSet<_> =
        words.map(|word| word.trim_end_matches(is_separator)).filter(is_name).filter(is_own).collect();
    names.into_iter().flat_map(|name| ["#undef ", name, "\n"]).collect()
}

/// Prints one record at a time from a copy of a unit.
struct Rewriter<'a> {
    header: &'a HeaderLayouts<'a>,
    copy: Unit,
    /// Where among the unit's events each record and enum is defined.
    extents: HashMap<Type, Range<usize>>,
}

impl<'a> Rewriter<'a> {
    fn new(header: &'a HeaderLayouts<'a>) -> Self {
        let (unit, mut extents) = (header.unit, HashMap::new());
        for (at, event) in unit.events.iter().enumerate() {
            match *event {
                Event::Open(id) | Event::Close(id) => extents.entry(id.into()).or_insert(at..at).end = at,
                Event::Enum(id) => extents.entry(id.into()).or_insert(at..at).end = at,
                Event::Typedef(_) | Event::Pragma(_) => {}
            }
        }
        Self { header, copy: unit.clone(), extents }
    }

    /// The definition of a record, with its members in this `order`.
    fn reordered(&mut self, record: RecordId, order: &[usize]) -> String {
        let members = &self.header.unit[record].members;
        if self.header.reading.header.surroundings(record).is_none() {
            self.give_tag(&record.into(), "reordered".into());
        }
        self.copy[record].members = order.iter().map(|&index| members[index].clone()).collect();
        self.copy.events.clear();
        self.define(record, &self.extents[&record.into()].clone(), &mut HashSet::new());
        let text = definition(&self.copy, record);
        self.copy[record].members.clone_from(members);
        text
    }

    /// Adds the events of a record. A type that is defined `within` the outermost one moves to its first mention.
    fn define(&mut self, id: RecordId, within: &Range<usize>, defined: &mut HashSet<Type>) {
        self.spell_out_pragmas(id);
        self.copy.events.push(Event::Open(id));
        for member in self.copy[id].members.clone() {
            let ty = member.ty.base();
            if !self.extents.get(ty).is_some_and(|own| within.start < own.start && own.end < within.end) {
                continue;
            }
            match *ty {
                // Members that were declared together may now be apart, so their type needs a name.
                _ if !defined.insert(ty.clone()) => {
                    self.give_tag(ty, format!("{}_type", member.name.unwrap_or_default()).into());
                }
                Type::Record(inner) => self.define(inner, within, defined),
                Type::Enum(inner) => self.copy.events.push(Event::Enum(inner)),
                _ => {}
            }
        }
        self.copy.events.push(Event::Close(id));
    }

    fn give_tag(&mut self, ty: &Type, tag: Name) {
        match *ty {
            Type::Record(id) => _ = self.copy[id].tag.get_or_insert(tag),
            Type::Enum(id) => _ = self.copy[id].tag.get_or_insert(tag),
            _ => {}
        }
    }

    /// Gives a record the attributes that say what pragmas other than `pack` did to it.
    fn spell_out_pragmas(&mut self, id: RecordId) {
        let (layouts, attributes) = (&self.header.layouts, &mut self.copy[id].attributes);
        let (Ok(layout), abi) = (layouts.record(id), layouts.abi()) else { return };
        let is_ms_struct = matches!(layout.family, RuleFamily::GnuMsStruct | RuleFamily::LlvmMsStruct);
        let implied = [
            (is_ms_struct && abi.record_rules != RecordRules::MsStruct).then_some(Attribute::MsStruct),
            (layout.byte_order != abi.byte_order).then_some(Attribute::StorageOrder(layout.byte_order)),
        ];
        for attribute in implied.into_iter().flatten() {
            if !attributes.contains(&attribute) {
                attributes.push(attribute);
            }
        }
    }
}
