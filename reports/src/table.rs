//! One table, for the terminal, Markdown and HTML.

use comfy_table::{Attribute, CellAlignment, Color, ColumnConstraint, ContentArrangement};

use crate::{Terminal, escape};

/// Rows of text and figures. Text is escaped when it is written, so give it as it is.
#[derive(Clone, Debug)]
pub struct Table {
    pub(crate) headings: Vec<String>,
    pub(crate) rows: Vec<Vec<Cell>>,
}

/// One cell of a [`Table`].
#[derive(Clone, Debug, Default)]
pub struct Cell {
    pub(crate) text: String,
    pub(crate) value: Option<f64>,
    pub(crate) wins: bool,
}

impl Cell {
    /// Words, set to the left.
    pub fn text(text: impl AsRef<str>) -> Self {
        Self { text: escape::terminal(text.as_ref()), ..Self::default() }
    }

    /// A figure that reads as `text` and sorts as `value`, set to the right.
    pub fn figure(value: f64, text: impl AsRef<str>) -> Self {
        Self { value: Some(value), ..Self::text(text) }
    }
}

impl Table {
    /// A table with no rows yet.
    pub fn new(headings: &[&str]) -> Self {
        let headings = headings.iter().map(|heading| escape::terminal(heading)).collect();
        Self { headings, rows: Vec::new() }
    }

    /// Adds a row, with empty cells where it is shorter than the headings.
    pub fn push(&mut self, mut row: Vec<Cell>) {
        row.resize(self.headings.len(), Cell::default());
        self.rows.push(row);
    }

    pub(crate) fn holds_figures(&self, column: usize) -> bool {
        self.rows.iter().any(|row| row[column].value.is_some())
    }

    /// The table for a terminal, ending in a newline. Words wrap to fit; figures never do.
    pub fn terminal(&self, terminal: Terminal) -> String {
        let mut table = comfy_table::Table::new();
        let rule = comfy_table::LineStyle::none().fill('─');
        table.load_style(comfy_table::presets::NOTHING.header_separator(rule)).force_no_tty();
        if terminal.colour {
            table.enforce_styling();
        }
        if let Some(width) = terminal.width {
            table.set_content_arrangement(ContentArrangement::Dynamic).set_width(width);
        }
        table.set_header(&self.headings);
        for row in &self.rows {
            table.add_row(row.iter().map(|cell| {
                match cell.wins {
                    true => comfy_table::Cell::new(format!("*{}", cell.text))
                        .fg(Color::Green)
                        .add_attribute(Attribute::Bold),
                    false => comfy_table::Cell::new(&cell.text),
                }
            }));
        }
        for (at, column) in table.column_iter_mut().enumerate() {
            let gap = if at == 0 { 0 } else { 2 };
            column.set_padding((gap, 0));
            if self.holds_figures(at) {
                let cells = self.rows.iter().map(|row| &row[at]);
                let widest = cells
                    .map(|cell| cell.text.chars().count() + usize::from(cell.wins))
                    .chain(self.headings[at].split(' ').map(|word| word.chars().count()))
                    .fold(0, usize::max);
                let width = u16::try_from(widest).unwrap_or(u16::MAX).saturating_add(gap);
                column.set_cell_alignment(CellAlignment::Right);
                column.set_constraint(ColumnConstraint::Absolute(comfy_table::Width::Fixed(width)));
            }
        }
        table.trim_fmt() + "\n"
    }

    /// The table in GitHub's Markdown, ending in a newline.
    pub fn markdown(&self) -> String {
        let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
        let align = |column| if self.holds_figures(column) { "--:" } else { "---" }.to_owned();
        let cell = |cell: &Cell| match escape::markdown(&cell.text) {
            text if cell.wins => format!("**{text}**"),
            text => text,
        };
        let mut text = line(self.headings.iter().map(|text| escape::markdown(text)).collect());
        text += &line((0..self.headings.len()).map(align).collect());
        text.extend(self.rows.iter().map(|row| line(row.iter().map(cell).collect())));
        text
    }
}
