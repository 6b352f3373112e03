//! How one record differs between two sides, with the reason on each.

use std::io::{self, Write};

use serde::Serialize;

use super::explain;
use super::wording::{amount, mark, quoted};
use crate::compare::DifferenceKind as Kind;
use crate::ctype::{Align, Bits, Size, Subject, Type};
use crate::header::HeaderLayouts;
use crate::header::outline::{MemberRow, Outline};
use crate::header::{Authority, RecordDiff};
use crate::report::grid::{Grid, PLAIN, Palette, Side};

/// A record that differs. Pairs hold the first target's value and then the second's, or none for what a target lacks.
#[derive(Serialize)]
pub(super) struct Record<'a> {
    pub name: &'a str,
    pub file: &'a str,
    pub line: u32,
    source: [Option<Authority>; 2],
    /// The two records that it stands for, if it is a typedef of one here and of another there.
    #[serde(skip_serializing_if = "Option::is_none")]
    names: Option<[String; 2]>,
    size: [Option<Size>; 2],
    align: [Option<Align>; 2],
    differences: Vec<Aspect>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cause: Option<Cause>,
    /// The pragma, flag or macro that makes two units of a build differ.
    #[serde(skip_serializing_if = "Option::is_none")]
    build_cause: Option<String>,
}

/// One thing that differs in a record.
#[derive(Serialize)]
struct Aspect {
    kind: Kind,
    #[serde(skip_serializing_if = "Option::is_none")]
    member: Option<String>,
    sides: [Option<Explanation>; 2],
}

/// What one target does, and why.
#[derive(Default, Serialize)]
struct Explanation {
    #[serde(skip_serializing_if = "Option::is_none")]
    bit_offset: Option<Bits>,
    #[serde(skip_serializing_if = "Option::is_none")]
    bit_size: Option<Bits>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rule: Option<&'static str>,
    #[serde(skip)]
    place: String,
    why: String,
}

#[derive(Serialize)]
struct Cause {
    parameter: &'static str,
    /// Each target's line in a targets file.
    settings: [String; 2],
}

impl<'a> Record<'a> {
    pub fn of(headers: [&'a HeaderLayouts<'a>; 2], diff: RecordDiff<'a>) -> Self {
        let RecordDiff { records, differences, cause, build_cause } = diff;
        let outlines = [0, 1].map(|side| records[side].map(|record| Outline::of(headers[side], record)));
        let Outline { header, entry, .. } = *outlines.iter().flatten().next().expect("one target has it");
        let aspect = |(kind, member): (Kind, Option<String>)| Aspect {
            sides: outlines.each_ref().map(|outline| explanation(outline.as_ref()?, kind, member.as_ref())),
            kind,
            member,
        };
        let cause = cause.map(|change| Cause {
            parameter: change.parameter().name,
            settings: [change.parameter().of(headers[0].layouts.abi()).to_string(), change.to_string()],
        });
        let named =
            [0, 1].map(|side| records[side].map(|it| Subject::from(it.subject.record).name(headers[side].unit)));
        let names = if let [Some(a), Some(b)] = named { Some([a, b]).filter(|[a, b]| a != b) } else { None };
        let (file, line) = header.origin(entry.subject.record);
        let (size, align) = (records.map(|it| Some(it?.measure.size)), records.map(|it| Some(it?.measure.align)));
        Self {
            name: &entry.name,
            file,
            line,
            names,
            source: records.map(|it| Some(it?.authority)),
            size,
            align,
            differences: differences.into_iter().map(aspect).collect(),
            cause,
            build_cause,
        }
    }
}

fn explanation(outline: &Outline, kind: Kind, member: Option<&String>) -> Option<Explanation> {
    let header = outline.header;
    if member.is_none() {
        let tail = outline.rows.last().filter(|row| kind == Kind::Size && row.member().is_none());
        let (place, why) = match tail {
            Some(tail) => (format!("{} of tail padding", amount(tail.size)), explain::row(header, tail)),
            None if kind == Kind::Size => ("no tail padding".to_owned(), explain::alignment(header, outline.entry)),
            None => (String::new(), explain::alignment(header, outline.entry)),
        };
        return Some(Explanation { place, why, ..Explanation::default() });
    }
    let (row, slot) = outline.members().find(|(_, slot)| slot.path.as_ref() == member)?;
    let why = match kind {
        Kind::MemberSize | Kind::Inside => type_facts(header, slot),
        Kind::Type => {
            let value = header.scalar_of(slot.member, slot.placement).map(|it| format!(", which is {it}"));
            format!("it is {}{}", quoted(header.unit, &slot.member.ty), value.unwrap_or_default())
        }
        Kind::ByteOrder => format!("stored {}", header.record(slot.parent).byte_order),
        _ => explain::member(header, slot),
    };
    let (place, rule) = (format!("offset {}, {}", row.offset_text(), row.length_text()), explain::rule(header, slot));
    Some(Explanation { bit_offset: Some(row.offset), bit_size: Some(row.size), rule, place, why })
}

