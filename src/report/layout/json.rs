//! Layouts as JSON, written a record at a time.
//!
//! A large header gives tens of megabytes, nearly all of them keys. So those are copied as they stand, and `serde_json`
//! writes only the strings, which it must escape.

use std::io::{self, Write};
use std::ops::Range;

use serde::Serialize;

use super::outline::{Slot, gaps};
use super::{Entry, Options, Sheet, explain};
use crate::ctype::Bits;
use crate::model::Located;

/// The version of the JSON that `layout` and `diff` write.
pub(super) const FORMAT: u32 = 1;

/// The text is passed on once it has this many bytes.
const CHUNK: usize = 1 << 16;

#[derive(Default)]
struct Text(Vec<u8>);

impl Text {
    fn raw(&mut self, text: &str) -> &mut Self {
        self.0.extend_from_slice(text.as_bytes());
        self
    }

    /// Starts an object in a list.
    fn item(&mut self, start: &str) -> &mut Self {
        if self.0.last() != Some(&b'[') {
            self.0.push(b',');
        }
        self.raw(start)
    }

    fn value(&mut self, value: impl Serialize) -> &mut Self {
        serde_json::to_writer(&mut self.0, &value).expect("strings and numbers can be written to memory");
        self
    }

    fn bits(&mut self, bits: Bits) -> &mut Self {
        // Printing 128 bits takes much longer.
        match u64::try_from(bits.count()) {
            Ok(count) => self.value(count),
            Err(_) => self.value(bits),
        }
    }

    fn runs(&mut self, start: &str, runs: &[Range<Bits>]) {
        self.raw(start);
        for run in runs {
            self.item(r#"{"bit_offset":"#).bits(run.start).raw(r#","bit_size":"#).bits(run.end - run.start).raw("}");
        }
        self.raw("]");
    }

    fn member(&mut self, sheet: &Sheet, name: &str, located: Located, options: Options) {
        let Located { member, parent, offset, placement, byte_order, .. } = located;
        self.item(r#"{"name":"#).value(name).raw(r#","bit_offset":"#).bits(offset);
        self.raw(r#","bit_size":"#).bits(placement.size()).raw(r#","bit_field":"#).value(member.width.is_some());
        if byte_order != sheet.layouts.abi().byte_order {
            self.raw(r#","byte_order":"#).value(byte_order);
        }
        if let Some(address) = options.address_of(offset) {
            self.raw(r#","address":"#).value(address);
        }
        if options.explain {
            let slot = Slot { member, placement, parent, path: None, opened: false, in_union: false };
            self.raw(r#","rule":"#).value(placement.rule.name()).raw(r#","why":"#).value(explain::member(sheet, &slot));
        }
        self.raw("}");
    }

    fn record(&mut self, sheet: &Sheet, Entry { subject, name, measure }: &Entry, options: Options) {
        let (file, line) = sheet.origin(subject.record);
        self.item(r#"{"name":"#)
            .value(name)
            .raw(r#","size":"#)
            .value(measure.size)
            .raw(r#","align":"#)
            .value(measure.align);
        self.raw(r#","file":"#).value(file).raw(r#","line":"#).value(line).raw(r#","members":["#);
        let (mut named, mut unnamed) = (Vec::with_capacity(sheet.unit[subject.record].members.len()), Vec::new());
        let visited = sheet.layouts.visit(sheet.unit, subject.record, |located| {
            let bits = located.offset..located.offset + located.placement.size();
            if let Some(name) = &located.member.name {
                self.member(sheet, name, located, options);
                named.push(bits);
            } else if located.member.width.is_some() {
                unnamed.push(bits);
            }
        });
        visited.expect("an entry has a layout");
        self.raw("]");
        if !unnamed.is_empty() {
            self.runs(r#","unnamed_bit_fields":["#, &unnamed);
        }
        self.runs(r#","padding":["#, &gaps(&mut named, measure.size.bits()));
        self.raw("}");
    }
}

/// Writes the records of each target's sheets as one JSON document.
pub fn write_json(out: &mut dyn Write, targets: &[Vec<Sheet>], options: Options) -> io::Result<()> {
    let mut text = Text::default();
    text.raw(r#"{"format":"#).value(FORMAT).raw(r#","targets":["#);
    for sheets in targets {
        let Some(Sheet { target, layouts, .. }) = sheets.first() else { continue };
        text.item(r#"{"target":"#).value(target).raw(r#","byte_order":"#).value(layouts.abi().byte_order);
        let entries = sheets.iter().flat_map(|sheet| sheet.entries.iter().map(move |entry| (sheet, entry)));
        let (named, unnamed): (Vec<_>, _) =
            entries.partition(|(sheet, entry)| entry.subject.expression(sheet.unit).is_none());
        for (start, entries) in [(r#","records":["#, named), (r#","unnamed_records":["#, unnamed)] {
            text.raw(start);
            for (sheet, entry) in entries {
                text.record(sheet, entry, options);
                if text.0.len() >= CHUNK {
                    out.write_all(&text.0)?;
                    text.0.clear();
                }
            }
            text.raw("]");
        }
        let faults = sheets.iter().flat_map(Sheet::named_faults);
        let errors: Vec<_> =
            faults.map(|(name, error)| serde_json::json!({"name": name, "message": error.to_string()})).collect();
        if !errors.is_empty() {
            text.raw(r#","errors":"#).value(errors);
        }
        text.raw("}");
    }
    out.write_all(&text.raw("]}\n").0)
}

/// Writes a document that is small enough to build whole.
pub(super) fn write_document(out: &mut dyn Write, document: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *out, document)?;
    writeln!(out)
}
