//! One node in its block, byte by byte, eight bytes to a row.

use irweigh_subject::KindLayout;
use plotters::style::text_anchor::HPos;

use super::canvas::{Canvas, WIDTH, text_width};
use super::{Chart, Colour};
use crate::{escape, prose};

const WORD: u64 = 8;
const MOST_BYTES: u64 = 512;
const LEFT: i32 = 28;
const BYTE: i32 = (WIDTH - LEFT) / WORD as i32;
const ROW: i32 = 24;
const RULER: i32 = 22;

const FIELD: Colour = Colour(0x8ab8ee);
const VTABLE: Colour = Colour(0xf08f8c);
const PADDING: Colour = Colour(0xe8d579);
const TRAILING: Colour = Colour(0xa5dcc0);
const ROUNDING: Colour = Colour(0xc3c9d0);

#[derive(Clone, PartialEq)]
struct Owner {
    name: String,
    colour: Colour,
}

/// A kind of node, and the block that it lies in.
pub(crate) struct Node<'a> {
    pub(crate) kind: &'a KindLayout,
    /// What is asked of the allocator: the kind's size, and whatever shares its block.
    pub(crate) requested_bytes: u64,
    /// What the bytes beyond the kind's size hold, such as `2 operands`.
    pub(crate) trailing: String,
    /// Each allocator's name, and the size that it hands out for the request.
    pub(crate) size_classes: Vec<(&'a str, u64)>,
    /// A sentence to add below the diagram.
    pub(crate) remark: &'a str,
}

pub(crate) fn byte_diagram(title: &str, node: &Node) -> Chart {
    let size = node.size_classes.iter().map(|class| class.1).fold(node.requested_bytes, u64::max);
    let owners: Vec<Owner> = (0..size.min(MOST_BYTES)).map(|at| owner(node, at)).collect();

    // Names too long for their bytes are numbered, and spelled out below the diagram.
    let mut key: Vec<&str> = Vec::new();
    let mut spans = Vec::new();
    for (row, word) in owners.chunks(WORD as usize).enumerate() {
        let mut left = LEFT;
        for run in word.chunk_by(|a, b| a == b) {
            let owner = &run[0];
            let width = BYTE * run.len() as i32;
            let text = match owner.name.as_str() {
                name if text_width(name) <= width - 2 => name.to_owned(),
                "padding" if owner.colour == PADDING => "pad".to_owned(),
                _ if owner.colour == ROUNDING && width > text_width("rounding") => {
                    "rounding".to_owned()
                }
                _ if owner.colour == ROUNDING => String::new(),
                name => {
                    if key.last() != Some(&name) {
                        key.push(name);
                    }
                    format!("[{}]", key.len())
                }
            };
            spans.push(((left, RULER + ROW * row as i32), width, owner.colour, text));
            left += width;
        }
    }

    let rows = owners.len().div_ceil(WORD as usize).max(1) as i32;
    let svg = Canvas::draw(RULER + ROW * rows, &|canvas| {
        for byte in 0..WORD as i32 {
            let at = (LEFT + BYTE * byte + BYTE / 2, ROW / 2);
            canvas.text(&format!("+{byte}"), at, HPos::Center, Colour::FAINT);
        }
        for row in 0..rows {
            let at = (LEFT - 5, RULER + ROW * row + ROW / 2);
            canvas.text(&(row * WORD as i32).to_string(), at, HPos::Right, Colour::FAINT);
        }
        for &((x, y), width, colour, ref text) in &spans {
            canvas.rectangle((x + 1, y + 1), (x + width - 1, y + ROW - 1), colour);

            canvas.text(text, (x + width / 2, y + ROW / 2 - 1), HPos::Center, Colour::ON_FILL);
        }
    });

    let mut note = describe(node, &owners);
    note.extend(key.iter().enumerate().map(|(at, name)| format!(" [{}]\u{a0}{name}", at + 1)));
    Chart { note, ..Chart::new(title, svg) }
}

fn owner(node: &Node, at: u64) -> Owner {
    let kind = node.kind;
    if at >= node.requested_bytes {
        let larger = node.size_classes.iter().filter(|&&(_, size)| size > at);
        let allocators: Vec<&str> = larger.map(|&(allocator, _)| allocator).collect();
        let name = format!("rounding: {}", escape::terminal(&allocators.join(", ")));
        return Owner { name, colour: ROUNDING };
    }
    if at >= kind.size {
        return Owner { name: node.trailing.clone(), colour: TRAILING };
    }
    match kind.fields.iter().find(|field| at >= field.offset && at - field.offset < field.size) {
        Some(field) => {
            let colour = if field.name == "vtable" { VTABLE } else { FIELD };
            Owner { name: escape::terminal(&field.name), colour }
        }
        None => Owner { name: "padding".to_owned(), colour: PADDING },
    }
}

fn describe(node: &Node, owners: &[Owner]) -> String {
    let kind = node.kind;
    let mut text = format!("{} is {}", kind.name, prose::counted(kind.size as usize, "byte"));
    match owners.iter().filter(|owner| owner.colour == PADDING).count() {
        _ if kind.size > MOST_BYTES => {
            text += &format!(", of which the first {MOST_BYTES} are drawn")
        }
        0 => {}
        padding => text += &format!(", {padding} of them padding"),
    }
    if node.requested_bytes > kind.size {
        text += &format!(". Most often it is {} with {}", node.requested_bytes, node.trailing);
    }
    let classes = node.size_classes.iter().map(|(name, size)| format!("{size} ({name})"));
    let classes: Vec<String> = classes.collect();
    if kind.in_arena {
        text += ". It has no block of its own, so it is not rounded";
    } else if !classes.is_empty() {
        text += &format!(". That is rounded to {}", prose::listed(&classes));
    }
    format!("{text}. {}", node.remark).trim_end().to_owned()
}
