//! One table, for the terminal, Markdown and HTML.

use std::fmt::Display;

use comfy_table::{Attribute, CellAlignment, Color, ColumnConstraint, LineStyle, Width};

use crate::{Terminal, escape, units};

/// Spaces between a terminal's columns.
const GAP: usize = 2;
/// Words are not wrapped narrower than this to make room for figures.
const NARROWEST_WORDS: usize = 18;

/// Rows of text and figures. Text is escaped when it is written, so give it as it is.
#[derive(Clone, Debug)]
pub struct TextTable {
    pub(crate) headings: Vec<String>,
    pub(crate) rows: Vec<Vec<Cell>>,
}

/// One cell of a [`TextTable`].
#[derive(Clone, Debug, Default)]
pub struct Cell {
    pub(crate) text: String,
    pub(crate) value: Option<f64>,
    /// A quieter remark after the figure, such as its spread.
    pub(crate) detail: String,
    pub(crate) mark: Mark,
    pub(crate) role: Role,
}

/// What a row's name stands for, where the page makes something of that.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Role {
    #[default]
    Plain,
    /// It links to that module's overview.
    Module,
    /// It has an anchor.
    Type,
    /// This row and those after it stay at the end when the table is sorted.
    Total,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Mark {
    #[default]
    None,
    Best,
    /// The same within 2% as what the figure is compared with.
    Same,
    /// Apart from that in every sample, though not clearly different.
    Disjoint,
    /// Neither clearly different from that, nor known to be the same.
    Unresolved,
    /// Clearly different on some modules, but not in one way on most.
    Split,
}

impl Mark {
    pub(crate) fn sign(self) -> &'static str {
        match self {
            Self::None => "",
            Self::Best => "*",
            Self::Same => "=",
            Self::Disjoint => "?",
            Self::Unresolved => "≈",
            Self::Split => "↕",
        }
    }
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

    pub(crate) fn count(count: u64) -> Self {
        Self::figure(count as f64, units::count(count))
    }

    pub(crate) fn bytes(bytes: f64) -> Self {
        Self::figure(bytes, units::bytes(bytes))
    }

    pub(crate) fn bytes_change(bytes: f64) -> Self {
        Self::figure(bytes, units::bytes_change(bytes))
    }

    pub(crate) fn percent(fraction: f64) -> Self {
        Self::figure(fraction, units::percent(fraction))
    }

    pub(crate) fn with_detail(self, detail: &str) -> Self {
        Self { detail: escape::terminal(detail), ..self }
    }

    pub(crate) fn marked(self, mark: Mark) -> Self {
        Self { mark, ..self }
    }

    pub(crate) fn in_role(self, role: Role) -> Self {
        Self { role, ..self }
    }

    /// The cell as a terminal shows it, with its detail padded so that the figures line up.
    fn plain(&self, detail_width: usize) -> String {
        let mark = self.mark.sign();
        match detail_width {
            0 => format!("{mark}{}", self.text),
            _ => format!("{mark}{} {:detail_width$}", self.text, self.detail),
        }
    }

    fn markdown(&self) -> String {
        let text = escape::markdown(&self.text);
        let text = match self.mark {
            Mark::Best => format!("**\\*{text}**"),
            mark => format!("{}{text}", mark.sign()),
        };
        if self.detail.is_empty() { text } else { text + " " + &escape::markdown(&self.detail) }
    }
}

impl TextTable {
    /// A table with no rows yet.
    pub fn new(headings: &[&str]) -> Self {
        let headings = headings.iter().map(|heading| escape::terminal(heading)).collect();
        Self { headings, rows: Vec::new() }
    }

    /// A table with a row for each name, to be filled by [`Self::push_column`].
    pub(crate) fn of_names(heading: &str, names: &[impl Display]) -> Self {
        let rows = names.iter().map(|name| vec![Cell::text(name.to_string())]).collect();
        Self { rows, ..Self::new(&[heading]) }
    }

    pub(crate) fn with_names_in_role(mut self, role: Role) -> Self {
        self.rows.iter_mut().for_each(|row| row[0].role = role);
        self
    }

    pub(crate) fn first_total(&self) -> Option<usize> {
        self.rows.iter().position(|row| row.first().is_some_and(|name| name.role == Role::Total))
    }

    /// Adds a row, with empty cells where it is shorter than the headings.
    pub fn push(&mut self, mut row: Vec<Cell>) {
        row.resize(self.headings.len(), Cell::default());
        self.rows.push(row);
    }

    pub(crate) fn push_column(&mut self, heading: &str, cells: Vec<Cell>) {
        self.headings.push(escape::terminal(heading));
        let mut cells = cells.into_iter();
        self.rows.iter_mut().for_each(|row| row.push(cells.next().unwrap_or_default()));
    }

