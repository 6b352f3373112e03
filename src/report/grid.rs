//! Text in aligned columns.

use std::io::{self, Write};
use std::iter::repeat_n;

use anstyle::{AnsiColor, Style};

pub(super) const PLAIN: Style = Style::new();
pub(super) const TITLE: Style = Style::new().bold();
pub(super) const QUIET: Style = Style::new().dimmed();
pub(super) const PADDING: Style = AnsiColor::Yellow.on_default();
pub(super) const DIFFERS: Style = AnsiColor::Red.on_default();

/// A longer cell pushes the rest of its own line, and widens no other.
const WIDEST_COLUMN: usize = 72;
/// The spaces between two columns.
const GUTTER: usize = 2;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Side {
    Left,
    Right,
}

/// Lines of cells. A column with a heading but no content is left out.
#[derive(Default)]
pub(super) struct Grid {
    sides: Vec<Side>,
    headings: usize,
    lines: Vec<(Style, Vec<String>)>,
}

impl Grid {
    /// A grid with these columns. If all their headings are empty, it has no line of headings.
    pub fn new<'a>(columns: impl IntoIterator<Item = (&'a str, Side)>) -> Self {
        let (headings, sides): (Vec<_>, _) = columns.into_iter().map(|(text, side)| (text.to_owned(), side)).unzip();
        let mut grid = Self { sides, ..Self::default() };
        if headings.iter().any(|heading| !heading.is_empty()) {
            grid.subheading(headings);
        }
        grid
    }

    /// Adds a line of headings, before any other line.
    pub fn subheading(&mut self, cells: Vec<String>) {
        self.headings += 1;
        self.line(QUIET, cells);
    }

    pub fn line(&mut self, style: Style, cells: impl Into<Vec<String>>) {
        self.lines.push((style, cells.into()));
    }

    fn width(&self, column: usize) -> Option<usize> {
        let widths = || self.lines.iter().map(|(_, cells)| cells.get(column).map_or(0, |cell| cell.chars().count()));
        let has_content = widths().skip(self.headings).any(|width| width > 0);
        has_content.then(|| widths().filter(|&width| width <= WIDEST_COLUMN).max().unwrap_or(0))
    }

    pub fn write(&self, out: &mut dyn Write, indent: &str) -> io::Result<()> {
        let widths: Vec<_> = (0..self.sides.len()).map(|column| self.width(column)).collect();
        for (style, cells) in &self.lines {
            let columns = cells.iter().zip(&self.sides).zip(&widths);
            let text = aligned(columns.filter_map(|((cell, &side), &width)| Some((cell, side, width?))));
            if !text.is_empty() {
                writeln!(out, "{indent}{style}{text}{style:#}")?;
            }
        }
        Ok(())
    }
}

/// Plain rows, with every column kept. Those from `first_number` on are aligned to the right.
pub(super) fn columns<const N: usize>(rows: &[[String; N]], first_number: usize) -> String {
    let width = |at: usize| rows.iter().map(|row| row[at].chars().count()).fold(0, usize::max).min(WIDEST_COLUMN);
    let side = |at: usize| if at < first_number { Side::Left } else { Side::Right };
    let widths: [usize; N] = std::array::from_fn(width);
    rows.iter().map(|row| aligned((0..N).map(|at| (&row[at], side(at), widths[at]))) + "\n").collect()
}

/// One line of cells, each padded to its width.
fn aligned<'a>(cells: impl Iterator<Item = (&'a String, Side, usize)>) -> String {
    let mut line = String::with_capacity(2 * WIDEST_COLUMN);
    for (cell, side, width) in cells {
        let room = width.saturating_sub(cell.chars().count());
        let (before, after) = if side == Side::Left { (0, room) } else { (room, 0) };
        line.extend(repeat_n(' ', before));
        line.push_str(cell);
        line.extend(repeat_n(' ', after + GUTTER));
    }
    line.truncate(line.trim_ascii_end().len());
    line
}
