//! The differences among more than two targets: a line for each record, and then the causes.

use std::io::{self, Write};

use serde::Serialize;

use super::diff::Conflict;
use super::diff_record::Record;
use super::json::{FORMAT, write_document};
use super::wording::{amount, authorities, counted, listed};
use crate::ctype::{Align, ByteOrder, Size};
use crate::header::{Authority, HeaderLayouts, Variants, variants};
use crate::report::grid::{Grid, PLAIN, Palette, Side};
use crate::report::grouped;

/// All that differs among some targets. Each list of values is in the order of `targets`.
#[derive(Serialize)]
pub struct ManyTargets<'a> {
    format: u32,
    targets: Vec<&'a str>,
    byte_order: Vec<ByteOrder>,
    compared: usize,
    records: Vec<Row<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    conflicts: Vec<Conflict<'a>>,
    #[serde(skip)]
    authorities: String,
}

/// A record that differs.
#[derive(Serialize)]
struct Row<'a> {
    name: &'a str,
    file: &'a str,
    line: u32,
    source: Vec<Option<Authority>>,
    size: Vec<Option<Size>>,
    align: Vec<Option<Align>>,
    layouts: Vec<Variant<'a>>,
}

/// The targets that give a record one layout.
#[derive(Serialize)]
struct Variant<'a> {
    targets: Vec<&'a str>,
    /// How it is on the first of these against the first of all. None for the layout of that.
    #[serde(skip_serializing_if = "Option::is_none")]
    difference: Option<Record<'a>>,
    /// The index of its first target.
    #[serde(skip)]
    first: usize,
    /// Why each of its targets differs from the first of all.
    #[serde(skip)]
    reasons: Vec<String>,
}

impl<'a> ManyTargets<'a> {
    /// Compares the targets on the FILEs that `is_read` on all of them.
    pub fn of(targets: &'a [Vec<HeaderLayouts<'a>>], is_read: impl Fn(usize) -> bool) -> Self {
        let shown =
            |headers: &'a Vec<HeaderLayouts>| headers.iter().find(|it| !it.records.is_empty()).unwrap_or(&headers[0]);
        let mut report = Self {
            format: FORMAT,
            targets: targets.iter().map(|headers| headers[0].target).collect(),
            byte_order: targets.iter().map(|headers| shown(headers).layouts.abi().byte_order).collect(),
            compared: 0,
            records: Vec::new(),
            conflicts: Conflict::all(targets).0,
            authorities: authorities(targets.iter().flatten()),
        };
        for file in (0..targets[0].len()).filter(|&file| is_read(file)) {
            let headers = Vec::from_iter(targets.iter().map(|headers| &headers[file]));
            let (records, compared) = variants(&headers);
            report.records.extend(records.into_iter().map(|record| Row::of(&headers, record)));
            report.compared += compared;
        }
        report
    }

    fn has_both_orders(&self) -> bool {
        self.byte_order.iter().any(|&order| order != self.byte_order[0])
    }

    /// Whether anything differs, byte order included.
    pub fn differs(&self) -> bool {
        !self.records.is_empty() || !self.conflicts.is_empty() || self.has_both_orders()
    }

    pub fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        write_document(out, self)
    }

    /// Writes it for people, with a terminal's colours or with none.
    pub fn write_text(&self, out: &mut dyn Write, colour: bool) -> io::Result<()> {
        let palette @ Palette { title, .. } = Palette::new(colour);
        if self.has_both_orders() {
            let (first, order) = (self.targets[0], self.byte_order[0]);
            let others = self.targets.iter().zip(&self.byte_order).filter(|&(_, &other)| other != order);
            let others = Vec::from_iter(others.map(|(&target, _)| target)).join(", ");
            writeln!(
                out,
                "{title}byte order differs{title:#}: {order} on {first}, {} on {others}\n",
                order.reversed()
            )?;
        }
        if !self.records.is_empty() {
            let mut grid = Grid::new([Side::Left; 2]);
            self.records.iter().for_each(|row| grid.line(PLAIN, [row.name.to_owned(), row.summary()]));
            grid.write(out, "")?;
            writeln!(out, "\n{title}causes{title:#}")?;
            for (reason, targets, records) in self.causes() {
                writeln!(out, "  {}: {reason}\n    {}", targets.join(", "), listed(&records))?;
            }
            writeln!(out)?;
        }
        self.conflicts.iter().try_for_each(|conflict| conflict.write(out, palette))?;
        let (compared, targets) =
            (counted(self.compared as u64, "record"), counted(self.targets.len() as u64, "target"));
        let apart = if self.has_both_orders() { ", byte order apart" } else { "" };
        match self.records.len() {
            0 => writeln!(out, "{compared} compared: all {targets} agree{apart}")?,
            1 => writeln!(out, "1 of {compared} differs among {targets}{apart}")?,
            count => writeln!(out, "{count} of {compared} differ among {targets}{apart}")?,
        }
        writeln!(out, "{}", self.authorities)
    }

    /// Each reason with the targets and records that it holds for, those with the most records first.
    fn causes(&self) -> Vec<(&str, Vec<&str>, Vec<&str>)> {
        let all = self.records.iter().flat_map(|row| {
            let each = row.layouts.iter().flat_map(|variant| variant.reasons.iter().zip(&variant.targets));
            each.map(|(reason, &target)| ((&**reason, target), row.name))
        });
        let by_target = grouped(all).into_iter().map(|((reason, target), records)| ((reason, records), target));
        let mut causes: Vec<_> =
            grouped(by_target).into_iter().map(|((reason, records), targets)| (reason, targets, records)).collect();
        causes.sort_by_key(|(_, _, records)| std::cmp::Reverse(records.len()));
        causes
    }
}

impl<'a> Row<'a> {
    fn of(headers: &[&'a HeaderLayouts<'a>], Variants { records, like_first, others }: Variants<'a>) -> Self {
        let targets = like_first.into_iter().map(|index| headers[index].target).collect();
        let mut layouts = vec![Variant { targets, difference: None, first: 0, reasons: Vec::new() }];
        for group in others {
            let (first, targets) = (group[0].0, group.iter().map(|&(index, _)| headers[index].target).collect());
            let each = group.into_iter().map(|(index, record)| Record::of([headers[0], headers[index]], record));
            let each = Vec::from_iter(each);
            let reasons = each.iter().map(|record| record.reason(headers[0].target)).collect();
            layouts.push(Variant { targets, difference: each.into_iter().next(), first, reasons });
        }
        let &Record { name, file, line, .. } = layouts[1].difference.as_ref().expect("it has a second layout");
        Self {
            name,
            file,
            line,
            source: records.iter().map(|it| Some((*it)?.authority)).collect(),
            size: records.iter().map(|it| Some((*it)?.measure.size)).collect(),
            align: records.iter().map(|it| Some((*it)?.measure.align)).collect(),
            layouts,
        }
    }

    /// Its layouts, each with its targets.
    fn summary(&self) -> String {
        let each = self.layouts.iter().map(|&Variant { ref targets, first, .. }| {
            let size = self.size[first].map_or("absent".to_owned(), |size| amount(size.bits()));
            format!("{size} on {}", targets.join(", "))
        });
        Vec::from_iter(each).join(" | ")
    }
}