    /// Drops the columns that are empty, and the rows that hold only their name.
    pub(crate) fn pruned(mut self) -> Self {
        self.rows.retain(|row| row.iter().skip(1).any(|cell| !cell.text.is_empty()));
        for column in (1..self.headings.len()).rev() {
            if self.column(column).all(|cell| cell.text.is_empty()) {
                self.remove_column(column);
            }
        }
        self
    }

    pub(crate) fn remove_column(&mut self, column: usize) {
        self.headings.remove(column);
        self.rows.iter_mut().for_each(|row| drop(row.remove(column)));
    }

    /// Puts the column with this heading, if there is one, next to the names.
    pub(crate) fn move_to_front(&mut self, heading: &str) {
        if let Some(column @ 1..) = self.headings.iter().position(|other| other == heading) {
            self.headings[1..=column].rotate_right(1);
            self.rows.iter_mut().for_each(|row| row[1..=column].rotate_right(1));
        }
    }

    fn column(&self, column: usize) -> impl Iterator<Item = &Cell> {
        self.rows.iter().map(move |row| &row[column])
    }

    pub(crate) fn holds_figures(&self, column: usize) -> bool {
        self.column(column).any(|cell| cell.value.is_some())
    }

    fn detail_width(&self, column: usize) -> usize {
        self.column(column).map(|cell| cell.detail.chars().count()).max().unwrap_or(0)
    }

    /// The width that a column needs. A heading may wrap between its words.
    fn width(&self, column: usize) -> usize {
        let detail_width = self.detail_width(column);
        let cells = self.column(column).map(|cell| cell.plain(detail_width).chars().count());
        let words = self.headings[column].split(' ').map(|word| word.chars().count());
        cells.chain(words).fold(1, usize::max)
    }

    /// The table for a terminal, ending in a newline. Words wrap to fit. Figures never do: columns
    /// that do not fit continue in another table below, under the same names.
    pub fn terminal(&self, terminal: Terminal) -> String {
        let all = 0..self.headings.len();
        let names = all.clone().take_while(|&column| !self.holds_figures(column)).count();
        let needs = |column: usize| match self.width(column) {
            width if self.holds_figures(column) => width + GAP,
            width => width.min(NARROWEST_WORDS) + GAP,
        };
        let room = terminal.width.map_or(usize::MAX, |width| usize::from(width) + GAP);
        let mut parts = Vec::new();
        let mut columns: Vec<usize> = Vec::new();
        for column in all {
            let used: usize = columns.iter().map(|&column| needs(column)).sum();
            if columns.len() > names && used + needs(column) > room {
                parts.push(self.terminal_part(&columns, terminal));
                columns.truncate(names);
            }
            columns.push(column);
        }
        parts.push(self.terminal_part(&columns, terminal));
        parts.join("\n")
    }

    fn terminal_part(&self, columns: &[usize], terminal: Terminal) -> String {
        let mut table = comfy_table::Table::new();
        let style = comfy_table::presets::NOTHING.header_separator(LineStyle::none().fill('─'));
        table.load_style(style).force_no_tty().style_text_only();
        if terminal.colour {
            table.enforce_styling();
        }
        if let Some(width) = terminal.width {
            table.set_content_arrangement(comfy_table::ContentArrangement::Dynamic);
            table.set_width(width);
        }
        table.set_header(columns.iter().map(|&column| &self.headings[column]));
        let detail_widths: Vec<_> = columns.iter().map(|&at| self.detail_width(at)).collect();
        for row in &self.rows {
            table.add_row(columns.iter().zip(&detail_widths).map(|(&column, &detail_width)| {
                let cell = comfy_table::Cell::new(row[column].plain(detail_width));
                match row[column].mark {
                    Mark::Best => cell.fg(Color::DarkGreen).add_attribute(Attribute::Bold),
                    _ => cell,
                }
            }));
        }
        for (drawn, &column) in table.column_iter_mut().zip(columns) {
            let gap = if column == 0 { 0 } else { GAP };
            drawn.set_padding((gap as u16, 0));
            if self.holds_figures(column) {
                let width = u16::try_from(self.width(column) + gap).unwrap_or(u16::MAX);
                drawn.set_cell_alignment(CellAlignment::Right);
                drawn.set_constraint(ColumnConstraint::Absolute(Width::Fixed(width)));
            }
        }
        table.trim_fmt() + "\n"
    }

    /// The table in GitHub's Markdown, ending in a newline.
    pub fn markdown(&self) -> String {
        let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
        let align = |column| if self.holds_figures(column) { "--:" } else { "---" }.to_owned();
        let mut text = line(self.headings.iter().map(|text| escape::markdown(text)).collect());
        text += &line((0..self.headings.len()).map(align).collect());
        text.extend(self.rows.iter().map(|row| line(row.iter().map(Cell::markdown).collect())));
        text
    }
}
