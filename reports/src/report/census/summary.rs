//! What a census prints by default: the largest snapshot's findings, the first advice and one
//! table.

use irweigh_forecast::judge;

use super::{View, advice, findings, tables};
use crate::document::{self, Block, Line};
use crate::{Terminal, prose, units};

/// How many items of advice and how many owners are shown. The first pair that fits is taken.
const LENGTHS: [(usize, usize); 4] = [(3, 10), (3, 6), (2, 6), (1, 4)];
/// What stands in front of an item's option.
const INDENT: usize = 5;

pub(super) fn terminal(views: &[View], warnings: Vec<String>, terminal: Terminal) -> String {
    let largest = views.iter().rev().max_by_key(|view| view.measurement.requested_bytes);
    let Some(view) = largest else { return String::new() };
    let mut findings = findings::all(view);
    findings.extend(other_snapshots(views, view));
    let opening = [view.heading(), Block::Warnings(warnings), Block::List(findings)];
    let advice = advice::of(view);

    let mut text = String::new();
    for (most_items, most_owners) in LENGTHS {
        let mut blocks = opening.to_vec();
        match &advice {
            Ok(advice) => {
                let mut items = advice::first_items(advice, most_items);
                items.iter_mut().for_each(|item| item.lines.retain(|line| fits(line, terminal)));
                let allocator = judge(view.measurement).name();
                let heading =
                    format!("Advice, with what it saves of resident memory under {allocator}");
                blocks.extend([Block::Heading(heading), Block::Numbered(items)]);
            }
            Err(cause) => blocks.push(cause.clone()),
        }
        blocks.push(Block::Tree(tables::owners(view, most_owners)));
        blocks.push(Block::note(
            "The page, or --details, has each type and field. irweigh what-if has all the advice.",
        ));
        text = document::terminal(&blocks, terminal);
        if text.lines().count() <= Terminal::SUMMARY_LINES {
            break;
        }
    }
    text
}

/// Code cannot be wrapped, so a line of it that is too long is left to the page.
fn fits(line: &Line, terminal: Terminal) -> bool {
    match (line, terminal.width) {
        (Line::Code(code), Some(width)) => INDENT + code.chars().count() <= width.into(),
        _ => true,
    }
}

fn other_snapshots(views: &[View], shown: &View) -> Option<String> {
    let describe = |view: &View| {
        format!("{} ({})", view.title, units::bytes(view.measurement.requested_bytes as f64))
    };
    let others = views.iter().filter(|view| view.title != shown.title);
    let others: Vec<String> = others.map(describe).collect();
    (!others.is_empty()).then(|| {
        format!(
            "This is the largest snapshot. The page also has {}.",
            prose::listed_briefly(&others)
        )
    })
}
