//! The parts that reports and diffs are made of, and their form in Markdown and on a terminal.
//! Parts hold raw text; each writer escapes it.

use crate::chart::Chart;
use crate::tree::Tree;
use crate::{Terminal, TextTable, escape};

/// Prose is hard to read in lines longer than this.
const WIDEST_PROSE: usize = 100;
/// Stands for a space at which no line may end. Escaped text never holds it.
const TIE: char = '\u{7f}';

#[derive(Clone, Debug)]
pub(crate) enum Block {
    Heading(String),
    Text(String),
    /// Small print, such as a table's key.
    Note(String),
    List(Vec<String>),
    /// Items in order of rank.
    Numbered(Vec<Item>),
    /// What a reader must know before trusting the figures.
    Warnings(Vec<String>),
    Table(TextTable),
    Tree(Tree),
    /// Charts side by side. Only the page shows them.
    Charts(Vec<Chart>),
    /// Detail that is closed at first.
    Fold(Panel),
    /// Panels of which the page shows one at a time. Choices with one label move together.
    Choice(&'static str, Vec<Panel>),
    /// Two menus of these subjects, which pick among the charts that are about subjects.
    SideBySide(Vec<String>, Vec<Block>),
}

#[derive(Clone, Debug)]
pub(crate) struct Item {
    pub(crate) number: usize,
    pub(crate) lines: Vec<Line>,
    /// The page folds these away.
    pub(crate) alternatives: Vec<Line>,
}

impl Item {
    fn all_lines(&self) -> impl Iterator<Item = &Line> {
        self.lines.iter().chain(&self.alternatives)
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Line {
    Text(String),
    /// Something to copy, which is never wrapped.
    Code(String),
}

#[derive(Clone, Debug)]
pub(crate) struct Panel {
    pub(crate) title: String,
    pub(crate) blocks: Vec<Block>,
}

impl Panel {
    pub(crate) fn new(title: &str, mut blocks: Vec<Block>) -> Self {
        blocks.retain(|block| !block.is_empty());
        Self { title: title.to_owned(), blocks }
    }
}

impl Block {
    pub(crate) fn text(text: &str) -> Self {
        Self::Text(text.to_owned())
    }

    pub(crate) fn note(text: &str) -> Self {
        Self::Note(text.to_owned())
    }

    pub(crate) fn fold(title: &str, blocks: Vec<Self>) -> Self {
        Self::Fold(Panel::new(title, blocks))
    }

    pub(crate) fn choice(label: &'static str, mut panels: Vec<Panel>) -> Self {
        panels.retain(|panel| !panel.blocks.is_empty());
        Self::Choice(label, panels)
    }

    /// `figures` between its introduction and its key, or nothing when there are no figures.
    pub(crate) fn explained(before: Vec<Self>, figures: Self, key: &str) -> Vec<Self> {
        if figures.is_empty() {
            return Vec::new();
        }
        before.into_iter().chain([figures, Self::note(key)]).collect()
    }

    pub(crate) fn is_empty(&self) -> bool {
        match self {
            Self::Heading(text) | Self::Text(text) | Self::Note(text) => text.is_empty(),
            Self::List(items) | Self::Warnings(items) => items.is_empty(),
            Self::Numbered(items) => items.is_empty(),
            Self::Table(table) => table.rows.is_empty(),
            Self::Tree(tree) => tree.parts.is_empty(),
            Self::Charts(charts) => charts.is_empty(),
            Self::Fold(panel) => panel.blocks.is_empty(),
            Self::Choice(_, panels) => panels.is_empty(),
            Self::SideBySide(_, blocks) => blocks.iter().all(Self::is_empty),
        }
    }

    fn markdown(&self) -> String {
        let lines = |bullet: &str, items: &[String]| -> String {
            items.iter().map(|item| format!("{bullet}{}\n", escape::markdown(item))).collect()
        };
        let fold = |panel: &Panel| {
            // A summary is HTML, in which Markdown's backslashes would show.
            let title = escape::markdown_summary(&panel.title);
            format!(
                "<details><summary>{title}</summary>\n\n{}\n</details>\n",
                markdown(&panel.blocks)
            )
        };
        match self {
            Self::Heading(text) => format!("### {}\n", escape::markdown(text)),
            Self::Text(text) => escape::markdown(text) + "\n",
            Self::Note(text) => format!("<sub>{}</sub>\n", escape::markdown(text)),
            Self::List(items) => lines("- ", items),
            Self::Warnings(items) => format!("> [!WARNING]\n{}", lines("> - ", items)),
            Self::Numbered(items) => {
                let line = |(Line::Text(text) | Line::Code(text)): &Line| escape::markdown(text);
                let item = |item: &Item| {
                    let lines: Vec<String> = item.all_lines().map(line).collect();
                    format!("{}. {}\n", item.number, lines.join("<br>"))
                };
                items.iter().map(item).collect()
            }
            Self::Table(table) => table.markdown(),
            Self::Tree(tree) => tree.table().markdown(),
            Self::Fold(panel) => fold(panel),
            Self::Choice(_, panels) => match &panels[..] {
                [only] => {
                    format!("**{}**\n\n{}", escape::markdown(&only.title), markdown(&only.blocks))
                }
                _ => panels.iter().map(fold).collect::<Vec<_>>().join("\n"),
            },
            Self::Charts(_) | Self::SideBySide(..) => String::new(),
        }
    }

    fn terminal(&self, screen: Terminal) -> String {
        let wrap = |bullet: &str, text: &str| {
            let width = screen.width.map_or(usize::MAX, |n| usize::from(n).min(WIDEST_PROSE));
            let indent = " ".repeat(bullet.len());
            let options = textwrap::Options::new(width)
                .word_splitter(textwrap::WordSplitter::NoHyphenation)
                .initial_indent(bullet)
                .subsequent_indent(&indent);
            let text = with_units_tied(&escape::terminal(text));
            textwrap::fill(&text, options).replace(TIE, " ") + "\n"
        };
        let heading = |text: &str| match wrap("", text) {
            text if screen.colour => format!("\x1b[1m{}\x1b[0m\n", text.trim_end()),
            text => text,
        };
        let numbered = |item: &Item| {
            let mut bullet = format!("{}. ", item.number);
            let mut text = String::new();
            for line in item.all_lines() {
                text += &match line {
                    Line::Text(words) => wrap(&bullet, words),
                    Line::Code(code) => format!("{bullet}  {}\n", escape::terminal(code)),
                };
                bullet = " ".repeat(bullet.len());
            }
            text
        };
        let open = |panel: &Panel| heading(&panel.title) + &terminal(&panel.blocks, screen);
        match self {
            Self::Heading(text) => heading(text),
            Self::Text(text) | Self::Note(text) => wrap("", text),
            Self::List(items) => items.iter().map(|item| wrap("- ", item)).collect(),
            Self::Warnings(items) => items.iter().map(|item| wrap("warning: ", item)).collect(),
            Self::Numbered(items) => items.iter().map(numbered).collect(),
            Self::Table(table) => table.terminal(screen),
            Self::Tree(tree) => tree.table().terminal(screen),
            Self::Fold(panel) => open(panel),
            Self::Choice(_, panels) => panels.iter().map(open).collect::<Vec<_>>().join("\n"),
            Self::Charts(_) | Self::SideBySide(..) => String::new(),
        }
    }
}

pub(crate) fn markdown(blocks: &[Block]) -> String {
    let texts = blocks.iter().filter(|block| !block.is_empty()).map(Block::markdown);
    texts.filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n")
}

/// A heading has no empty line under it.
pub(crate) fn terminal(blocks: &[Block], screen: Terminal) -> String {
    let mut text = String::new();
    let mut gap = "";
    for block in blocks.iter().filter(|block| !block.is_empty()) {
        let lines = block.terminal(screen);
        if !lines.is_empty() {
            text += gap;
            text += &lines;
            gap = if matches!(block, Block::Heading(_)) { "" } else { "\n" };
        }
    }
    text
}

/// Keeps `6.05 MB` on one line.
fn with_units_tied(text: &str) -> String {
    const UNITS: [&str; 7] = ["B", "kB", "MB", "GB", "ns", "µs", "ms"];
    let mut words = text.split(' ');
    let mut tied = words.next().unwrap_or_default().to_owned();
    for word in words {
        let is_unit = UNITS.contains(&word.trim_end_matches(['.', ',', ';', ')']));
        tied.push(if is_unit { TIE } else { ' ' });
        tied += word;
    }
    tied
}
