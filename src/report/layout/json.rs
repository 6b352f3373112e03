//! Layouts as JSON, written a record at a time.

use std::io::{self, Write};
use std::ops::Range;

use serde::{Serialize, Serializer};

use super::outline::{Slot, gaps};
use super::{Entry, Options, Sheet, explain};
use crate::ctype::{Align, Bits, ByteOrder, Size};
use crate::model::Located;

/// The version of the JSON that `layout` and `diff` write.
pub(super) const FORMAT: u32 = 1;

/// A sequence that is made while it is written.
struct Lazy<F>(F);

impl<F: Fn() -> I, I: Iterator<Item: Serialize>> Serialize for Lazy<F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0())
    }
}

#[derive(Serialize)]
struct Document<T> {
    format: u32,
    targets: T,
}

#[derive(Serialize)]
struct Target<'a, R> {
    target: &'a str,
    byte_order: ByteOrder,
    records: R,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    errors: Vec<Fault>,
}

#[derive(Serialize)]
struct Fault {
    name: String,
    message: String,
}

#[derive(Serialize)]
struct Record<'a> {
    name: &'a str,
    size: Size,
    align: Align,
    file: &'a str,
    line: u32,
    members: Vec<Member<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    unnamed_bit_fields: Vec<Extent>,
    padding: Vec<Extent>,
}

#[derive(Serialize)]
struct Member<'a> {
    name: &'a str,
    bit_offset: Bits,
    bit_size: Bits,
    bit_field: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    byte_order: Option<ByteOrder>,
    #[serde(skip_serializing_if = "Option::is_none")]
    address: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rule: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    why: Option<String>,
}

#[derive(Serialize)]
struct Extent {
    bit_offset: Bits,
    bit_size: Bits,
}

impl From<Range<Bits>> for Extent {
    fn from(bits: Range<Bits>) -> Self {
        Self { bit_offset: bits.start, bit_size: bits.end - bits.start }
    }
}

fn record<'a>(sheet: &'a Sheet, entry: &'a Entry, options: Options) -> Record<'a> {
    let id = entry.subject.record;
    let (mut members, mut unnamed_bit_fields) = (Vec::with_capacity(sheet.unit[id].members.len()), Vec::new());
    let visited =
        sheet.layouts.visit(sheet.unit, id, |Located { member, parent, offset, placement, byte_order, .. }| {
            let slot = || Slot { member, placement, parent, path: None, opened: false, in_union: false };
            match &member.name {
                Some(name) => members.push(Member {
                    name,
                    bit_offset: offset,
                    bit_size: placement.size,
                    bit_field: member.width.is_some(),
                    byte_order: Some(byte_order).filter(|&order| order != sheet.layouts.abi().byte_order),
                    address: options.address_of(offset),
                    rule: options.explain.then(|| placement.rule.name()),
                    why: options.explain.then(|| explain::member(sheet, &slot())),
                }),
                None if member.width.is_some() => unnamed_bit_fields.push((offset..offset + placement.size).into()),
                None => {}
            }
        });
    visited.expect("an entry has a layout");
    let mut spans: Vec<_> =
        members.iter().map(|member| member.bit_offset..member.bit_offset + member.bit_size).collect();
    let (size, align) = (entry.measure.size, entry.measure.align);
    let padding = gaps(&mut spans, size.bits()).into_iter().map(Extent::from).collect();
    let (file, line) = sheet.origin(id);
    Record { name: &entry.name, size, align, file, line, members, unnamed_bit_fields, padding }
}

/// Writes the records of each target's sheets as one JSON document.
pub fn write_json(out: &mut dyn Write, targets: &[Vec<Sheet>], options: Options) -> io::Result<()> {
    let targets = Lazy(|| {
        targets.iter().filter_map(|sheets| {
            let faults = sheets.iter().flat_map(Sheet::named_faults);
            Some(Target {
                target: sheets.first()?.target,
                byte_order: sheets.first()?.layouts.abi().byte_order,
                records: Lazy(move || {
                    sheets
                        .iter()
                        .flat_map(move |sheet| sheet.entries.iter().map(move |entry| record(sheet, entry, options)))
                }),
                errors: faults.map(|(name, error)| Fault { name, message: error.to_string() }).collect(),
            })
        })
    });
    write_document(out, &Document { format: FORMAT, targets })
}

pub(super) fn write_document(out: &mut dyn Write, document: &impl Serialize) -> io::Result<()> {
    // Each token is a write, and those to a buffer of a known type are inlined.
    let mut buffer = io::BufWriter::with_capacity(1 << 16, out);
    serde_json::to_writer(&mut buffer, document)?;
    writeln!(buffer)?;
    buffer.flush()
}
