//! Text in aligned columns.

use std::io::{self, Write};
use std::ops::Range;

use anstyle::{AnsiColor, Style};

pub(super) const PLAIN: Style = Style::new();

/// The styles of a text.
#[derive(Clone, Copy, Default)]
pub(super) struct Palette {
    pub title: Style,
    pub quiet: Style,
    pub padding: Style,
    pub differs: Style,
}

impl Palette {
    /// With no colour, nothing has a style.
    pub fn new(colour: bool) -> Self {
        let (padding, differs) = (AnsiColor::Yellow.on_default(), AnsiColor::Red.on_default());
        if colour { Self { title: PLAIN.bold(), quiet: PLAIN.dimmed(), padding, differs } } else { Self::default() }
    }
}

/// A longer cell pushes the rest of its own line, and widens no other.
const WIDEST_COLUMN: usize = 72;
/// The spaces between two columns.
const GUTTER: usize = 2;
const SPACES: &str = match str::from_utf8(&[b' '; WIDEST_COLUMN + GUTTER]) {
    Ok(spaces) => spaces,
    Err(_) => unreachable!(),
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Side {
    Left,
    Right,
}

/// Lines of cells. A column with a heading but no content is left out.
pub(super) struct Grid {
    columns: Vec<Column>,
    /// The text of every cell, one after another.
    text: String,
    cells: Vec<Cell>,
    /// The style of each line, and how many cells it has.
    lines: Vec<(Style, usize)>,
}

struct Column {
    side: Side,
    width: usize,
    has_content: bool,
}

struct Cell {
    bytes: Range<usize>,
    width: usize,
}

impl Grid {
    /// A grid with these columns and no lines.
    pub fn new(sides: impl IntoIterator<Item = Side>) -> Self {
        let columns = sides.into_iter().map(|side| Column { side, width: 0, has_content: false }).collect();
        Self { columns, text: String::new(), cells: Vec::new(), lines: Vec::new() }
    }

    /// A grid with these columns, and a line of their headings.
    pub fn with_headings<const N: usize>(style: Style, columns: [(&str, Side); N]) -> Self {
        let mut grid = Self::new(columns.map(|(_, side)| side));
        grid.headings(style, columns.map(|(heading, _)| heading));
        grid
    }

    /// Adds a line of headings, before any other line.
    pub fn headings(&mut self, style: Style, cells: impl IntoIterator<Item: AsRef<str>>) {
        self.line(style, cells);
        self.columns.iter_mut().for_each(|column| column.has_content = false);
    }

    pub fn line(&mut self, style: Style, cells: impl IntoIterator<Item: AsRef<str>>) {
        let first = self.cells.len();
        for (cell, column) in cells.into_iter().zip(&mut self.columns) {
            let (cell, start) = (cell.as_ref(), self.text.len());
            let width = if cell.is_ascii() { cell.len() } else { cell.chars().count() };
            self.text.push_str(cell);
            self.cells.push(Cell { bytes: start..self.text.len(), width });
            column.has_content |= width > 0;
            if width <= WIDEST_COLUMN {
                column.width = column.width.max(width);
            }
        }
        self.lines.push((style, self.cells.len() - first));
    }

    pub fn text(&self, indent: &str) -> String {
        let (mut rest, mut text) = (self.cells.as_slice(), String::with_capacity(2 * self.text.len()));
        for &(style, count) in &self.lines {
            let cells;
            (cells, rest) = rest.split_at(count);
            text.push_str(indent);
            text.extend((!style.is_plain()).then(|| style.to_string()));
            for (cell, column) in cells.iter().zip(&self.columns).filter(|(_, column)| column.has_content) {
                let room = column.width.saturating_sub(cell.width);
                let (before, after) = if column.side == Side::Left { (0, room) } else { (room, 0) };
                text.extend([&SPACES[..before], &self.text[cell.bytes.clone()], &SPACES[..after + GUTTER]]);
            }
            text.truncate(text.trim_end_matches(' ').len());
            text.extend((!style.is_plain()).then(|| format!("{style:#}")));
            text.push('\n');
        }
        text
    }

    pub fn write(&self, out: &mut dyn Write, indent: &str) -> io::Result<()> {
        out.write_all(self.text(indent).as_bytes())
    }
}

/// Plain rows. The columns from `first_number` on are aligned to the right.
pub(super) fn columns<const N: usize>(rows: &[[String; N]], first_number: usize) -> String {
    let mut grid = Grid::new((0..N).map(|at| if at < first_number { Side::Left } else { Side::Right }));
    rows.iter().for_each(|row| grid.line(PLAIN, row));
    grid.text("")
}