/// A member's type, what a typedef stands for, and its size.
fn type_facts(header: &HeaderLayouts, slot: &MemberRow) -> String {
    let (unit, ty) = (header.unit, &slot.member.ty);
    if let Some(width) = slot.member.width {
        return format!("its width is {width}");
    }
    let inner = unit.dimensions(ty).1;
    let bare = unit.unwrapped(inner);
    let is_alias = matches!(inner, Type::Typedef(_)) && matches!(bare, Type::Scalar(_) | Type::Pointer(_));
    let meaning = if is_alias { format!(", which is {},", quoted(unit, bare)) } else { String::new() };
    let (array, size) = match header.layouts.measure(inner) {
        Ok(element) if inner != ty => (format!("it is {}, and ", quoted(unit, ty)), element.size),
        _ => (String::new(), slot.placement.type_size),
    };
    format!("{array}{}{meaning} has {}", quoted(unit, inner), amount(size.bits()))
}

impl Record<'_> {
    /// Why it differs, given the name of the first target: a parameter, or else the first thing that differs.
    pub fn reason(&self, a: &str) -> String {
        match (&self.cause, &self.names, self.differences.first()) {
            (Some(Cause { settings: [left, right], .. }), ..) => format!("`{right}`, where {a} has `{left}`"),
            (_, Some([left, right]), _) => format!("it names `{right}`, and `{left}` on {a}"),
            (.., Some(aspect)) => format!("{}, against {a}", headline(aspect, "target")),
            _ if self.size[0].is_some() => "not defined".to_owned(),
            _ => format!("not defined on {a}"),
        }
    }

    /// Writes it for people, given what the two sides are, and their names.
    pub fn write(&self, out: &mut dyn Write, (noun, sides): (&str, [&str; 2]), palette: Palette) -> io::Result<()> {
        let Palette { title, quiet, differs, .. } = palette;
        let ([a, b], Self { name, file, line, .. }) = (sides, self);
        let sizes = match self.size.map(|size| size.map(|size| amount(size.bits()))) {
            [Some(left), Some(right)] if left == right => format!("{left} on both"),
            [Some(left), Some(right)] => format!("{left} on {a}, {right} on {b}"),
            [Some(_), None] => format!("only on {a}"),
            _ => format!("only on {b}"),
        };
        writeln!(out, "{title}{name}{title:#}: {sizes}  {quiet}({file}:{line}){quiet:#}")?;
        for aspect in &self.differences {
            writeln!(out, "  {differs}{}{differs:#}", headline(aspect, noun))?;
            let mut grid = Grid::new([Side::Left; 3]);
            for (side, explanation) in sides.into_iter().zip(&aspect.sides) {
                let (place, why) = explanation.as_ref().map_or(("absent", ""), |it| (&it.place, &it.why));
                grid.line(PLAIN, [side, place, why]);
            }
            grid.write(out, "    ")?;
        }
        if let Some([left, right]) = &self.names {
            writeln!(out, "  cause: it names `{left}` on {a}, and `{right}` on {b}")?;
        }
        if let Some(Cause { settings: [left, right], .. }) = &self.cause {
            writeln!(out, "  cause: {a} has `{left}`, {b} has `{right}`")?;
        }
        if let Some(cause) = &self.build_cause {
            writeln!(out, "  cause: {cause}")?;
        }
        for (side, mark) in sides.into_iter().zip(self.source).filter_map(|(side, it)| Some((side, mark(it?)?))) {
            writeln!(out, "  on {side}, {mark}")?;
        }
        writeln!(out)
    }
}

fn headline(aspect: &Aspect, side: &str) -> String {
    let member = aspect.member.as_deref().unwrap_or_default();
    match aspect.kind {
        Kind::Missing => format!("`{member}` is on one {side} only"),
        Kind::Offset => format!("`{member}` moves"),
        Kind::MemberSize => format!("`{member}` changes size"),
        Kind::Inside | Kind::Access(_) => format!("`{member}` is laid out differently inside"),
        Kind::Type => format!("`{member}` changes type"),
        Kind::ByteOrder => format!("`{member}` changes byte order"),
        Kind::Size => "no member moves, but the size changes".to_owned(),
        Kind::Align | Kind::MemberAlign => "no member moves, but the alignment changes".to_owned(),
    }
}
