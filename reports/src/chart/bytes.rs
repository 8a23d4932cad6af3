//! One kind of node, byte by byte, eight bytes to a row.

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
const ROUNDING: Colour = Colour(0xc3c9d0);

#[derive(Clone, PartialEq)]
struct Owner {
    name: String,
    colour: Colour,
}

/// `blocks` gives the size that each allocator hands out for the kind.
pub(crate) fn byte_diagram(title: &str, kind: &KindLayout, blocks: &[(&str, u64)]) -> Chart {
    let size = blocks.iter().map(|block| block.1).fold(kind.size, u64::max);
    let owners: Vec<Owner> = (0..size.min(MOST_BYTES)).map(|at| owner(kind, blocks, at)).collect();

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

    let mut note = describe(kind, blocks, &owners);
    note.extend(key.iter().enumerate().map(|(at, name)| format!(" [{}]\u{a0}{name}", at + 1)));
    Chart { note, ..Chart::new(title, svg) }
}

fn owner(kind: &KindLayout, blocks: &[(&str, u64)], at: u64) -> Owner {
    if at >= kind.size {
        let adding: Vec<&str> = blocks.iter().filter(|b| b.1 > at).map(|b| b.0).collect();
        let name = format!("rounding: {}", escape::terminal(&adding.join(", ")));
        return Owner { name, colour: ROUNDING };
    }
    match kind.fields.iter().find(|field| at >= field.offset && at - field.offset < field.size) {
        Some(field) => {
            let colour = if field.name == "vtable" { VTABLE } else { FIELD };
            Owner { name: escape::terminal(&field.name), colour }
        }
        None => Owner { name: "padding".to_owned(), colour: PADDING },
    }
}

fn describe(kind: &KindLayout, blocks: &[(&str, u64)], owners: &[Owner]) -> String {
    let size = prose::counted(kind.size as usize, "byte");
    let mut text = match owners.iter().filter(|owner| owner.colour == PADDING).count() {
        _ if kind.size > MOST_BYTES => {
            format!("{size}, of which the first {MOST_BYTES} are drawn.")
        }
        0 => format!("{size}."),
        padding => format!("{size}, {padding} of them padding."),
    };
    let classes: Vec<_> = blocks.iter().map(|(name, size)| format!("{size} ({name})")).collect();
    if kind.in_arena {
        text += " It has no block of its own, and so no size class.";
    } else if !classes.is_empty() {
        text += &format!(" Size class: {}.", classes.join(", "));
    }
    text
}
