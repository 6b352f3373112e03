//! Views of the layouts of a header's records: tables, drawings, JSON, assertions and differences.
//!
//! Views of several targets take a list of [`HeaderLayouts`] for each, with the same headers in the same order.

mod asserts;
mod cache_lines;
mod changes;
mod decoded;
mod diff;
mod diff_many;
mod diff_record;
mod explain;
mod json;
mod json_types;
mod reordered;
mod side_by_side;
mod svg;
mod table;
mod value;
mod wording;

use std::io::{self, Write};

pub use asserts::write_asserts;
pub use changes::ChangeReport;
pub use decoded::{DecodedJson, DecodedText, DecodedView, write_decoded};
pub use diff::DiffReport;
pub use diff_many::ManyTargets;
pub use json::write_json;
pub use reordered::write_reordered;
pub use value::{Value, write_values, write_values_json};

use super::grid::Palette;
use crate::compare::line_up;
use crate::ctype::{Align, Bits};
use crate::header::outline::Outline;
use crate::header::{HeaderLayouts, LaidOut};

/// What a view shows besides the layout.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Whether to name the rule that placed each member.
    pub explain: bool,
    /// Where each record starts in memory. No record may end beyond 2<sup>64</sup>.
    pub address: Option<u64>,
    /// The size of a cache line, if their boundaries are to be shown.
    pub cache_line: Option<Align>,
    /// Whether text has a terminal's colours.
    pub colour: bool,
}

impl Options {
    fn palette(self) -> Palette {
        Palette::new(self.colour)
    }

    fn address_of(self, offset: Bits) -> Option<u64> {
        self.address?.checked_add(offset.byte())
    }

    /// The address of the byte that holds `offset`, or nothing.
    fn address_text(self, offset: Bits) -> String {
        self.address_of(offset).map_or_else(String::new, |address| format!("{address:#x}"))
    }

    /// `offset_text`, with its byte replaced by an address if there is one.
    fn place_text(self, offset: Bits, offset_text: String) -> String {
        match self.address {
            Some(_) => self.address_text(offset) + offset_text.trim_start_matches(|c: char| c.is_ascii_digit()),
            None => offset_text,
        }
    }
}

/// Each target's [`HeaderLayouts::deep_padding`] of each header.
type Paddings = Vec<Vec<Vec<Bits>>>;

fn paddings(targets: &[Vec<HeaderLayouts>]) -> Paddings {
    targets.iter().map(|headers| headers.iter().map(HeaderLayouts::deep_padding).collect()).collect()
}

/// For each record, the index of its header and its entry on each target. They are in order of rank, if they have any.
fn lined_up<'a>(targets: &'a [Vec<HeaderLayouts>]) -> Vec<(usize, Vec<Option<&'a LaidOut>>)> {
    let of_header = |header: usize| {
        let named = |headers: &'a Vec<HeaderLayouts>| {
            headers[header].records.iter().map(|entry| (&entry.name, entry)).collect()
        };
        line_up(targets.iter().map(named).collect()).into_iter().map(move |entries| (header, entries))
    };
    let mut records: Vec<_> = (0..targets.first().map_or(0, Vec::len)).flat_map(of_header).collect();
    records.sort_by_key(|(_, entries)| entries.iter().flatten().next().map(|entry| entry.rank));
    records
}

/// For each record, its outlines on the targets that have it.
fn outlines<'a>(
    targets: &'a [Vec<HeaderLayouts<'a>>],
    paddings: &'a Paddings,
) -> impl Iterator<Item = Vec<(Outline<'a>, &'a [Bits])>> {
    lined_up(targets).into_iter().map(move |(header, entries)| {
        let columns = entries.into_iter().zip(targets.iter().zip(paddings));
        columns
            .filter_map(|(entry, (headers, padding))| {
                Some((Outline::of(&headers[header], entry?), &padding[header][..]))
            })
            .collect()
    })
}

/// Writes a table of each record, with the targets that have it side by side.
pub fn write_tables(out: &mut dyn Write, targets: &[Vec<HeaderLayouts>], options: Options) -> io::Result<()> {
    for (index, columns) in outlines(targets, &paddings(targets)).enumerate() {
        if index > 0 {
            writeln!(out)?;
        }
        match columns.as_slice() {
            [(outline, deep_padding)] => table::write(out, outline, deep_padding, options)?,
            _ => side_by_side::write(out, &columns, options)?,
        }
    }
    let with_records = targets.iter().flatten().filter(|header| !header.records.is_empty());
    match wording::authorities(with_records) {
        sentence if sentence.is_empty() => Ok(()),
        sentence => writeln!(out, "\n{sentence}"),
    }
}

/// Draws each record on each target, in one SVG image.
pub fn write_svg(out: &mut dyn Write, targets: &[Vec<HeaderLayouts>], options: Options) -> io::Result<()> {
    svg::write(out, outlines(targets, &paddings(targets)).flatten(), options)
}
