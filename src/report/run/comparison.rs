//! A finding's two layouts, row by row.

use crate::compare::{Difference, first_difference, same_span};
use crate::ctype::{Align, Bits, NamedLayout, NamedSpan};
use crate::report::grid::columns;
use crate::results::Evidence;

/// One record, as both sources see it.
pub struct Comparison<'a> {
    pub name: &'a str,
    pub rows: Vec<Row<'a>>,
}

/// A member, or a property of the whole record.
pub struct Row<'a> {
    pub label: &'a str,
    /// Expected, then observed.
    pub cells: [Cell; 2],
    pub differs: bool,
    pub is_first_difference: bool,
}

/// What one source says.
#[derive(Default)]
pub struct Cell {
    pub text: String,
    /// The start of the bits that it speaks of, and their length if that is known.
    pub bits: Option<(Bits, Option<Bits>)>,
}

/// Who gave the expected layout, and who the observed one.
pub fn sources(evidence: &Evidence, target: &str) -> [String; 2] {
    [format!("expected ({})", evidence.against.as_deref().unwrap_or("model")), format!("observed ({target})")]
}

/// The records whose layouts differ.
pub fn comparisons(evidence: &Evidence) -> impl Iterator<Item = Comparison<'_>> {
    evidence.expected.iter().zip(&evidence.observed).filter_map(|(expected, observed)| compare([expected, observed]))
}

fn compare(layouts: [&NamedLayout; 2]) -> Option<Comparison<'_>> {
    let [a, b] = layouts;
    let first = first_difference(&a.layout(), &b.layout())?;
    let row = |label, cells, differs, which| Row { label, cells, differs, is_first_difference: which == first };
    let longer = if a.members.len() >= b.members.len() { a } else { b };
    let members = longer.members.iter().enumerate().map(|(index, member)| {
        let spans = layouts.map(|layout| layout.members.get(index));
        let same = matches!(spans, [Some(a), Some(b)] if same_span(a.span(), b.span()));
        // A size that only one source tells is not compared, and so is not shown.
        let sized = spans.iter().flatten().all(|span| span.bit_size.is_some());
        let cells = spans.map(|span| span.map(|span| member_cell(span, sized)).unwrap_or_default());
        row(member.name.as_str(), cells, !same, Difference::Member(index))
    });
    let mut rows: Vec<_> = members.collect();

    let sizes = layouts.map(|it| Cell { text: it.size.to_string(), bits: Some((Bits::ZERO, Some(it.size.bits()))) });
    let align_cell = |align: Align| Cell { text: align.to_string(), bits: None };
    rows.push(row("sizeof", sizes, a.size != b.size, Difference::Size));
    rows.push(row("_Alignof", layouts.map(|it| align_cell(it.align)), a.align != b.align, Difference::Align));
    if layouts.iter().any(|layout| layout.member_align != layout.align) {
        let cells = layouts.map(|layout| align_cell(layout.member_align));
        rows.push(row("alignment as a member", cells, a.member_align != b.member_align, Difference::MemberAlign));
    }
    Some(Comparison { name: &a.name, rows })
}

fn member_cell(member: &NamedSpan, sized: bool) -> Cell {
    let (offset, size) = (member.bit_offset, member.bit_size.filter(|_| sized));
    let mut text = if member.bit_field { format!("bit {offset}") } else { format!("offset {}", offset.byte()) };
    match size {
        Some(width) if member.bit_field => text += &format!(", width {width}"),
        Some(size) => text += &format!(", size {}", size.byte()),
        None => {}
    }
    if member.reversed {
        text += ", reversed";
    }
    Cell { text, bits: Some((offset, size)) }
}

/// Both layouts of each record that differs, as plain text with the differences marked.
pub fn side_by_side(evidence: &Evidence, target: &str) -> String {
    let table = |Comparison { name, rows }| {
        let [expected, observed] = sources(evidence, target);
        let mut lines = vec![[name.to_owned(), expected, observed, String::new()]];
        lines.extend(rows.into_iter().map(|row| {
            let mark = match (row.is_first_difference, row.differs) {
                (true, _) => "<-- first difference",
                (_, true) => "<--",
                _ => "",
            };
            let [expected, observed] = row.cells;
            [format!("  {}", row.label), expected.text, observed.text, mark.to_owned()]
        }));
        columns(&lines, usize::MAX)
    };
    comparisons(evidence).map(table).collect::<Vec<_>>().join("\n")
}
