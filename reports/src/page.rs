//! Blocks as one HTML page, in which each section, heading, fold, menu and type has an anchor.

use std::cell::RefCell;
use std::collections::BTreeMap;

use askama::Template;

use crate::document::{Block, Line, Panel};
use crate::escape::terminal as shown;
use crate::table::{Mark, Role};

/// A longer title is cut, to keep addresses short.
const LONGEST_ANCHOR: usize = 60;

#[derive(Debug)]
pub(crate) struct Page {
    pub(crate) title: String,
    pub(crate) subtitle: String,
    /// What stands above the first section.
    pub(crate) lead: Vec<Block>,
    pub(crate) sections: Vec<Panel>,
}

impl Page {
    pub(crate) fn html(&self) -> String {
        let writer = Writer::default();
        let sections = self.sections.iter().filter(|section| !section.blocks.is_empty());
        // Sections choose first, so that their anchors do not depend on what is in them.
        let sections = sections.map(|section| (writer.anchor(&section.title), section)).collect();
        PageHtml { page: self, sections, writer: &writer }.to_string()
    }
}

#[derive(Template)]
#[template(path = "page.html")]
struct PageHtml<'a> {
    page: &'a Page,
    /// Each with its anchor.
    sections: Vec<(String, &'a Panel)>,
    writer: &'a Writer,
}

#[derive(Template)]
#[template(path = "block.html")]
struct BlockHtml<'a> {
    block: &'a Block,
    writer: &'a Writer,
}

#[derive(Default)]
struct Writer {
    /// How often each anchor has been asked for.
    anchors: RefCell<BTreeMap<String, usize>>,
}

impl Writer {
    fn blocks(&self, blocks: &[Block]) -> askama::Result<String> {
        let shown = blocks.iter().filter(|block| !block.is_empty());
        shown.map(|block| BlockHtml { block, writer: self }.render()).collect()
    }

    /// `Who owns what` becomes `who-owns-what`, and the next of that title `who-owns-what.2`.
    fn anchor(&self, title: &str) -> String {
        let words = title.split(|letter: char| !letter.is_ascii_alphanumeric());
        let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
        let mut anchor = if words.is_empty() { "part".to_owned() } else { words.join("-") };
        anchor.make_ascii_lowercase();
        anchor.truncate(LONGEST_ANCHOR);
        let mut anchors = self.anchors.borrow_mut();
        let uses = anchors.entry(anchor.clone()).or_default();
        *uses += 1;
        if *uses == 1 { anchor } else { format!("{anchor}.{uses}") }
    }

    fn anchor_of(&self, sort: &str, name: &str) -> String {
        self.anchor(&format!("{sort} {name}"))
    }
}
