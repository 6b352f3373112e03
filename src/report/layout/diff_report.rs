//! The differences between two targets, as text and JSON.

use std::io::{self, Write};

use serde::Serialize;

use super::Sheet;
use super::diff::{Aspect, Difference, Kind, differences};
use super::json::{FORMAT, write_document};
use super::wording::{amount, counted};
use crate::ctype::ByteOrder;
use crate::report::grid::{Grid, PLAIN, Palette, Side};

/// All that differs between two targets in some headers.
#[derive(Serialize)]
pub struct DiffReport<'a> {
    format: u32,
    targets: [&'a str; 2],
    byte_order: [ByteOrder; 2],
    /// How many records were compared.
    compared: usize,
    records: Vec<Difference>,
}

impl<'a> DiffReport<'a> {
    /// Compares the two targets' sheets of each header. Each target has at least one.
    pub fn of([first, second]: [&'a [Sheet<'a>]; 2]) -> Self {
        let (mut records, mut compared) = (Vec::new(), 0);
        for (a, b) in first.iter().zip(second) {
            let (found, count) = differences([a, b]);
            records.extend(found);
            compared += count;
        }
        let sheets = [&first[0], &second[0]];
        let byte_order = sheets.map(|sheet| sheet.layouts.abi().byte_order);
        Self { format: FORMAT, targets: sheets.map(|sheet| sheet.target), byte_order, compared, records }
    }

    /// Whether anything differs, byte order included.
    pub fn differs(&self) -> bool {
        !self.records.is_empty() || self.byte_order[0] != self.byte_order[1]
    }

    /// Writes it as JSON.
    pub fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        write_document(out, self)
    }

    /// Writes it for people, with a terminal's colours or with none.
    pub fn write_text(&self, out: &mut dyn Write, colour: bool) -> io::Result<()> {
        let palette @ Palette { title, .. } = Palette::new(colour);
        let ([a, b], [order_a, order_b]) = (self.targets, self.byte_order);
        if order_a != order_b {
            writeln!(out, "{title}byte order differs{title:#}: {a} is {order_a}, {b} is {order_b}")?;
            writeln!(out, "  a scalar's bytes are reversed, and bit-fields fill each byte from its other end\n")?;
        }
        for record in &self.records {
            self.write_record(out, record, palette)?;
        }
        let compared = counted(self.compared as u64, "record");
        let apart = if order_a == order_b { "" } else { ", byte order apart" };
        match self.records.len() {
            0 => writeln!(out, "{compared} compared: {a} and {b} agree{apart}"),
            1 => writeln!(out, "1 of {compared} differs between {a} and {b}{apart}"),
            count => writeln!(out, "{count} of {compared} differ between {a} and {b}{apart}"),
        }
    }

    fn write_record(&self, out: &mut dyn Write, record: &Difference, palette: Palette) -> io::Result<()> {
        let Palette { title, quiet, differs, .. } = palette;
        let ([a, b], Difference { name, file, line, .. }) = (self.targets, record);
        let sizes = match record.size.map(|size| size.map(|size| amount(size.bits()))) {
            [Some(left), Some(right)] if left == right => format!("{left} on both"),
            [Some(left), Some(right)] => format!("{left} on {a}, {right} on {b}"),
            [Some(_), None] => format!("only on {a}"),
            _ => format!("only on {b}"),
        };
        writeln!(out, "{title}{name}{title:#}: {sizes}  {quiet}({file}:{line}){quiet:#}")?;
        for aspect in &record.differences {
            writeln!(out, "  {differs}{}{differs:#}", headline(aspect))?;
            let mut grid = Grid::new([Side::Left; 3]);
            for (target, side) in self.targets.iter().zip(&aspect.sides) {
                let (place, why) = side.as_ref().map_or(("absent", ""), |side| (&side.place, &side.why));
                grid.line(PLAIN, [target, place, why]);
            }
            grid.write(out, "    ")?;
        }
        if let Some(cause) = &record.cause {
            let [left, right] = &cause.settings;
            writeln!(out, "  cause: {a} has `{left}`, {b} has `{right}`")?;
        }
        writeln!(out)
    }
}

fn headline(aspect: &Aspect) -> String {
    let member = aspect.member.as_deref().unwrap_or_default();
    match aspect.kind {
        Kind::Missing => format!("`{member}` is on one target only"),
        Kind::Offset => format!("`{member}` moves"),
        Kind::MemberSize => format!("`{member}` changes size"),
        Kind::Inside => format!("`{member}` is laid out differently inside"),
        Kind::ByteOrder => format!("`{member}` changes byte order"),
        Kind::Size => "no member moves, but the size changes".to_owned(),
        Kind::Align => "no member moves, but the alignment changes".to_owned(),
    }
}
